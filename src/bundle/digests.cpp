#include "bundle/digests.h"

#include <sstream>

#include "bundle/bundle.h"
#include "support/digest.h"
#include "support/error.h"

namespace offramp {
namespace {

std::string digest_text(std::string_view content) {
  return fmt::format("{:016x}", digest_of(content));
}

}  // namespace

std::string digest_line(std::string_view file, std::string_view content) {
  return fmt::format("{}  {}\n", digest_text(content), file);
}

std::optional<std::string> first_changed_file(const Path& folder) {
  std::istringstream record(read_file(folder / kDigestsFile));
  bool lists_program = false;
  for (std::string digest, file; record >> digest >> file;) {
    lists_program |= file == kProgramFile;
    const Path path = folder / Path(file).filename();
    if (exists(path) && digest_text(read_file(path)) != digest) return file;
  }
  if (!lists_program) {
    throw Error("{}: it does not list {}; compile the bundle again", folder / kDigestsFile,
                kProgramFile);
  }
  return std::nullopt;
}

}  // namespace offramp
