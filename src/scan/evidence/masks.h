// The ways in which code makes a prefix's mask, and compares under a mask.

#pragma once

#include "scan/evidence/body.h"

namespace offramp {

// An AND with a mask that is read or is a prefix's. A ring's size less one is neither.
bool is_masking(const Value* value);

// network[i] = address[i] & mask[i], or find(key & mask), to be compared as a whole.
bool is_masked_copy(const Value* value);

// key ^ value, and no longer chain of XORs.
bool is_difference(const Value* value);

// length / 8 whole bytes, and length % 8 bits of the next; or the same in words.
bool splits_a_length(const Value* length);

// ~0 << (32 - n), ~(~0 >> n), 0xff00 >> n or masks[n]. A mask of low bits that is made from a
// width, (1 << n) - 1, is no prefix's.
bool is_prefix_mask(const Value* value);

// Whether an instruction compares a key with a value in some of their bits only.
bool is_masked_test(const Body& body, const Instruction& step);

}  // namespace offramp
