#include <memory>

#include "bundle/check.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include "report/compile/summary.h"
#include "support/shell.h"

namespace offramp {
namespace {

struct Options {
  Path bundle;
  bool json = false;
};

Status run(const Options& options) {
  const BundleVerdict result = verify_bundle(options.bundle);
  print(options.json ? verify_json(result) : verify_text(options.bundle, result));
  if (!result.verdict.proven) return Status::kNegative;
  print_next_step(fmt::format("offramp classify {} CAPTURE, or offramp deploy --help",
                              shell_word(options.bundle)));
  return Status::kDone;
}

Action declare(Flags& flags) {
  auto options = std::make_shared<Options>();
  flags.positional("DIR", options->bundle, "A bundle that `offramp compile` wrote");
  flags.flag("--json", options->json, "Print the verdict as JSON");
  return [options] { return run(*options); };
}

const Command kVerify("verify", declare);

}  // namespace
}  // namespace offramp
