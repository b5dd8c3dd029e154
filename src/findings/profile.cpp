#include "findings/profile.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <sstream>

#include "support/error.h"

namespace offramp {
namespace {

// The line's first percentage, which perf writes with its locale's decimal mark.
std::optional<double> share_in(std::string_view line) {
  std::string number(line.substr(0, line.find('%')));
  if (number.size() == line.size()) return std::nullopt;
  number.erase(0, number.find_first_not_of(" \t\xEF\xBB\xBF"));
  std::ranges::replace(number, ',', '.');
  double percent = 0;
  const auto [end, failure] =
      std::from_chars(number.data(), number.data() + number.size(), percent);
  const bool is_share = failure == std::errc() && *end == '\0' && percent >= 0 && percent < 1000;
  return is_share ? std::optional(percent / 100) : std::nullopt;
}

// A symbol follows "[.]", or with `--sort symbol -F overhead,sym` ends the line. A compiler's
// clones, such as crc32.constprop.0, count as the function, and C++ parameters are left off.
std::string function_in(std::string_view line) {
  line = line.substr(0, line.find_last_not_of(" \t\r") + 1);
  const size_t mark = line.find("[.]");
  line.remove_prefix(mark != line.npos ? mark + 3 : line.find_last_of(" \t") + 1);
  line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
  constexpr std::string_view kAnonymous = "(anonymous namespace)::";
  if (line.starts_with(kAnonymous)) line.remove_prefix(kAnonymous.size());
  return std::string(line.substr(0, std::min(line.find_first_of(".(@\t;"), line.find("  "))));
}

}  // namespace

void apply_profile(const Path& file, Scan& scan) {
  std::istringstream text(read_file(file, size_t{256} << 20));
  if (text.view().starts_with("PERFILE")) {
    throw Error("{0}: is perf's raw data; give the output of `perf report -i {0} --stdio`", file);
  }
  std::map<std::string, double> shares;
  for (std::string line; getline(text, line);) {
    const std::optional<double> share = share_in(line);
    if (!share) continue;
    scan.shares_include_callees |= std::ranges::count(line, '%') > 1;
    if (line.find("[k]") == line.npos) shares[function_in(line)] += *share;
  }
  if (shares.empty()) {
    throw Error(
        "{}: has no line such as `12.50% vpn vpn [.] crc32`; give the output of `perf report "
        "--stdio`",
        file);
  }
  // Static functions of one name cannot be told apart in a profile, so they divide its time.
  std::map<std::string, int> namesakes;
  for (const Finding& finding : scan.findings) ++namesakes[finding.function];
  for (Finding& finding : scan.findings)
    finding.cpu_share = shares[finding.function] / namesakes[finding.function];
  std::ranges::stable_sort(scan.findings, std::greater(), &Finding::cpu_share);
}

}  // namespace offramp
