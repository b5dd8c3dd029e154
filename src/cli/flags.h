// The flags of one command. CLI11 parses them; this view keeps its large header out of every
// command's file.

#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

namespace CLI {  // NOLINT(readability-identifier-naming): the library's name
class App;
}

namespace offramp {

// A part of a whole, typed as 0.25 or as 25%.
struct Share {
  double value = 0;
};

class Flags {
 public:
  Flags(const std::string& command, const std::string& summary, const std::string& example);
  ~Flags();

  // A required argument. `Value` is a string, a Path, or a vector of either.
  template <typename Value>
  void positional(const std::string& name, Value& value, const std::string& help,
                  bool required = true);

  // `names` is as "-o,--output". `Value` is also a size_t or a double, or an optional of one or of
  // a Share. The help shows a value that is already set as the default.
  template <typename Value>
  void option(const std::string& names, const std::string& placeholder, Value& value,
              const std::string& help, bool required = false);

  // An option that takes one of `choices`, in any letter case.
  void choice(const std::string& names, std::string& value, const std::vector<std::string>& choices,
              const std::string& help);

  void flag(const std::string& names, bool& value, const std::string& help);

  // Collects whatever follows `--`.
  void trailing(std::vector<std::string>& words) { trailing_ = &words; }

  // False if the user asked for help, which has then been printed.
  bool parse(std::span<char*> arguments);

 private:
  std::unique_ptr<CLI::App> app_;
  std::vector<std::string>* trailing_ = nullptr;
};

}  // namespace offramp
