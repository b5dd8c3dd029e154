// libbpf's calls, with handles that close themselves and failures that explain themselves.

#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "support/descriptor.h"

namespace offramp {

// Keeps what libbpf would print, for the message of the next failure.
void keep_libbpf_quiet();

// Returns libbpf's result unless it is negative. `task` ends the sentence "cannot ...".
int checked(int result, std::string_view task);

struct KernelMap {
  Descriptor handle{-1};
  uint32_t value_bytes = 0;
  uint32_t capacity = 0;
};

struct KernelProgram {
  Descriptor handle{-1};
  uint32_t id = 0;
  std::string name;
  std::map<std::string, KernelMap> maps;
};

// With no handle if the program is gone.
KernelProgram open_program(uint32_t id);

KernelProgram describe_program(Descriptor handle);

// An array map with one value of `bytes`, which starts with `content` and which no process can
// change.
Descriptor constant_map(const char* name, std::span<const std::byte> content, size_t bytes);

}  // namespace offramp
