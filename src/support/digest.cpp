#include "support/digest.h"

#include <zlib.h>

namespace offramp {

uint64_t digest_of(std::string_view content) {
  const auto* bytes = reinterpret_cast<const Bytef*>(content.data());
  return crc32_z(0, bytes, content.size()) << 32 | adler32_z(1, bytes, content.size());
}

}  // namespace offramp
