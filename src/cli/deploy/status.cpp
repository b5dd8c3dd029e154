#include "report/deploy/status.h"

#include <unistd.h>

#include <chrono>
#include <nlohmann/json.hpp>
#include <thread>

#include "cli/command.h"
#include "cli/deploy/place.h"
#include "cli/terminal.h"
#include "deploy/p4runtime/switches.h"
#include "deploy/xdp/interface.h"
#include "report/text.h"
#include "support/error.h"

namespace offramp {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::string_view kClearScreen = "\033[H\033[J";

struct Options {
  Place place;
  bool json = false;
  bool prometheus = false;
  bool watch = false;
};

std::vector<Deployment> read_status(const Place& place) {
  std::vector<Deployment> deployments;
  if constexpr (kHasXdp) {
    if (!place.interface.empty()) deployments.push_back(interface_status(place.interface));
  }
  if constexpr (kHasP4Runtime) {
    for (const auto& address : place.switches) {
      deployments.push_back(switch_status(address, place.access));
    }
  }
  return deployments;
}

[[noreturn]] void watch(const Options& options) {
  std::vector<Deployment> earlier;
  for (auto then = Clock::now();; std::this_thread::sleep_for(std::chrono::seconds(1))) {
    std::vector<Deployment> now = read_status(options.place);
    const std::chrono::duration<double> passed = Clock::now() - std::exchange(then, Clock::now());
    if (options.json) {
      print(status_json(now).dump() + '\n');
    } else if (options.prometheus) {
      print(status_metrics(now) + '\n');
    } else {
      const std::string text = status_text(now, earlier, passed.count());
      print(isatty(STDOUT_FILENO) != 0 ? std::string(kClearScreen) + text : text + '\n');
    }
    earlier = std::move(now);
  }
}

Status run(Options& options) {
  settle(options.place);
  if (options.json && options.prometheus) throw Error("give either --json or --prometheus");
  if (options.watch) watch(options);
  const std::vector<Deployment> now = read_status(options.place);
  if (options.json) {
    print(json_text(status_json(now)));
  } else {
    print(options.prometheus ? status_metrics(now) : status_text(now));
  }
  return Status::kDone;
}

Action declare(Flags& flags) {
  auto options = std::make_shared<Options>();
  declare_place(flags, options->place);
  flags.flag("--watch", options->watch, "Print it every second, with rates, until Ctrl-C");
  flags.flag("--json", options->json, "Print it as JSON");
  flags.flag("--prometheus", options->prometheus, "Print it in Prometheus's text format");
  return [options] { return run(*options); };
}

const Command kStatus("status", declare);

}  // namespace
}  // namespace offramp
