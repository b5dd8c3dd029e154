#include <map>

#include "cli/command.h"
#include "cli/terminal.h"
#include "findings/profile.h"
#include "report/scan/views.h"
#include "scan/scanner/scanner.h"
#include "source_flags.h"
#include "support/error.h"

namespace offramp {
namespace {

const std::map<std::string, std::string (*)(const ScanReport&)> kViews = {{"text", scan_text},
                                                                          {"json", scan_json},
                                                                          {"sarif", scan_sarif},
                                                                          {"cbom", scan_cbom},
                                                                          {"html", scan_html}};

struct Options {
  Sources sources;
  Path model;
  bool no_run = false;
  std::string device;
  Path profile;
  std::string format = "text";
  bool json = false;
  Path output;
};

// A scan that could read nothing has no answer to give, not an empty one.
void refuse_if_nothing_compiled(const Scan& result) {
  if (result.functions > 0 || result.problems.empty()) return;
  const Problem& first = result.problems.front();
  throw Error(
      "{}: does not compile, and there is nothing else to scan: {}; mend it, or give the build's "
      "flags with -p or after --",
      first.file, first.first_error);
}

Status run(const Options& options) {
  // Mistakes in the other arguments should show before the long work.
  std::optional<Card> device;
  if (!options.device.empty()) device = find_card(options.device);
  if (Scan nothing; !options.profile.empty() && !is_other(options.profile))
    apply_profile(options.profile, nothing);

  Scan result = scan(options.sources, {options.model, !options.no_run}).scan;
  refuse_if_nothing_compiled(result);
  if (!options.profile.empty()) apply_profile(options.profile, result);

  const std::string view =
      kViews.at(options.json ? "json" : options.format)({result, all_cards(), device});
  options.output.empty() ? print(view) : write_file(options.output, view);
  if (!result.findings.empty()) {
    print_next_step(device ? "offramp rewrite PATH --to dpdk" : "offramp scan PATH --device CARD");
  }
  return Status::kDone;
}

Action declare(Flags& flags) {
  auto options = std::make_shared<Options>();
  declare_sources(flags, options->sources);
  flags.option("--device", "NAME", options->device,
               "Say whether this card takes each finding; see `offramp devices`");
  flags.option("--profile", "FILE", options->profile,
               "Rank findings by the output of `perf report --stdio`");
  flags.choice("--format", options->format, {"text", "json", "sarif", "cbom", "html"},
               "The form of the report");
  flags.flag("--json", options->json, "The same as --format json");
  flags.option("-o,--output", "FILE", options->output, "Write the report here, and not to stdout");
  flags.option("--model", "DIR", options->model,
               "A model from `offramp corpus train`, in place of the shipped one");
  flags.flag("--no-run", options->no_run, "Do not test or prove the findings");
  return [options] { return run(*options); };
}

const Command kScan("scan", declare);

}  // namespace
}  // namespace offramp
