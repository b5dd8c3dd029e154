// A pipeline as BPF: its entries become arrays in one map, and its steps a run of instructions that
// index those arrays. The loader links that run into the XDP program, after the parser.
//
// The run has no loop, and no branch but one that skips a forest whose answer is remembered. So the
// processor has little to mispredict, and the kernel's verifier has two paths to walk.

#pragma once

#include <linux/bpf.h>

#include <cstddef>
#include <vector>

#include "packet/fields.h"
#include "pipeline/pipeline.h"

namespace offramp {

struct XdpClassifier {
  std::vector<const Field*> fields;

  // On entry r9 points to the workspace, which starts with a 32-bit value for each field of the
  // catalogue. The class is left in r0, and r1 to r8 are overwritten. Each instruction that loads a
  // map's address stands for `tables`, and lacks the map's descriptor.
  std::vector<bpf_insn> instructions;
  std::vector<std::byte> tables;
  size_t map_bytes = 0;  // The tables, and zeros as far as the verifier fears that an index leads.
  size_t workspace_bytes = 0;
};

// Throws a Refusal if the pipeline cannot run in XDP.
XdpClassifier xdp_classifier(const Pipeline& pipeline);

}  // namespace offramp
