#include "scan/prove/machine/layout.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>

#include <cstring>

namespace offramp::proof {
namespace {

using llvm::dyn_cast;
using llvm::isa;

uint64_t element_offset(llvm::Type* type, uint64_t index, const llvm::DataLayout& layout) {
  auto* record = dyn_cast<llvm::StructType>(type);
  if (record != nullptr) return layout.getStructLayout(record)->getElementOffset(index);
  return index * size_of(element_type(type, index), layout);
}

void add_leaves(llvm::Type* type, uint64_t offset, const llvm::DataLayout& layout,
                std::vector<Leaf>& found) {
  constexpr size_t kMostLeaves = 256;
  if (type->isVoidTy() || type->isMetadataTy()) return;
  if (size_of(type, layout) > kMostLeaves * 8 || element_count(type) > kMostLeaves) {
    throw Trap{"holds a very large value in registers"};
  }
  if (is_scalar(type)) {
    const unsigned width = layout.getTypeSizeInBits(type);
    if (width > 128) throw Trap{"uses integers of more than 128 bits"};
    found.push_back({width, offset});
  }
  for (uint64_t i = 0; i < element_count(type); ++i) {
    add_leaves(element_type(type, i), offset + element_offset(type, i, layout), layout, found);
  }
}

void paint(const llvm::Constant& constant, const llvm::DataLayout& layout, const Linker& link,
           uint8_t* bytes) {
  llvm::Type* type = constant.getType();
  if (constant.isNullValue() || isa<llvm::UndefValue>(constant)) return;
  if (const auto* data = dyn_cast<llvm::ConstantDataSequential>(&constant)) {
    llvm::copy(data->getRawDataValues(), bytes);
  } else if (is_scalar(type)) {
    const Word value = value_of(constant, layout, link);
    std::memcpy(bytes, &value, std::min<size_t>(layout.getTypeStoreSize(type), sizeof value));
  } else {
    for (uint64_t i = 0; i < element_count(type); ++i) {
      const llvm::Constant* element = constant.getAggregateElement(i);
      if (element == nullptr || (type->isVectorTy() && type->getScalarSizeInBits() % 8 != 0)) {
        throw Trap{"uses a constant that cannot be laid out"};
      }
      paint(*element, layout, link, bytes + element_offset(type, i, layout));
    }
  }
}

Word word_of(const llvm::APInt& number) {
  const llvm::APInt wide = number.zextOrTrunc(128);
  return Word{wide.extractBitsAsZExtValue(64, 64)} << 64 | wide.extractBitsAsZExtValue(64, 0);
}

}  // namespace

uint64_t element_count(llvm::Type* type) {
  if (type->isStructTy()) return type->getStructNumElements();
  if (type->isArrayTy()) return type->getArrayNumElements();
  const auto* vector = dyn_cast<llvm::FixedVectorType>(type);
  return vector != nullptr ? vector->getNumElements() : 0;
}

llvm::Type* element_type(llvm::Type* type, uint64_t index) {
  return llvm::GetElementPtrInst::getTypeAtIndex(type, index);
}

uint64_t size_of(llvm::Type* type, const llvm::DataLayout& layout) {
  if (!type->isSized() || type->isScalableTy()) throw Trap{"uses a type of unknown size"};
  return layout.getTypeAllocSize(type);
}

bool is_scalar(llvm::Type* type) { return type->isIntOrPtrTy() || type->isFloatingPointTy(); }

std::vector<Leaf> leaves_of(llvm::Type* type, const llvm::DataLayout& layout) {
  std::vector<Leaf> found;
  add_leaves(type, 0, layout, found);
  return found;
}

Word value_of(const llvm::Constant& constant, const llvm::DataLayout& layout, const Linker& link) {
  if (const auto* number = dyn_cast<llvm::ConstantInt>(&constant)) {
    return word_of(number->getValue());
  }
  if (const auto* real = dyn_cast<llvm::ConstantFP>(&constant)) {
    return word_of(real->getValue().bitcastToAPInt());
  }
  if (constant.isNullValue()) return 0;
  if (const auto* global = dyn_cast<llvm::GlobalValue>(&constant)) return link.address(*global);
  if (const auto* expression = dyn_cast<llvm::ConstantExpr>(&constant)) {
    const auto part = [&](unsigned i) {
      return value_of(*expression->getOperand(i), layout, link);
    };
    if (expression->isCast()) return part(0);
    const auto* access = dyn_cast<llvm::GEPOperator>(expression);
    llvm::APInt offset(64, 0);
    if (access != nullptr && access->getPointerAddressSpace() == 0 &&
        access->accumulateConstantOffset(layout, offset)) {
      return (part(0) + offset.getZExtValue()) & ones(64);
    }
  }
  throw Trap{"uses a constant that only a linker knows"};
}

Bytes image_of(const llvm::Constant& constant, const llvm::DataLayout& layout, const Linker& link) {
  const uint64_t size = size_of(constant.getType(), layout);
  if (size > kLargestObject) throw Trap{"needs too much memory"};
  Bytes bytes(size);
  paint(constant, layout, link, bytes.data());
  return bytes;
}

}  // namespace offramp::proof
