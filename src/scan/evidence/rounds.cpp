// Ciphers and digests whose constants are hidden or computed still rotate by the standard amounts.

#include <fmt/format.h>
#include <llvm/IR/Constants.h>

#include "scan/evidence/body.h"

namespace offramp {
namespace {

struct KnownRotations {
  const char* algorithm;
  float weight;
  const char* name;
  unsigned bits;
  std::vector<unsigned> left;
};

const std::vector<KnownRotations> kKnownRotations = {
    {"md5", kStrong, "MD5", 32, {7, 12, 17, 22, 5, 9, 14, 20, 23, 21}},
    {"sha1", kFair, "SHA-1", 32, {5, 30}},
    {"sha1", kFair, "SHA-1 with its schedule", 32, {5, 30, 1}},
    {"sha2", kStrong, "SHA-256", 32, {30, 19, 10, 26, 21, 7}},
    {"sha2", kFair, "SHA-256's schedule", 32, {25, 14, 15, 13}},
    {"sha2", kStrong, "SHA-512", 64, {36, 30, 25, 50, 46, 23}},
    {"sha2", kFair, "SHA-512's schedule", 64, {63, 56, 45, 3}},
    {"chacha", kStrong, "ChaCha", 32, {16, 12, 8, 7}},
    {"hash", kStrong, "SipHash", 64, {13, 16, 17, 21}},
    {"hash", kFair, "HalfSipHash", 32, {5, 16, 8, 7, 13}},
    {"hash", kFair, "Jenkins's lookup3", 32, {4, 6, 8, 16, 19}},
    {"hash", kFair, "the last step of Jenkins's lookup3", 32, {14, 11, 25, 16, 4, 24}},
    {kNone, kStrong, "MD4", 32, {3, 7, 11, 19, 5, 9, 13, 15}},
    {kNone, kStrong, "BLAKE2s", 32, {16, 20, 24, 25}},
    {kNone, kStrong, "BLAKE2b", 64, {32, 40, 48, 1}},
    {kNone, kStrong, "Noekeon", 32, {1, 5, 2, 31, 27, 30}},
    {kNone, kStrong, "Salsa20", 32, {7, 9, 13, 18}},
};

// A helper in another file, such as rotate(x, 7), is known by its form. It may turn either way.
std::set<Rotation> with_helpers(const Body& body, bool to_the_left) {
  std::set<Rotation> rotations = body.rotations;
  for (const Instruction* instruction : body.instructions) {
    const auto* call = dyn_cast<llvm::CallInst>(instruction);
    if (call == nullptr || isa<llvm::IntrinsicInst>(call) || call->isInlineAsm() ||
        call->arg_size() != 2 || call->getType() != call->getArgOperand(0)->getType()) {
      continue;
    }
    const unsigned bits = bits_of(call);
    const unsigned amount = constant_of(call->getArgOperand(1)).value_or(bits);
    if (amount < bits) rotations.insert({bits, to_the_left ? amount : bits - amount});
  }
  return rotations;
}

// Vectors are rotated by whole bytes with a shuffle.
bool shuffles_bytes(const Value* value) {
  return (isa<llvm::ShuffleVectorInst>(value) && bits_of(value) <= 16) ||
         machine_text(*llvm::cast<Instruction>(value)).contains(".pshuf");
}

void find_rotations(const std::set<Rotation>& rotations, bool shuffles, Clues& clues) {
  for (const KnownRotations& known : kKnownRotations) {
    const auto is_there = [&](unsigned left) {
      return rotations.contains({known.bits, left}) || (shuffles && left % 8 == 0);
    };
    // A function that rotates by nearly every amount would match anything.
    const bool stands_out = rotations.size() <= 2 * known.left.size() + 2;
    if (!stands_out || !llvm::all_of(known.left, is_there)) continue;
    clues.push_back({known.algorithm, known.weight,
                     fmt::format("rotates {}-bit words left by {}, as {} does", known.bits,
                                 fmt::join(known.left, ", "), known.name)});
  }
}

void find_hmac_pads(const Body& body, Clues& clues) {
  const auto fills_with = [&](uint64_t pad) {
    return body.any([&](const Value* value) {
      const auto* fill = dyn_cast<llvm::MemSetInst>(value);
      if (fill != nullptr) return constant_of(fill->getValue()) == pad;
      const auto* store = dyn_cast<llvm::StoreInst>(value);
      return store != nullptr && is_indexed(store->getPointerOperand()) &&
             repeats_byte(constant_of(store->getValueOperand()), pad) && body.depth_of(store) > 0;
    });
  };
  // The functions that are given a pad.
  const auto takers = [&](uint64_t pad) {
    std::set<const Value*> callees;
    for (const Instruction* instruction : body.instructions) {
      const auto* call = dyn_cast<llvm::CallBase>(instruction);
      const auto is_pad = [&](const Value* given) { return repeats_byte(constant_of(given), pad); };
      if (call != nullptr && llvm::any_of(call->args(), is_pad))
        callees.insert(call->getCalledFunction());
    }
    return callees;
  };
  const std::set<const Value*> of_inner = takers(0x36);
  const std::set<const Value*> of_outer = takers(0x5c);
  // Source line numbers, which logging passes, reach 0x36 and 0x5c too.
  const size_t small_numbers = llvm::count_if(body.literals.numbers, [](uint64_t number) {
    return number > 0x36 && number < 0x5c && number != 0x40;
  });
  const bool inner = body.xors_with(0x36);
  const bool outer = body.xors_with(0x5c) || body.xors_with(0x36 ^ 0x5c);
  const bool hands_on = (inner && !of_outer.empty()) || llvm::any_of(of_inner, [&](auto callee) {
                          return outer || of_outer.contains(callee);
                        });
  if ((inner && outer) || (fills_with(0x36) && fills_with(0x5c)) ||
      (hands_on && small_numbers == 0)) {
    clues.push_back({"hmac", kStrong, "pads a key with 0x36 and with 0x5c", true});
  } else if ((inner || outer) && !body.loops.empty()) {
    clues.push_back(
        {"hmac", kFair, fmt::format("XORs a block with {}", inner ? "0x36" : "0x5c"), true});
  }
}

// floor(2^32 * |sin(i + 1)|)
bool computes_sines(const Body& body) {
  return body.any([](const Value* value) {
    const auto* call = dyn_cast<llvm::CallBase>(value);
    const llvm::Function* callee = call == nullptr ? nullptr : call->getCalledFunction();
    return callee != nullptr && callee->isDeclaration() &&
           llvm::is_contained({"sin", "sinl", "llvm.sin.f64"}, callee->getName());
  }) && body.has_literal(64) &&
         body.any([](auto value) { return isa<llvm::FPToUIInst>(value) && bits_of(value) >= 32; });
}

}  // namespace

void find_rounds(const Body& body, Clues& clues) {
  for (const bool to_the_left : {true, false})
    find_rotations(with_helpers(body, to_the_left), body.any(shuffles_bytes), clues);
  find_hmac_pads(body, clues);
  if (computes_sines(body))
    clues.push_back({"md5", kFair, "computes 64 integers from sines, as MD5 does"});
}

}  // namespace offramp
