#include "formats/limits.h"

namespace offramp {

void fail_limit(size_t limit, std::string_view what) {
  throw Error("it has more than {} {}, which is the limit", limit, what);
}

void fail_range(double number, std::string_view what) {
  throw Error("it is damaged: {} is out of range for {}", number, what);
}

}  // namespace offramp
