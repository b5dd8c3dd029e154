#include <algorithm>
#include <functional>

#include "bundle/bundle.h"
#include "bundle/digests.h"
#include "bundle/targets.h"
#include "support/error.h"
#include "support/parallel.h"
#include "target/p4/bfrt.h"
#include "target/p4/classifier.h"
#include "target/p4/commands.h"
#include "target/p4/p4runtime.h"
#include "target/p4/program.h"
#include "target/p4/runtime_json.h"
#include "target/xdp/classifier.h"

namespace offramp {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kBfrtFile = "bfrt.json";

// What offramp writes for any target, and what p4c makes of it. None may outlive its bundle.
constexpr std::string_view kOwnFiles[] = {
    kModelFile,        kPipelineFile, kProgramFile, kControlFile, kCommandsFile, kRuntimeFile,
    "classifier.json", kP4InfoFile,   kEntriesFile, kBfrtFile,    kDigestsFile,
};

struct File {
  std::string_view name;
  std::function<std::string()> content;
};

void add_p4_files(std::vector<File>& files, const Bundle& bundle, Architecture architecture,
                  std::span<const P4Table> tables) {
  const Pipeline& pipeline = bundle.pipeline;
  const bool sume = architecture == Architecture::kSume;
  const auto add = [&](std::string_view name, auto content) { files.push_back({name, content}); };
  add(kProgramFile, [=, &pipeline] { return write_program(pipeline, architecture); });
  add(kControlFile, [=, &pipeline] { return write_control_file(pipeline, architecture); });
  add(kCommandsFile, [=] { return sume ? write_sume_commands(tables) : write_commands(tables); });
  add(kRuntimeFile, [=, &bundle] { return write_runtime_json(tables, bundle.target); });
  if (sume) return;
  add(kP4InfoFile, [=, &pipeline] { return write_p4info(pipeline, architecture); });
  add(kEntriesFile, [=] { return write_p4runtime_entries(tables); });
  if (is_tofino(architecture)) add(kBfrtFile, [=] { return write_bfrt_json(tables); });
}

// `verify` reads these back, so users may edit or swap them.
bool is_proven_by_itself(std::string_view file) {
  return file == kModelFile || file == kCommandsFile || file == kRuntimeFile;
}

void keep_users_files(const Path& from, const Path& into) {
  if (!exists(from)) return;
  for (const auto& item : fs::directory_iterator(from)) {
    const Path name = item.path().filename();
    if (std::ranges::count(kOwnFiles, name.native()) > 0) continue;
    fs::copy(item, into / name, fs::copy_options::recursive | fs::copy_options::copy_symlinks);
  }
}

}  // namespace

void check_output_folder(const Path& folder) {
  if (!exists(folder) || is_bundle(folder) || (is_directory(folder) && fs::is_empty(folder)))
    return;
  throw Error("{}: exists and is not a bundle, so it stays as it is; give -o a new folder", folder);
}

void write_bundle(const Path& folder, const Bundle& bundle, std::string_view model_onnx) {
  check_output_folder(folder);
  const Pipeline& pipeline = bundle.pipeline;
  std::vector<File> files = {{kModelFile, [&] { return std::string(model_onnx); }},
                             {kPipelineFile, [&] { return pipeline_json(bundle); }}};
  std::vector<P4Table> tables;
  if (const auto architecture = find_target(bundle.target).architecture) {
    tables = p4_tables(pipeline, *architecture);
    add_p4_files(files, bundle, *architecture, tables);
  } else {
    xdp_classifier(pipeline);  // It throws for a pipeline that the kernel could not run.
  }

  write_folder(folder, [&](const Path& draft) {
    std::vector<std::string> digests(files.size());
    parallel_for(files.size(), [&](size_t i) {
      const std::string content = files[i].content();
      write_file(draft / files[i].name, content);
      if (!is_proven_by_itself(files[i].name)) digests[i] = digest_line(files[i].name, content);
    });
    if (!tables.empty()) write_file(draft / kDigestsFile, fmt::to_string(fmt::join(digests, "")));
    keep_users_files(folder, draft);
  });
}

}  // namespace offramp
