#include <algorithm>
#include <functional>
#include <map>

#include "bundle/bundle.h"
#include "bundle/targets.h"
#include "support/error.h"
#include "support/parallel.h"
#include "target/p4/classifier.h"
#include "target/p4/commands.h"
#include "target/p4/p4runtime.h"
#include "target/p4/program.h"
#include "target/p4/runtime_json.h"
#include "target/xdp/classifier.h"

namespace offramp {
namespace {

namespace fs = std::filesystem;

// What offramp writes for any target, and what p4c makes of it. None may outlive its bundle.
constexpr std::string_view kOwnFiles[] = {
    kModelFile,   kPipelineFile,     kProgramFile, kControlFile, kCommandsFile,
    kRuntimeFile, "classifier.json", kP4InfoFile,  kEntriesFile, "bfrt.json",
};

struct File {
  std::string_view name;
  std::function<std::string()> content;
};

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
    const auto commands =
        architecture == Architecture::kSume ? write_sume_commands : write_commands;
    files.insert(
        files.end(),
        {
            {kProgramFile, [&, architecture] { return write_program(pipeline, *architecture); }},
            {kControlFile,
             [&, architecture] { return write_control_file(pipeline, *architecture); }},
            {kCommandsFile, [&, commands] { return commands(tables); }},
            {kRuntimeFile, [&] { return write_runtime_json(tables, bundle.target); }},
        });
    if (architecture != Architecture::kSume) {
      files.push_back(
          {kP4InfoFile, [&, architecture] { return write_p4info(pipeline, *architecture); }});
      files.push_back({kEntriesFile, [&] { return write_p4runtime_entries(tables); }});
    }
  } else {
    xdp_classifier(pipeline);  // It throws for a pipeline that the kernel could not run.
  }

  write_folder(folder, [&](const Path& draft) {
    parallel_for(files.size(),
                 [&](size_t i) { write_file(draft / files[i].name, files[i].content()); });
    keep_users_files(folder, draft);
  });
}

}  // namespace offramp
