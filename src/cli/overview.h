// What `offramp` knows of each command without loading the program that holds it.

#pragma once

#include <array>
#include <filesystem>
#include <string_view>

namespace offramp {

struct Overview {
  const char* name;
  const char* program;
  const char* summary;
  const char* example;
};

// Every build has this one.
inline constexpr const char* kCoreProgram = "offramp-core";

inline constexpr auto kCommands = std::to_array<Overview>({
    {"features", "offramp-classify", "Print header fields of captures as CSV",
     "offramp features trace.pcap --fields frame.len,tcp.dstport"},
    {"train", "offramp-train", "Train a classifier on labelled captures or a table",
     "offramp train captures/ -o model.onnx --model forest --trees 10 --depth 8"},
    {"compile", kCoreProgram, "Turn a model into match-action tables and a program",
     "offramp compile model.onnx -o bundle --target bmv2"},
    {"verify", kCoreProgram, "Prove that a bundle's entries answer as its model does",
     "offramp verify bundle"},
    {"classify", "offramp-classify", "Print the class of each packet or row",
     "offramp classify model.onnx trace.pcap"},
    {"deploy", "offramp-deploy", "Load or update a bundle on an interface or a switch",
     "offramp deploy bundle --interface eth0"},
    {"status", "offramp-deploy", "Show the deployed model and its counts",
     "offramp status --interface eth0 --watch"},
    {"undeploy", "offramp-deploy", "Remove a deployed model", "offramp undeploy --interface eth0"},
    {"scan", "offramp-scan", "Find the algorithms in C or C++ that a SmartNIC can take over",
     "offramp scan src/ --device bluefield-3"},
    {"rewrite", "offramp-scan", "Print a patch that calls accelerators in their place",
     "offramp rewrite src/ --to isal | git apply"},
    {"corpus", "offramp-scan", "Rebuild and measure the scanner's model",
     "offramp corpus evaluate"},
    {"devices", kCoreProgram, "Show the profiles of switches and SmartNICs",
     "offramp devices tofino"},
    {"completion", kCoreProgram, "Print a script that completes commands and flags in a shell",
     "source <(offramp completion bash)"},
    {"manual", kCoreProgram, "Print the manual page", "offramp manual | man -l -"},
});

// Nothing if there is no such command.
inline const Overview* find_overview(std::string_view name) {
  for (const Overview& command : kCommands) {
    if (command.name == name) return &command;
  }
  return nullptr;
}

// The programs lie beside one another.
inline std::filesystem::path program_path(const char* program) {
  static const auto folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  return folder / program;
}

inline bool is_built(const Overview& command) { return exists(program_path(command.program)); }

}  // namespace offramp
