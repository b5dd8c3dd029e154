#include "engine/decide.h"

#include "circuit/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/decide.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace offramp::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Decides one vector of rows. Classes and votes are counted in the scores' own type.
template <typename Score>
class Rows {
 public:
  static constexpr hn::ScalableTag<Score> kTag{};
  using Vector = hn::Vec<decltype(kTag)>;

  Rows(const Columns<Score>& scores, size_t first) : scores_(scores), first_(first) {}

  HWY_INLINE Vector highest(size_t count, Score lead) const {
    const auto [best, place] = find_best(count, [&](size_t i) HWY_ATTR { return score(i); });
    if (lead <= 0) return place;
    Vector close = all(0);
    for (size_t i = 0; i < count; ++i) {
      close = hn::Add(close, one_if(hn::Lt(hn::Sub(best, score(i)), all(lead))));
    }
    return hn::IfThenElse(hn::Gt(close, all(1)), all(count), place);
  }

  HWY_INLINE Vector most_voted(size_t classes) const {
    const auto first_wins = [&](size_t i, size_t j) HWY_ATTR {
      return one_if(hn::Gt(score(i * (2 * classes - i - 1) / 2 + j - i - 1), all(0)));
    };
    const auto votes_for = [&](size_t i) HWY_ATTR {
      Vector votes = all(i);
      for (size_t j = 0; j < i; ++j) votes = hn::Sub(votes, first_wins(j, i));
      for (size_t j = i + 1; j < classes; ++j) votes = hn::Add(votes, first_wins(i, j));
      return votes;
    };
    return find_best(classes, votes_for).place;
  }

 private:
  struct Best {
    Vector value;
    Vector place;
  };

  static HWY_INLINE Vector all(Score x) { return hn::Set(kTag, x); }
  static HWY_INLINE Vector one_if(hn::Mask<decltype(kTag)> mask) {
    return hn::IfThenElseZero(mask, all(1));
  }
  HWY_INLINE Vector score(size_t i) const { return hn::LoadU(kTag, scores_.column(i) + first_); }

  template <typename ValueOf>
  static HWY_INLINE Best find_best(size_t count, ValueOf value_of) {
    Best best{value_of(0), all(0)};
    Vector place = all(0);
    for (size_t i = 1; i < count; ++i) {
      place = hn::Add(place, all(1));
      const Vector value = value_of(i);
      const auto better = hn::Gt(value, best.value);
      best = {hn::IfThenElse(better, value, best.value), hn::IfThenElse(better, place, best.place)};
    }
    return best;
  }

  const Columns<Score>& scores_;
  size_t first_;
};

template <typename Score>
void decide_all(const Model& model, const Columns<Score>& scores, uint32_t* classes) {
  constexpr hn::Rebind<int32_t, hn::ScalableTag<Score>> kSigned;
  constexpr hn::RebindToUnsigned<decltype(kSigned)> kUnsigned;
  const size_t count = score_count(model);
  const auto lead = static_cast<Score>(model.lead);
  for (size_t first = 0; first < scores.rows(); first += hn::Lanes(kSigned)) {
    const Rows<Score> rows(scores, first);
    const auto found = model.rule == Rule::kHighest ? rows.highest(count, lead)
                                                    : rows.most_voted(model.labels.size());
    if constexpr (std::is_integral_v<Score>) {
      hn::StoreU(hn::BitCast(kUnsigned, found), kUnsigned, classes + first);
    } else {
      hn::StoreU(hn::BitCast(kUnsigned, hn::DemoteTo(kSigned, found)), kUnsigned, classes + first);
    }
  }
}

}  // namespace
}  // namespace offramp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace offramp {

void decide_columns(const Model& model, const Columns<double>& scores, uint32_t* classes) {
  OFFRAMP_KERNEL(decide_all<double>)(model, scores, classes);
}

void decide_columns(const Model& model, const Columns<int32_t>& scores, uint32_t* classes) {
  OFFRAMP_KERNEL(decide_all<int32_t>)(model, scores, classes);
}

}  // namespace offramp
#endif
