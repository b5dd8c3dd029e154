#include "scan/corpus/debian.h"

#include <llvm/Support/Program.h>

#include "scan/ir/sources.h"
#include "support/error.h"
#include "support/progress.h"

namespace offramp {
namespace {

constexpr std::string_view kSourceLists = R"(Types: deb-src
URIs: {}
Suites: bookworm trixie
Components: main
Signed-By: /usr/share/keyrings/debian-archive-keyring.gpg
)";

void run_in(const Path& folder, std::vector<std::string> command, const Path& log) {
  command.insert(command.begin(), {"env", "--chdir", folder});
  const std::vector<llvm::StringRef> words(command.begin(), command.end());
  const llvm::StringRef output = log.native();
  write_file(log, "");
  if (llvm::sys::ExecuteAndWait("/usr/bin/env", words, std::nullopt, {{""}, {output}, {output}}) !=
      0) {
    throw Error("{} failed:\n{}", command[3], read_file(log));
  }
}

std::string system_mirror(const Path& apt) {
  run_in("/", {"apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian"}, apt / "log");
  const std::string mirrors = read_file(apt / "log");
  if (mirrors.empty())
    throw Error("apt knows no Debian mirror to fetch from; run `apt-get update`");
  return mirrors.substr(0, mirrors.find('\n'));
}

void run_apt(const Path& apt, const Path& folder, const std::vector<std::string>& arguments) {
  std::vector<std::string> command = {"apt-get", "-oDir::Etc::SourceList=/dev/null",
                                      fmt::format("-oDir::Etc::SourceParts={}", apt / "sources"),
                                      fmt::format("-oDir::State::Lists={}", apt / "lists"),
                                      fmt::format("-oDir::Cache={}", apt / "cache")};
  command.insert(command.end(), arguments.begin(), arguments.end());
  run_in(folder, command, apt / "log");
}

}  // namespace

Path fetch_sources(const Package& package, const Path& work) {
  if (!package.folder.empty()) return package.folder;
  Path sources = absolute(work) / "src" / package.name;
  if (exists(sources)) return sources;

  notice(fmt::format("fetching {} {}", package.name, package.version));
  const Path apt = absolute(work) / "debian";
  if (!exists(apt / "updated")) {
    write_file(apt / "sources/debian.sources", fmt::format(kSourceLists, system_mirror(apt)));
    create_directories(apt / "lists/partial");
    create_directories(apt / "cache");
    run_apt(apt, apt, {"update"});
    write_file(apt / "updated", "");
  }
  const Path download = apt / "download";
  remove_all(download);
  create_directories(download);
  run_apt(apt, download,
          {"source", "--download-only", "--only-source", package.name + "=" + package.version});
  for (const Path& file : files_below(download)) {
    if (file.extension() == ".dsc")
      run_in(download, {"dpkg-source", "-x", file, "unpacked"}, apt / "log");
  }
  // The folder gets its name last, so that an interrupted fetch is begun again.
  create_directories(sources.parent_path());
  rename(download / "unpacked", sources);
  remove_all(download);
  return sources;
}

}  // namespace offramp
