#include "scan/prove/machine/builtins.h"
#include "scan/prove/machine/reals.h"

namespace offramp::proof {
namespace {

// -1 at the end of the stream.
Register next_byte(Emitter& out) {
  const Register byte = out.unary(Op::kAllocate, out.constant(64, 1));
  const Register count = out.binary(Op::kReceive, byte, 1);
  const Register value = out.resize(out.load(byte, 8), 64);
  out.unary(Op::kFree, byte);
  return out.binary(Op::kOr, value, out.binary(Op::kSub, count, 1));
}

void call_once(Emitter& out, Register flag, Register function) {
  const uint32_t done = out.jump_unless(out.binary(Op::kEqual, out.load(flag, 8), 0));
  out.store(flag, out.constant(8, 1));
  out.call(function, {}, {});
  out.aim(done, out.here());
}

}  // namespace

std::optional<Register> emit_library_call(Emitter& out, std::string_view name,
                                          const Registers& in) {
  const auto is = [&](size_t arity, std::initializer_list<std::string_view> names) {
    return in.size() >= arity && among(name, names);
  };
  const auto copy = [&](Register to, Register from, Register size) {
    out.emit(Op::kCopy, 64, 64, to, from, size);
    return to;
  };
  const auto success = [&] { return out.constant(32, 0); };

  if (is(3, {"memcpy", "memmove", "memcpy.inline", "__memcpy_chk", "__memmove_chk"})) {
    return copy(in[0], in[1], in[2]);
  }
  if (is(3, {"mempcpy"})) return out.binary(Op::kAdd, copy(in[0], in[1], in[2]), in[2]);
  if (is(3, {"bcopy"})) return copy(in[1], in[0], in[2]);
  if (is(3, {"memset", "memset.inline", "__memset_chk", "explicit_memset"})) {
    out.emit(Op::kFill, 64, 64, in[0], out.resize(in[1], 8), in[2]);
    return in[0];
  }
  if (is(2, {"bzero", "explicit_bzero", "__explicit_bzero_chk"})) {
    return out.emit(Op::kFill, 64, 64, in[0], out.constant(8, 0), in[1]);
  }

  // _Zn and _Zd begin the names of C++'s new and delete. Every object is aligned for any use.
  if (is(1, {"malloc", "_Znwm", "_Znam"})) return out.unary(Op::kAllocate, in[0]);
  if (is(2, {"calloc"})) return out.unary(Op::kAllocate, out.binary(Op::kMul, in[0], in[1]));
  if (is(2, {"realloc"})) return out.binary(Op::kReallocate, in[1], in[0]);
  if (is(2, {"aligned_alloc", "memalign"})) return out.unary(Op::kAllocate, in[1]);
  if (is(3, {"posix_memalign"})) {
    out.store(in[0], out.unary(Op::kAllocate, in[2]));
    return success();
  }
  if (is(1, {"free", "_ZdlPv", "_ZdaPv", "_ZdlPvm", "_ZdaPvm"})) return out.unary(Op::kFree, in[0]);

  if (is(3, {"read"})) return out.binary(Op::kReceive, in[1], out.resize(in[2], 64));
  if (is(4, {"fread"})) {
    const Register size = out.binary(Op::kMul, in[1], in[2]);
    return out.binary(Op::kDiv, out.binary(Op::kReceive, in[0], size), in[1]);
  }
  if (is(1, {"getc", "fgetc", "getc_unlocked"})) return next_byte(out);
  if (is(2, {"fopen"})) {
    // A file that is opened for reading is the stream, if the run has one.
    out.binary(Op::kReceive, in[0], 0);
    const Register reads = out.binary(Op::kEqual, out.load(in[1], 8), 'r');
    return out.select(reads, in[0], out.constant(64, 0));
  }
  if (is(1, {"fclose"})) out.load(in[0], 8);
  if (is(1, {"ferror", "fclose", "rewind"})) return success();
  // The jump back is made only after an error, and ends the run.
  if (is(1, {"setjmp", "_setjmp", "__sigsetjmp"})) return success();

  // A run has one thread, and never exits.
  if (is(1, {"__cxa_guard_acquire"})) return out.binary(Op::kEqual, out.load(in[0], 8), 0);
  if (is(1, {"__cxa_guard_release"})) {
    out.store(in[0], out.constant(8, 1));
    return in[0];
  }
  if (is(2, {"pthread_once", "call_once"})) {
    call_once(out, in[0], in[1]);
    return success();
  }
  if (is(1, {"__cxa_atexit", "pthread_mutex_lock", "pthread_mutex_unlock"})) return success();
  if (is(1, {"fabs", "floor", "sqrt", "cbrt", "sin", "pow"})) return emit_real(out, name, in);
  return emit_text_call(out, name, in);
}

}  // namespace offramp::proof
