#include "cli/flags.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <optional>

#include "cli/terminal.h"
#include "support/error.h"
#include "support/files.h"
#include "support/suggest.h"

namespace offramp {
namespace {

template <typename Value>
constexpr bool kIsList =
    std::is_same_v<Value, std::vector<std::string>> || std::is_same_v<Value, std::vector<Path>>;

template <typename Value>
CLI::Option* attach(CLI::App& app, const std::string& names, Value& value,
                    const std::string& help) {
  CLI::Option* option = app.add_option(names, value, help);
  if constexpr (std::is_same_v<Value, size_t> || std::is_same_v<Value, std::optional<size_t>>) {
    option->check([](const std::string& text) {
      const bool digits = text.find_first_not_of("0123456789") == std::string::npos;
      return digits ? "" : "takes a whole number, not " + text;
    });
  }
  if constexpr (std::is_arithmetic_v<Value> || std::is_same_v<Value, std::string>) {
    if (value != Value{}) option->description(fmt::format("{} (default: {})", help, value));
  }
  return option;
}

CLI::Option* attach(CLI::App& app, const std::string& names, std::optional<Share>& share,
                    const std::string& help) {
  const auto set = [&share, names](const std::string& text) {
    const bool percent = text.ends_with('%');
    double number = 0;
    const bool read =
        CLI::detail::lexical_cast(text.substr(0, text.size() - (percent ? 1 : 0)), number);
    share = {percent ? number / 100 : number};
    if (!read || !(share->value >= 0 && share->value <= 1)) {
      throw Error("{} takes a share from 0 to 1, or a percentage as in 25%; not {}", names, text);
    }
  };
  return app.add_option_function<std::string>(names, set, help);
}

void refuse_unknown_flags(const CLI::App& app, std::span<const std::string> words) {
  std::vector<std::string> known;
  for (const CLI::Option* option : app.get_options()) {
    for (const std::string& name : option->get_lnames()) known.push_back("--" + name);
  }
  for (const std::string& word : words) {
    if (word == "--") break;
    const std::string name = word.substr(0, word.find('='));
    if (name.starts_with("--") && std::ranges::count(known, name) == 0) {
      throw Error("{} has no flag {}{}", app.get_name(), name, did_you_mean(name, known));
    }
  }
}

}  // namespace

Flags::Flags(const std::string& command, const std::string& summary, const std::string& example)
    : app_(std::make_unique<CLI::App>(summary, "offramp " + command)) {
  app_->footer("Example:\n  " + example);
}

Flags::~Flags() = default;

template <typename Value>
void Flags::positional(const std::string& name, Value& value, const std::string& help,
                       bool required) {
  attach(*app_, name, value, help)->required(required)->option_text(" ");
}

template <typename Value>
void Flags::option(const std::string& names, const std::string& placeholder, Value& value,
                   const std::string& help, bool required) {
  CLI::Option* option = attach(*app_, names, value, help);
  option->required(required)->option_text(placeholder);
  // A list grows by repeating the flag, so that it never swallows the arguments after it.
  if constexpr (kIsList<Value>) option->allow_extra_args(false);
}

void Flags::choice(const std::string& names, std::string& value,
                   const std::vector<std::string>& choices, const std::string& help) {
  const std::string all = fmt::format("{}", fmt::join(choices, "|"));
  attach(*app_, names, value, help)->option_text(all)->transform([=](const std::string& typed) {
    std::string lower = CLI::detail::to_lower(typed);
    if (std::ranges::count(choices, lower) > 0) return lower;
    throw Error("{} takes {}, not {}{}", names, all, typed, did_you_mean(typed, choices));
  });
}

void Flags::flag(const std::string& names, bool& value, const std::string& help) {
  app_->add_flag(names, value, help);
}

bool Flags::parse(std::span<char*> arguments) {
  std::vector<std::string> words(arguments.begin(), arguments.end());
  if (const auto dashes = std::ranges::find(words, "--"); trailing_ && dashes != words.end()) {
    trailing_->assign(dashes + 1, words.end());
    words.erase(dashes, words.end());
  }
  refuse_unknown_flags(*app_, words);
  std::ranges::reverse(words);  // CLI11 takes them from the back.
  try {
    app_->parse(words);
    return true;
  } catch (const CLI::CallForHelp&) {
    print(app_->help());
    return false;
  } catch (const CLI::ParseError& error) {
    throw Error("{}; see `{} --help`", error.what(), app_->get_name());
  }
}

using Text = const std::string&;
template void Flags::positional(Text, std::string&, Text, bool);
template void Flags::positional(Text, Path&, Text, bool);
template void Flags::positional(Text, std::vector<std::string>&, Text, bool);
template void Flags::positional(Text, std::vector<Path>&, Text, bool);
template void Flags::option(Text, Text, std::string&, Text, bool);
template void Flags::option(Text, Text, Path&, Text, bool);
template void Flags::option(Text, Text, std::vector<std::string>&, Text, bool);
template void Flags::option(Text, Text, std::vector<Path>&, Text, bool);
template void Flags::option(Text, Text, size_t&, Text, bool);
template void Flags::option(Text, Text, double&, Text, bool);
template void Flags::option(Text, Text, std::optional<size_t>&, Text, bool);
template void Flags::option(Text, Text, std::optional<double>&, Text, bool);
template void Flags::option(Text, Text, std::optional<Share>&, Text, bool);

}  // namespace offramp
