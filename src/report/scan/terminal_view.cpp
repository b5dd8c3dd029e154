#include <algorithm>

#include "report/scan/phrases.h"

namespace offramp {
namespace {

std::string member_line(const ScanReport& report, const Finding& member, const Finding& core) {
  std::string line = fmt::format("    {} {} ({}:{})", role_name(member.role), member.function,
                                 member.file, member.line);
  if (member.tested || member.near_miss)
    line += fmt::format(": {}, {}", headline_of(member), standing_of(member));
  if (report.device)
    line += fmt::format("; {}: {}", report.device->name,
                        to_text(advise(*report.device, member, core).takes));
  return line + '\n';
}

// The first line is as a compiler's, so that editors jump to it.
std::string group_text(const ScanReport& report, const Group& group) {
  const Finding& core = *group.core;
  std::string text = fmt::format("{}:{}:1: {}: {} is {}: {}, {}\n", core.file, core.line,
                                 core.near_miss ? "warning" : "note", core.function, core.algorithm,
                                 headline_of(core), standing_of(core));
  const auto add = [&](const std::string& line) {
    text += line.empty() ? "" : "    " + line + '\n';
  };
  if (group.cpu_share) add(percent_text(*group.cpu_share) + " of CPU time");
  add(parameters_text(core));
  if (core.near_miss) add(near_miss_text(*core.near_miss));
  for (const std::string& line : core.evidence) add("why: " + line);
  if (report.device) add(advice_text(*report.device, advise(*report.device, group)));
  for (const Finding* member : group.members) text += member_line(report, *member, core);
  return text + '\n';
}

std::string device_text(const Card& card, const ScanReport& report) {
  std::string text;
  for (const ProtocolAdvice& entry : advise_protocols(card, report.groups)) {
    text +=
        fmt::format("{} as a whole. {}\n", protocol_text(entry), advice_text(card, entry.advice));
  }
  const Coverage coverage = rank_cards({&card, 1}, report.groups).front();
  text += fmt::format("{} takes {} of {}; {} unknown.", card.title, coverage.yes,
                      count_text(report.groups.size(), "algorithm"), coverage.unknown);
  if (report.groups.front().cpu_share)
    text += fmt::format(" That frees {} of CPU time.", percent_text(coverage.cpu_share));
  return text + '\n';
}

}  // namespace

std::string scan_text(const ScanReport& report) {
  const Scan& scan = report.scan;
  std::string text;
  for (const Group& group : report.groups) text += group_text(report, group);
  for (const Problem& problem : scan.problems)
    text += fmt::format("{}: warning: {}\n", problem.file, problem_text(problem));
  if (!scan.problems.empty())
    text +=
        "The build's own flags may mend that: give -p BUILD_DIR, or Clang's flags after --.\n\n";

  if (!report.groups.empty())
    text +=
        (report.device ? device_text(*report.device, report) : text_table(ranking_cells(report))) +
        '\n';
  text += fmt::format("Found {} in {}, among {} in {}.\n",
                      count_text(report.groups.size(), "algorithm"),
                      count_text(scan.findings.size(), "function"), with_commas(scan.functions),
                      count_text(scan.files, "file"));
  // Names and messages come from the scanned code, which must not steer the terminal.
  std::ranges::replace_if(
      text, [](unsigned char letter) { return letter < ' ' && letter != '\n'; }, '?');
  return text;
}

}  // namespace offramp
