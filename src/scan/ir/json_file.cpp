#include "scan/ir/json_file.h"

#include "support/error.h"

namespace offramp {
namespace {

// LLVM's parser recurses without a limit of its own.
void check_depth(const Path& file, llvm::StringRef text) {
  constexpr int kDeepest = 1000;
  int depth = 0;
  bool quoted = false;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\\') {
      ++i;
    } else if (text[i] == '"') {
      quoted = !quoted;
    } else if (!quoted) {
      depth += (text[i] == '[' || text[i] == '{') - (text[i] == ']' || text[i] == '}');
      if (depth > kDeepest) throw Error("{}: is nested more than {} deep", file, kDeepest);
    }
  }
}

}  // namespace

llvm::json::Value read_json(const Path& file) {
  const std::string content = read_file(file, size_t{256} << 20);
  llvm::StringRef text = content;
  text.consume_front("\xEF\xBB\xBF");
  check_depth(file, text);
  llvm::Expected<llvm::json::Value> value = llvm::json::parse(text);
  if (!value) throw Error("{}: is not JSON in UTF-8: {}", file, toString(value.takeError()));
  return std::move(*value);
}

}  // namespace offramp
