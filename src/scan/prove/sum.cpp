#include "scan/prove/sum.h"

#include <algorithm>

#include "scan/prove/shapes.h"

namespace offramp::proof {
namespace {

constexpr size_t kProbeSize = 256;
constexpr size_t kProbeLength = 24;
constexpr size_t kLongestFixed = 64;
constexpr size_t kMostPartners = 6;

Bytes text(size_t size, uint64_t salt) {
  Bytes bytes = random_bytes(size, salt);
  for (uint8_t& byte : bytes) byte = byte % 127 + 1;
  return bytes;
}

std::optional<size_t> data_position(const Step& step) {
  for (const Use use : {Use::kData, Use::kSlice, Use::kRange}) {
    if (const auto position = step.find(use)) return position;
  }
  return std::nullopt;
}

bool is_by_value(const Step& step) {
  return !step.function->parameters[*data_position(step)].is_pointer();
}

// Lower is likelier; none if the step makes no sense.
std::optional<int> oddness(const Step& step) {
  const auto count = [&](Use use) -> int {
    return std::ranges::count(step.arguments, use, &Argument::use);
  };
  const int views = count(Use::kSlice) + count(Use::kRange);
  const int bounds = count(Use::kLength) + count(Use::kEnd) + views;
  if (count(Use::kData) + views != 1 || bounds > 1 || count(Use::kConstant) > 2)
    return std::nullopt;
  if (is_by_value(step) && bounds > 0) return std::nullopt;
  const bool answers =
      step.function->result.is_integer() || count(Use::kContext) + count(Use::kOutput) > 0;
  if (!answers || (count(Use::kOutput) > 0 && count(Use::kContext) > 0 && bounds == 0)) {
    return std::nullopt;
  }
  return 2 * count(Use::kConstant) + (bounds == 0 ? 5 : views) + (is_by_value(step) ? 1 : 0);
}

std::vector<Step> likely_steps(const Function& function) {
  constexpr size_t kMostParameters = 5;
  if (function.parameters.size() > kMostParameters) return {};
  std::vector<Step> steps = steps_for(
      function,
      {{Use::kData}, {Use::kContext}, {Use::kOutput}, {Use::kEnd}, {Use::kSlice}, {Use::kRange}},
      {{Use::kSeed}, {Use::kLength, 8}, {Use::kData}, {Use::kConstant}});
  std::erase_if(steps, [](const Step& step) { return !oddness(step); });
  std::ranges::stable_sort(steps, {}, oddness);
  return steps;
}

// How many bytes a function reads when it is told `length`.
std::optional<size_t> bytes_read(const Sum& sum, std::optional<size_t> length) {
  Protocol protocol = sum.protocol;
  Step& step = protocol.steps[protocol.main];
  if (length) step.arguments[*step.find(Use::kLength)] = {Use::kConstant, *length};
  const auto outcome = sum.runner->run(protocol, sum.inputs(text(kProbeSize, 1), 0));
  if (!outcome) return std::nullopt;
  const Buffer& data = outcome->arguments[protocol.main][*data_position(step)];
  if (data.count(kRead) != data.extent(kRead)) return std::nullopt;
  return data.extent(kRead);
}

// Finds how a function knows where its data ends.
bool measure_lengths(Sum& sum) {
  Step& step = sum.protocol.steps[sum.protocol.main];
  const auto length = step.find(Use::kLength);
  const auto read = bytes_read(sum, length ? std::optional(kProbeLength) : std::nullopt);
  if (!read || *read == 0) return false;
  if (length) {
    const size_t bits = std::bit_floor(8 * *read / kProbeLength);
    if (bits != 1 && (bits < 8 || bits > 64)) return false;
    step.arguments[*length].value = bits;
    sum.lengths = {0, std::max<size_t>(bits / 8, 1), step.function->parameters[*length].width};
    // A function for whole words may leave out the bytes after the last.
    const size_t uneven = bits == 8 ? bytes_read(sum, 31).value_or(31) : 31;
    if (uneven == 30 || uneven == 28 || uneven == 24) sum.lengths.unit = 32 - uneven;
    sum.has_gaps = bits != 8 * sum.lengths.unit;
    return true;
  }
  sum.lengths.width = 64;
  if (step.find(Use::kEnd) || !step.find(Use::kData)) return *read == kProbeSize;
  sum.is_text = *read == kProbeSize + 1;
  if (!sum.is_text) sum.lengths.fixed = *read;
  return sum.is_text || *read <= kLongestFixed;
}

// The written field that holds the first byte in which some runs differ.
std::optional<Place> varying_field(const std::vector<Outcome>& runs, const Protocol& protocol,
                                   Use use) {
  const Buffer& first = runs[0].buffer(protocol, use);
  size_t offset = first.after.size();
  for (const Outcome& run : runs) {
    const auto differs = std::ranges::mismatch(first.after, run.buffer(protocol, use).after).in1;
    offset = std::min<size_t>(offset, differs - first.after.begin());
  }
  if (offset == first.after.size()) return std::nullopt;
  if (use != Use::kContext) return Place{use, 0, std::min<size_t>(first.extent(kWritten), 8)};
  while (offset > 0 && (first.touches[offset] & kFirstOfWrite) == 0) --offset;
  size_t size = 1;
  while (size < 8 && offset + size < first.touches.size() &&
         (first.touches[offset + size] & (kWritten | kFirstOfWrite)) == kWritten) {
    ++size;
  }
  return Place{use, offset, size};
}

bool has_use(const Protocol& protocol, Use use) {
  return use == Use::kReturned || protocol.steps.back().find(use);
}

// Finds the result, and whether it is a running value in the context.
bool locate_result(Sum& sum, bool may_be_running) {
  Protocol& protocol = sum.protocol;
  std::vector<Outcome> runs;
  for (uint64_t salt = 1; salt <= 4; ++salt) {
    auto outcome = sum.runner->run(protocol, sum.inputs(sum.sample(5, salt), 0));
    if (!outcome) return false;
    runs.push_back(std::move(*outcome));
  }
  std::optional<Place> state;
  if (has_use(protocol, Use::kContext)) state = varying_field(runs, protocol, Use::kContext);
  const bool is_running =
      may_be_running && state && sum.seed_width == 0 &&
      (protocol.main > 0 || (runs[0].context.touches[state->offset] & kRead) != 0);
  std::optional<Place> result = is_running ? state : std::nullopt;
  for (const Use use : {Use::kOutput, Use::kReturned}) {
    const bool is_number =
        use == Use::kOutput || protocol.steps.back().function->result.is_integer();
    if (!result && has_use(protocol, use) && is_number) result = varying_field(runs, protocol, use);
  }
  if (!result) result = state;
  if (!result || result->size == 0) return false;
  if (is_running) {
    protocol.planted = {{Use::kSeed, state->offset, state->size}};
    sum.seed_width = 8 * state->size;
  }
  protocol.result = *result;
  sum.result_width = 8 * result->size;
  return true;
}

enum Side { kBefore = -1, kAfter = 1 };

// The functions of the same file that can be called with only these choices: the nearest on the
// side where authors put them, then those on the other.
std::vector<Step> partners(const Sum& sum, Side side, const Choices& pointers,
                           const Choices& integers, const std::function<bool(const Step&)>& fits) {
  const Function& main = *sum.protocol.main_step().function;
  const auto functions = sum.runner->program().functions_in(main.symbol.unit);
  const auto home = std::ranges::find(functions, &main) - functions.begin();
  std::vector<Step> steps;
  constexpr ptrdiff_t kFarthest = 8;
  for (const int direction : {+side, -side}) {
    for (ptrdiff_t distance = 1; distance <= kFarthest; ++distance) {
      const ptrdiff_t at = home + direction * distance;
      if (at < 0 || at >= std::ssize(functions)) continue;
      for (Step& step : steps_for(*functions[at], pointers, integers)) {
        if (steps.size() < kMostPartners && fits(step)) steps.push_back(std::move(step));
      }
    }
  }
  return steps;
}

std::vector<Step> context_starters(const Sum& sum) {
  return partners(sum, kBefore, {{Use::kContext}}, {}, [&](const Step& step) {
    const auto outcome = step.arguments.empty() ? std::nullopt : sum.runner->run({{step}}, {});
    return outcome && outcome->context.count(kWritten) > 0 &&
           outcome->context.count(kRead) < outcome->context.count(kWritten);
  });
}

bool try_step(Sum sum, const std::function<bool(const Sum&)>& accept) {
  const Step& step = sum.protocol.main_step();
  if (const auto seed = step.find(Use::kSeed))
    sum.seed_width = step.function->parameters[*seed].width;
  if (!is_by_value(step)) return measure_lengths(sum) && locate_result(sum, true) && accept(sum);

  // An int may carry just one byte.
  const size_t size = step.function->parameters[*data_position(step)].width / 8;
  for (const size_t fixed : std::set<size_t, std::greater<>>{size, std::min<size_t>(size, 1)}) {
    Sum sized = sum;
    sized.lengths.fixed = fixed;
    if (fixed > 0 && locate_result(sized, true) && accept(sized)) return true;
  }
  return false;
}

}  // namespace

Inputs Sum::inputs(Bytes data, uint64_t seed) const {
  return {.data = std::move(data), .seed = to_bytes(seed, (seed_width + 7) / 8)};
}

std::optional<uint64_t> Sum::operator()(Bytes data, uint64_t seed) const {
  const auto answer = runner->answer(protocol, inputs(std::move(data), seed));
  return answer ? std::optional(to_number(*answer)) : std::nullopt;
}

Bytes Sum::sample(size_t units, uint64_t salt) const {
  const size_t size = lengths.fixed != 0 ? lengths.fixed : units * lengths.unit;
  return is_text ? text(size, salt) : random_bytes(size, salt);
}

bool Sum::takes_a_value() const { return is_by_value(protocol.main_step()); }

uint64_t Sum::longest() const {
  if (lengths.fixed != 0) return lengths.fixed;
  const auto position = protocol.main_step().find(Use::kLength);
  const uint64_t bits = position ? protocol.main_step().arguments[*position].value : 8;
  return ones(std::min(lengths.width, 32U) - 1) * bits / 8;
}

bool Sum::takes(const Bytes& data) const {
  if (lengths.fixed != 0) return data.size() == lengths.fixed;
  return data.size() % lengths.unit == 0 && data.size() <= longest() &&
         (!is_text || std::ranges::count(data, 0) == 0);
}

void for_each_sum(Runner& runner, const Function& function,
                  const std::function<bool(const Sum&)>& accept) {
  const std::vector<Step> steps = likely_steps(function);
  for (const Step& step : steps) {
    if (try_step({&runner, {{step}}}, accept)) return;
  }
  // The context may hold a table, which another function must fill first.
  std::optional<std::vector<Step>> starters;
  for (const Step& step : steps) {
    if (!step.find(Use::kContext) || step.find(Use::kConstant) || runner.exhausted()) continue;
    if (!starters) starters = context_starters({&runner, {{step}}});
    for (const Step& start : *starters) {
      if (try_step({&runner, {{start, step}, 1}}, accept)) return;
    }
  }
}

std::vector<Sum> with_start_and_finish(const Sum& sum) {
  if (sum.seed_width == 0) return {};
  Step main = sum.protocol.main_step();
  std::vector<Step> starts;
  std::vector<Step> finishes;
  if (const auto seed = main.find(Use::kSeed)) {
    if (sum.protocol.main > 0 || sum.protocol.result.use != Use::kReturned) return {};
    main.arguments[*seed] = {Use::kReturned};
    const auto passes_state = [&](size_t arguments) {
      return [&sum, arguments](const Step& step) {
        return step.arguments.size() == arguments && step.function->result.is_integer() &&
               (arguments == 0 ? step.function->result : step.function->parameters[0]).width ==
                   sum.seed_width;
      };
    };
    starts = partners(sum, kBefore, {}, {}, passes_state(0));
    finishes = partners(sum, kAfter, {}, {{Use::kReturned}}, passes_state(1));
  } else {
    starts = context_starters(sum);
    finishes = partners(sum, kAfter, {{Use::kContext}, {Use::kOutput}}, {},
                        [](const Step& step) { return step.find(Use::kContext).has_value(); });
    finishes.emplace_back();  // The context may hold the finished value.
  }

  std::vector<Sum> wholes;
  for (const Step& start : starts) {
    for (const Step& finish : finishes) {
      Sum whole = sum;
      whole.protocol = {{start, main}, 1};
      if (finish.function != nullptr) whole.protocol.steps.push_back(finish);
      whole.seed_width = 0;
      if (finish.function != start.function && locate_result(whole, false)) wholes.push_back(whole);
    }
  }
  return wholes;
}

}  // namespace offramp::proof
