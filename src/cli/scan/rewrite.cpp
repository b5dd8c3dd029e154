#include "scan/rewrite/rewrite.h"

#include <fmt/format.h>

#include "cli/command.h"
#include "cli/terminal.h"
#include "report/rewrite/rewrite_report.h"
#include "scan/scanner/scanner.h"
#include "source_flags.h"
#include "support/error.h"
#include "support/progress.h"

namespace offramp {
namespace {

struct Options {
  Sources sources;
  std::string backend;
  bool json = false;
};

Status run(const Options& options) {
  if (options.backend.empty()) {
    throw Error("say which library to call: --to {}", fmt::join(rewrite_backends(), ", --to "));
  }
  const auto [project, found] = scan(options.sources);
  for (const Problem& problem : found.problems) {
    if (found.functions == 0)
      throw Error("{}: does not compile: {}", problem.file, problem.first_error);
    notice(fmt::format("{}: does not compile: {}", problem.file, problem.first_error));
  }
  const Rewrite result = rewrite(project, found.findings, options.backend);
  const RewriteReport report = {found.findings, result.reasons, result.root, result.patch};
  if (options.json) {
    print(rewrite_json(report));
  } else {
    print(result.patch);
    for (const std::string& line : rewrite_lines(report)) notice(line);
  }
  return Status::kDone;
}

Action declare(Flags& flags) {
  auto options = std::make_shared<Options>();
  declare_sources(flags, options->sources);
  flags.choice("--to", options->backend, rewrite_backends(), "The library that the patch calls");
  flags.flag("--json", options->json, "Print the patch, and what it leaves and why, as JSON");
  return [options] { return run(*options); };
}

const Command kRewrite("rewrite", declare);

}  // namespace
}  // namespace offramp
