#include "scan/prove/symbolic/induction.h"

#include <algorithm>
#include <numeric>

#include "scan/prove/symbolic/executor.h"

namespace offramp::proof {
namespace {

constexpr std::array<size_t, 14> kPeriods = {1, 2, 3, 4, 5, 6, 8, 12, 16, 20, 24, 32, 48, 64};
constexpr size_t kWidestAlignment = 16;
constexpr size_t kWidestMargin = 128;

[[noreturn]] void throw_no_invariant() {
  throw Obstacle{Obstacle::kPeriod, "no invariant of its loop was found"};
}

// The longest data for which a proof is tried, longest first: the length may be signed, may be
// copied to an int, and may have a loop's stride added to it.
std::vector<uint64_t> limits_for(Lengths lengths) {
  std::vector<uint64_t> limits;
  if (lengths.width > 32) limits.push_back(kLongestData / lengths.unit);
  const unsigned width = std::min(lengths.width, 32U);
  limits.insert(limits.end(), {uint64_t(ones(width)), uint64_t(ones(width - 1))});
  if (width == 32) limits.push_back(ones(31) - 255);
  for (uint64_t& limit : limits) limit *= lengths.unit;
  return limits;
}

class Induction {
 public:
  Induction(Machine& machine, const Protocol& protocol, Lengths lengths, Algebra& algebra)
      : executor_(machine, protocol, algebra),
        algebra_(algebra),
        lengths_(lengths),
        is_running_(!protocol.planted.empty()),
        period_(lengths.unit),
        limits_(limits_for(lengths)) {}

  // The longest data that the proof covers. Throws an Obstacle if there is no proof.
  uint64_t prove() {
    prepared_ = executor_.prepare();
    while (true) {
      try {
        algebra_.restart();
        attempt();
        if (!is_running_ || !executor_.forget_changed_context(prepared_)) break;
      } catch (const Obstacle& obstacle) {
        if (!adapt(obstacle)) throw;
      }
    }
    return lengths_.fixed != 0 ? lengths_.fixed : limits_.front();
  }

 private:
  bool adapt(const Obstacle& obstacle) {
    if (obstacle.kind == Obstacle::kAlignment && obstacle.factor <= kWidestAlignment) {
      alignment_ *= obstacle.factor;
      return alignment_ <= kWidestAlignment;
    }
    if (!in_loop_) return false;
    if (obstacle.kind == Obstacle::kLength) {
      limits_.erase(limits_.begin());
      return !limits_.empty();
    }
    if (obstacle.kind == Obstacle::kMargin) {
      margin_ = margin_ == 0 ? 4 : 2 * margin_;
      return margin_ <= kWidestMargin;
    }
    if (obstacle.kind != Obstacle::kPeriod || obstacle.factor > kPeriods.back()) return false;
    const auto next = std::ranges::find_if(kPeriods, [&](size_t period) {
      return period > period_ && period % std::lcm(obstacle.factor, lengths_.unit) == 0;
    });
    if (next == kPeriods.end()) return false;
    period_ = *next;
    return true;
  }

  void attempt() {
    in_loop_ = false;
    if (lengths_.fixed != 0) return prove_length(lengths_.fixed);
    // Most functions that have no proof fail on the first bytes, which is the quickest way to fail.
    prove_length(3 * lengths_.unit);

    const size_t lead = algebra_.warm_up() + alignment_ - 1 + margin_;
    const size_t cut = (lead + period_ - 1) / period_ * period_ + period_;
    const size_t shortest = cut + period_ + (margin_ + period_ - 1) / period_ * period_;
    in_loop_ = true;
    const uint64_t work_before = algebra_.work;
    const size_t cases = alignment_ * period_ / lengths_.unit;
    for (size_t skew = 0, done = 0; skew < alignment_; ++skew) {
      for (size_t rest = 0; rest < period_; rest += lengths_.unit) {
        prove_periods(skew, cut, shortest + rest);
        if ((algebra_.work - work_before) / ++done * cases > kMostWork) {
          throw Obstacle{Obstacle::kFinal, "the proof would take too long"};
        }
      }
    }
    in_loop_ = false;
    for (size_t length = 0; length < shortest; length += lengths_.unit) prove_length(length);
  }

  Window window(size_t skew, size_t end, uint64_t periods) const {
    const Value address = count(64, skew, {0, 0, static_cast<int64_t>(alignment_)});
    return {address, 0, end, {periods, alignment_}};
  }

  void check_result(State state, const Window& at, size_t length) {
    const Value result = executor_.finish(state, at);
    if (!result.is_known()) throw Obstacle{Obstacle::kPeriod, "its result cannot be followed"};
    if (!algebra_.is_right(result, length)) {
      throw Obstacle{Obstacle::kPeriod, "it may differ from the reference on some input"};
    }
  }

