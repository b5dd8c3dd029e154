#include "scan/prove/machine/reals.h"

#include <algorithm>
#include <cmath>

namespace offramp::proof {
namespace {

struct RealOperation {
  std::string_view name;
  double (*compute)(double, double);
};

double as_bits(int64_t number) { return std::bit_cast<double>(number); }
double as_integer(double real, double /*unused*/) {
  return as_bits(std::abs(real) < 0x1p63 ? static_cast<int64_t>(real) : INT64_MIN);
}

constexpr RealOperation kRealOperations[] = {
    {"fadd", [](double a, double b) { return a + b; }},
    {"fsub", [](double a, double b) { return a - b; }},
    {"fmul", [](double a, double b) { return a * b; }},
    {"fdiv", [](double a, double b) { return a / b; }},
    {"fneg", [](double a, double) { return -a; }},
    {"fabs", [](double a, double) { return std::abs(a); }},
    {"floor", [](double a, double) { return std::floor(a); }},
    {"sqrt", [](double a, double) { return std::sqrt(a); }},
    {"cbrt", [](double a, double) { return std::cbrt(a); }},
    {"sin", [](double a, double) { return std::sin(a); }},
    {"pow", [](double a, double b) { return std::pow(a, b); }},
    {"olt", [](double a, double b) { return as_bits(a < b); }},
    {"ole", [](double a, double b) { return as_bits(a <= b); }},
    {"ogt", [](double a, double b) { return as_bits(a > b); }},
    {"oge", [](double a, double b) { return as_bits(a >= b); }},
    {"sitofp", [](double a, double) { return static_cast<double>(std::bit_cast<int64_t>(a)); }},
    {"uitofp", [](double a, double) { return static_cast<double>(std::bit_cast<uint64_t>(a)); }},
    {"fptosi", as_integer},
    {"fptoui", as_integer},
};

}  // namespace

std::optional<Register> emit_real(Emitter& out, std::string_view name, const Registers& in,
                                  unsigned result_width) {
  if (name == "fmuladd") {
    const std::optional<Register> product = emit_real(out, "fmul", {in[0], in[1]}, result_width);
    return product ? emit_real(out, "fadd", {*product, in[2]}) : std::nullopt;
  }
  const auto* found = std::ranges::find(kRealOperations, name, &RealOperation::name);
  if (found == std::end(kRealOperations) || in.empty()) return std::nullopt;
  Registers operands = {in.front(), in.back()};
  if (name.ends_with("tofp")) {
    if (result_width != 64 || in[0].width > 64) return std::nullopt;
    operands.assign(2, out.resize(in[0], 64, name == "sitofp"));
  }
  if (operands[0].width != 64 || operands[1].width != 64 || result_width > 64) return std::nullopt;
  return out.emit(Op::kReal, 128, result_width, out.regroup(operands, 128)[0],
                  out.constant(128, found - kRealOperations));
}

uint64_t compute_real(Word operands, size_t number) {
  const auto half = [&](int shift) { return as_bits(static_cast<int64_t>(operands >> shift)); };
  return std::bit_cast<uint64_t>(kRealOperations[number].compute(half(0), half(64)));
}

}  // namespace offramp::proof
