// Finds a project's headers without its build's include path.
//
// Putting every folder on the include path would let one folder's string.h or config.h hide
// another's. Instead Clang searches three imaginary folders, and each name that it looks up there
// is answered on its own, with the project's best file of that name.

#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "support/files.h"

namespace offramp {

constexpr std::string_view kImaginaryRoot = "/.offramp/";
constexpr std::string_view kQuotedFolder = "/.offramp/quoted";  // For "name", before the system.
constexpr std::string_view kAngledFolder = "/.offramp/angled";  // For <name>, before the system.
constexpr std::string_view kLastFolder = "/.offramp/last";      // For both, after the system.

class HeaderIndex {
 public:
  // Indexes the given folders, and the project around each of the paths.
  explicit HeaderIndex(std::span<const Path> paths);

  // The text of a path in an imaginary folder while `source` is compiled: a line that includes the
  // real file, or the file that a template such as config.h.in would become.
  std::optional<std::string> text_of(std::string_view imaginary, const Path& source) const;

  // A flag with which a real compiler would find that file too, or "".
  std::string flag_for(std::string_view imaginary, const Path& source) const;

  bool has(const std::string& name) const { return by_name_.contains(name); }

 private:
  struct Header {
    Path file;
    std::string made;      // The path of the file, or of what it is a template for.
    int unlikeliness = 0;  // Of being meant on Linux: a test's or another system's is less likely.
  };

  void add(const Path& file, const Path& root);
  const Header* best(std::string_view name, const Path& source) const;

  std::unordered_map<std::string, std::vector<Header>> by_name_;
};

}  // namespace offramp
