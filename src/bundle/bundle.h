// A bundle is a folder with all that a data plane needs, and the model that it must answer as.

#pragma once

#include <functional>
#include <string_view>

#include "pipeline/store.h"
#include "support/files.h"

namespace offramp {

inline constexpr std::string_view kModelFile = "model.onnx";
inline constexpr std::string_view kPipelineFile = "pipeline.json";
inline constexpr std::string_view kProgramFile = "classifier.p4";
inline constexpr std::string_view kControlFile = "classifier_control.p4";
inline constexpr std::string_view kCommandsFile = "commands.txt";
inline constexpr std::string_view kRuntimeFile = "runtime.json";
inline constexpr std::string_view kP4InfoFile = "classifier.p4info.txtpb";
inline constexpr std::string_view kEntriesFile = "entries.txtpb";
inline constexpr std::string_view kDigestsFile = "digests.txt";

using Bundle = StoredPipeline;

bool is_bundle(const Path& folder);

// Reads the target's name and the pipeline, and no other file.
Bundle read_bundle(const Path& folder);

// The same for a caller that needs one table at a time. Its errors get the file's name.
void read_bundle(const Path& folder, const std::function<void(PipelineReader&)>& read);

// Throws if a bundle written there would replace anything but a bundle or an empty folder.
void check_output_folder(const Path& folder);

// Writes it whole or not at all. Files of the user's own in an earlier bundle stay.
void write_bundle(const Path& folder, const Bundle& bundle, std::string_view model_onnx);

}  // namespace offramp