  void prove_length(size_t length) {
    for (size_t skew = 0; skew < alignment_; ++skew) {
      do {
        const Window at = window(skew, length, 0);
        State state = prepared_;
        executor_.enter_main(state, at, constant(64, length));
        check_result(std::move(state), at, length);
      } while (algebra_.next_case());
    }
  }

  State run_to_cut(State state, const Window& at, size_t cut) {
    if (!executor_.run_to(state, at, cut)) throw_no_invariant();
    return state;
  }

  static State with_one_more(State state, Unknown unknown) {
    for (const Change cell : pair_cells(state, state))
      *cell.before = one_more(*cell.before, unknown);
    return state;
  }

  // Step 1. A count goes on changing as it did, and data is left to the algebra.
  State guess_invariant(State first, Window at, size_t cut) {
    for (const Change cell : pair_cells(first, first)) {
      if (cell.before->is_data()) cell.before->datum->used = false;
    }
    at.end += period_;
    --at.extent.periods;
    const State second = run_to_cut(with_one_more(first, kLeft), at, cut + period_);
    if (!at_same_place(first, second)) throw_no_invariant();

    std::vector<Change> data;
    for (const Change cell : pair_cells(first, second)) {
      Value& before = *cell.before;
      const Value& after = *cell.after;
      const bool alike = before.width == after.width;
      if (alike && before.is_count() && after.is_count()) {
        before.slopes[kDone] = after.number - before.number;
        before = count(before.width, before.number, before.slopes);
      } else if (alike && before.is_data() && before.datum->used && after.is_data()) {
        data.push_back(cell);
      } else {
        before = {};
      }
    }
    algebra_.generalise(data, {first.position, period_, at.end - period_});
    algebra_.restart();
    return first;
  }

  // Whether `state` is the invariant's `expected` counts and data, `periods` after the cut. If not,
  // the invariant is weakened.
  bool keeps(State& invariant, const State& state, size_t periods) {
    if (!at_same_place(invariant, state) ||
        state.position != invariant.position + periods * period_) {
      throw_no_invariant();
    }
    bool kept = true;
    std::vector<Change> data;
    for (const Change cell : pair_cells(invariant, state)) {
      if (cell.before->is_data()) data.push_back(cell);
      if (!cell.before->is_count()) continue;
      Value expected = periods == 0 ? *cell.before : one_more(*cell.before, kDone);
      if (periods == 0) expected.slopes[kDone] = 0;
      if (expected == *cell.after) continue;
      *cell.before = {};
      kept = false;
    }
    return algebra_.holds(data, state.position) && kept;
  }

  // Proves the lengths `length + n * period`, for data `skew` bytes past an aligned address.
  void prove_periods(size_t skew, size_t cut, size_t length) {
    if (length + period_ > limits_.front())
      throw Obstacle{Obstacle::kFinal, "its loop is too wide"};
    const Window from_start = window(skew, length, (limits_.front() - length) / period_);
    const auto reach_cut = [&] {
      State state = prepared_;
      executor_.enter_main(state, from_start, count(64, length, {0, int64_t(period_), 0}));
      return run_to_cut(std::move(state), from_start, cut);
    };
    State invariant = guess_invariant(reach_cut(), from_start, cut);

    Window in_loop = from_start;
    in_loop.address.slopes[kDone] = period_;
    in_loop.first = invariant.position;
    Window one_period = in_loop;
    one_period.end += period_;
    --one_period.extent.periods;

    for (bool kept = false; !kept;) {
      kept = true;
      do {
        kept &= keeps(invariant, reach_cut(), 0);
      } while (algebra_.next_case());
      do {
        const State next = run_to_cut(with_one_more(invariant, kLeft), one_period, cut + period_);
        kept &= keeps(invariant, next, 1);
      } while (algebra_.next_case());
    }

    for (const Change cell : pair_cells(invariant, invariant)) cell.before->slopes[kLeft] = 0;
    do {
      check_result(invariant, in_loop, length);
    } while (algebra_.next_case());
  }

  Executor executor_;
  Algebra& algebra_;
  Lengths lengths_;
  bool is_running_;  // The main step may be called again on the same context.
  State prepared_;

  size_t period_;
  size_t alignment_ = 1;
  size_t margin_ = 0;  // More bytes before the cut and after the last period.
  std::vector<uint64_t> limits_;
  bool in_loop_ = false;
};

}  // namespace

Proof prove_by_induction(Machine& machine, const Protocol& protocol, Lengths lengths,
                         Algebra& algebra) {
  if (machine.identified_processor()) return {.obstacle = "it chooses its code by the processor"};
  try {
    return {true, Induction(machine, protocol, lengths, algebra).prove()};
  } catch (const Obstacle& obstacle) {
    return {.obstacle = algebra.lost.empty() ? obstacle.reason : algebra.lost};
  } catch (const Trap& trap) {
    return {.obstacle = "on some input it " + trap.reason};
  }
}

}  // namespace offramp::proof
