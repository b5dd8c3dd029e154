// How LLVM's types and constants lie in the interpreter's memory and registers.

#pragma once

#include <functional>

#include "scan/prove/machine/code.h"

namespace llvm {
class Constant;
class DataLayout;
class GlobalValue;
class Type;
}  // namespace llvm

namespace offramp::proof {

struct Linker {
  std::function<uint64_t(const llvm::GlobalValue&)> address;
  std::function<bool(const llvm::GlobalValue&)> lacks;  // No scanned file defines it.
};

// One scalar of a value, and where it lies in memory.
struct Leaf {
  unsigned width = 0;
  uint64_t offset = 0;
};

// Of a struct, an array or a vector.
uint64_t element_count(llvm::Type* type);
llvm::Type* element_type(llvm::Type* type, uint64_t index);
bool is_scalar(llvm::Type* type);

// The rest throw a Trap for what is too large, or is not known before linking.
uint64_t size_of(llvm::Type* type, const llvm::DataLayout& layout);
std::vector<Leaf> leaves_of(llvm::Type* type, const llvm::DataLayout& layout);
// The bytes of a constant in memory.
Bytes image_of(const llvm::Constant& constant, const llvm::DataLayout& layout, const Linker& link);
// The value of a constant number or address.
Word value_of(const llvm::Constant& constant, const llvm::DataLayout& layout, const Linker& link);

}  // namespace offramp::proof
