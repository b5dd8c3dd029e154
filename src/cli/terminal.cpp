#include "cli/terminal.h"

#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>

#include "support/error.h"
#include "support/progress.h"

namespace offramp {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kClearLine = "\r\033[K";

bool on_terminal() { return isatty(STDERR_FILENO) != 0; }

void say(std::string_view kind, int colour, std::string_view message) {
  const char* no_colour = std::getenv("NO_COLOR");
  const bool coloured = on_terminal() && (no_colour == nullptr || *no_colour == '\0');
  const std::string line = fmt::format(
      "{}{}: {}\n", on_terminal() ? kClearLine : "",
      coloured ? fmt::format("\033[1;{}m{}\033[0m", colour, kind) : std::string(kind), message);
  std::fputs(line.c_str(), stderr);
}

// Work that ends within a moment shows no bar.
void draw_bar(std::string_view task, size_t done, size_t total) {
  static auto next = std::chrono::steady_clock::now() + 300ms;
  if (done >= total) return fmt::print(stderr, "{}", kClearLine);
  if (std::chrono::steady_clock::now() < next) return;
  next = std::chrono::steady_clock::now() + 100ms;
  constexpr size_t kWidth = 30;
  fmt::print(stderr, "{}{} [{:<{}}] {}%", kClearLine, task, std::string(kWidth * done / total, '#'),
             kWidth, 100 * done / total);
}

}  // namespace

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw Error("cannot write the output: {}", std::strerror(errno));
  }
}

void print_error(std::string_view message) { say("offramp: error", 31, message); }

void print_next_step(std::string_view command) {
  if (on_terminal()) say("next", 36, command);
}

void listen_on_terminal() {
  Listener listener;
  listener.notice = [](std::string_view message) { say("offramp: notice", 33, message); };
  if (on_terminal()) listener.progress = draw_bar;
  set_listener(listener);
}

}  // namespace offramp
