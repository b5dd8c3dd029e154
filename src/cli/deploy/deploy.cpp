#include <nlohmann/json.hpp>

#include "bundle/bundle.h"
#include "cli/command.h"
#include "cli/deploy/place.h"
#include "cli/terminal.h"
#include "deploy/p4runtime/switches.h"
#include "deploy/xdp/interface.h"
#include "report/deploy/status.h"
#include "report/text.h"
#include "support/digest.h"
#include "support/error.h"
#include "target/policy/policy_file.h"

namespace offramp {
namespace {

struct Options {
  Path bundle;
  Place place;
  Path policy;
  std::string host;
  bool replace = false;
  XdpOptions xdp;
  Path device_config;
  bool json = false;
};

Release read_release(const Options& options) {
  Bundle bundle = read_bundle(options.bundle);
  const bool on_interface = !options.place.interface.empty();
  if (const std::string target = on_interface ? "xdp" : "bmv2"; bundle.target != target) {
    throw Error("{}: it is for {}, and {} takes a bundle compiled with --target {}", options.bundle,
                bundle.target, on_interface ? "--interface" : "--p4runtime", target);
  }
  Policy policy = options.policy.empty() ? default_policy(bundle.pipeline)
                                         : read_policy(options.policy, bundle.pipeline);
  if (!options.host.empty()) route_to_host(policy, options.host);

  Release release = release_of(std::move(bundle.pipeline), std::move(policy));
  release.record.model = canonical(options.bundle).filename();
  release.record.digest =
      fmt::format("{:016x}", digest_of(read_file(options.bundle / kPipelineFile)));
  release.record.has_policy = !options.policy.empty();
  return release;
}

std::vector<Deployment> deploy(const Options& options, const Release& release) {
  const Place& place = options.place;
  if constexpr (kHasXdp) {
    XdpOptions xdp = options.xdp;
    xdp.replace = options.replace;
    if (!place.interface.empty()) return {deploy_to_interface(place.interface, release, xdp)};
  }
  if constexpr (kHasP4Runtime) {
    return deploy_to_switches(
        place.switches, place.access, release,
        {options.bundle / kProgramFile, options.device_config, options.replace});
  }
  return {};
}

Status run(Options& options) {
  Place& place = options.place;
  settle(place);
  const bool on_interface = !place.interface.empty();
  if (!on_interface && (!options.xdp.mode.empty() || options.xdp.flows)) {
    throw Error("--mode and --flows go with --interface");
  }
  if (on_interface && !options.device_config.empty()) {
    throw Error("--device-config goes with --p4runtime");
  }

  const std::vector<Deployment> deployments = deploy(options, read_release(options));
  if (options.json) {
    print(json_text(status_json(deployments)));
    return Status::kDone;
  }
  for (const Deployment& deployment : deployments) print(headline(deployment));
  print_next_step(fmt::format("offramp status --watch {} {}",
                              on_interface ? "--interface" : "--p4runtime", deployments[0].place));
  return Status::kDone;
}

Action declare(Flags& flags) {
  auto options = std::make_shared<Options>();
  flags.positional("DIR", options->bundle, "A bundle, from `offramp compile`");
  declare_place(flags, options->place);
  flags.option("--policy", "FILE", options->policy, "What to do with each class (docs/policy.md)");
  flags.option("--host", "PORT|NAME", options->host,
               "The switch port or interface that leads to the host, for unsure packets");
  flags.flag("--replace", options->replace, "Displace another XDP or P4 program");
  flags.choice("--mode", options->xdp.mode, {"native", "skb"},
               "XDP in the driver or after it (default: native, where the driver has it)");
  flags.option("--flows", "N", options->xdp.flows, "Flows that XDP remembers (default: 262144)");
  flags.option("--device-config", "FILE", options->device_config,
               "The P4 compiler's output (default: run p4c)");
  flags.flag("--json", options->json, "Print the summary as JSON");
  return [options] { return run(*options); };
}

const Command kDeploy("deploy", declare);

}  // namespace
}  // namespace offramp
