// What the IR does with a value, as far as that shows without running it.

#pragma once

#include <vector>

#include "scan/prove/machine/program.h"

namespace llvm {
class Argument;
class Use;
class Value;
}  // namespace llvm

namespace offramp::proof {

// The uses of an address by instructions, through any arithmetic on it.
std::vector<const llvm::Use*> uses_of(const llvm::Value& address);

bool writes(const llvm::Use& use);

// Whether a variable, or a function's result, only chooses between paths, as a log level or the
// processor's features do.
bool only_steers(const llvm::Value& value);

// The fields that are read through a pointer, also by the callees in its file, in order of offset.
std::vector<Field> fields_read(const llvm::Argument& pointer);

}  // namespace offramp::proof
