// Runs the `sh` blocks of each page of the manual, in a folder with what the pages take for
// granted.

#include <algorithm>

#include "harness/harness.h"

namespace offramp {
namespace {

constexpr std::string_view kSetUp = R"sh(set -eo pipefail
PATH=$1:$PATH
cd "$2"
cp -r "$3" examples
demo-captures captures 1
demo-captures later 2
cp "$(ls captures/*/*.pcap | sed -n 1p)" trace.pcap
offramp train captures -o model.onnx
offramp compile model.onnx -o bundle
set -x
)sh";

std::string commands_of(const Path& page) {
  std::string commands;
  bool inside = false;
  for (const std::string& line : lines_of(read_file(page))) {
    if (line.starts_with("```")) {
      inside = line == "```sh";
    } else if (inside) {
      commands += line + '\n';
    }
  }
  return commands;
}

std::vector<std::string> pages_with_commands() {
  std::vector<std::string> pages = {"README.md"};
  for (const auto& file : std::filesystem::directory_iterator(source_path("docs"))) {
    if (file.path().extension() == ".md") pages.push_back("docs" / file.path().filename());
  }
  std::erase_if(pages,
                [](const std::string& page) { return commands_of(source_path(page)).empty(); });
  std::ranges::sort(pages);
  return pages;
}

class Manual : public testing::TestWithParam<std::string> {};

TEST_P(Manual, CommandsWork) {
  const Scratch scratch;
  const std::string script = std::string(kSetUp) + commands_of(source_path(GetParam()));
  const Outcome outcome = run_program(
      {"bash", "-c", script, "page", build_path(""), scratch.path(), source_path("examples")});
  if (outcome.err.find("this build lacks") != std::string::npos) GTEST_SKIP() << outcome.err;
  EXPECT_EQ(outcome.status, 0) << outcome.err;
}

INSTANTIATE_TEST_SUITE_P(Pages, Manual, testing::ValuesIn(pages_with_commands()),
                         [](const auto& page) {
                           std::string name = Path(page.param).stem();
                           std::ranges::replace(name, '-', '_');
                           return name;
                         });

}  // namespace
}  // namespace offramp
