#include <nlohmann/json.hpp>

#include "cli/command.h"
#include "cli/deploy/place.h"
#include "cli/terminal.h"
#include "deploy/p4runtime/switches.h"
#include "deploy/xdp/interface.h"
#include "report/text.h"

namespace offramp {
namespace {

struct Options {
  Place place;
  bool json = false;
};

Status run(Options& options) {
  Place& place = options.place;
  settle(place);
  std::vector<std::string> removed;
  const auto tell = [&](const std::string& name, bool was_deployed) {
    if (was_deployed) removed.push_back(name);
    if (options.json) return;
    print((was_deployed ? "Removed the model from " : "No model was deployed on ") + name + '\n');
  };
  if constexpr (kHasXdp) {
    if (!place.interface.empty()) tell(place.interface, undeploy_from_interface(place.interface));
  }
  if constexpr (kHasP4Runtime) {
    for (const auto& name : place.switches) tell(name, undeploy_from_switch(name, place.access));
  }
  if (options.json) print(json_text({{"removed", removed}}));
  return Status::kDone;
}

Action declare(Flags& flags) {
  auto options = std::make_shared<Options>();
  declare_place(flags, options->place);
  flags.flag("--json", options->json, "Print the summary as JSON");
  return [options] { return run(*options); };
}

const Command kUndeploy("undeploy", declare);

}  // namespace
}  // namespace offramp
