#include "cli/overview.h"

#include <array>

#include "support/files.h"

namespace offramp {
namespace {

constexpr auto kCommands = std::to_array<Overview>({
    {"features", "offramp", "Print header fields of captures as CSV",
     "offramp features trace.pcap --fields frame.len,tcp.dstport"},
    {"train", "offramp-train", "Train a classifier on labelled captures or a table",
     "offramp train captures/ -o model.onnx --model forest --trees 10 --depth 8"},
    {"compile", "offramp", "Turn a model into match-action tables and a program",
     "offramp compile model.onnx -o bundle --target bmv2"},
    {"verify", "offramp", "Prove that a bundle's entries answer as its model does",
     "offramp verify bundle"},
    {"classify", "offramp", "Print the class of each packet or row",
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
    {"devices", "offramp", "Show the profiles of switches and SmartNICs", "offramp devices tofino"},
    {"completion", "offramp", "Print a script that completes commands and flags in a shell",
     "source <(offramp completion bash)"},
    {"manual", "offramp", "Print the manual page", "offramp manual | man -l -"},
});

}  // namespace

std::span<const Overview> command_overviews() { return kCommands; }

bool is_built(const Overview& command) { return exists(program_folder() / command.program); }

std::string general_help() {
  std::string help =
      "offramp moves packet processing off the host CPU.\n\n"
      "Usage: offramp COMMAND [ARGUMENTS]\n\nCommands:\n";
  for (const Overview& command : kCommands) {
    help += fmt::format("  {:<12}{}{}\n", command.name, command.summary,
                        is_built(command) ? "" : " (not in this build)");
  }
  return help +
         "\n`offramp COMMAND --help` gives a command's flags and an example.\n"
         "Exit status: 0 done; 1 a negative verdict; 2 bad input or usage.\n";
}

}  // namespace offramp
