#include "deploy/p4runtime/changeover.h"

#include <algorithm>
#include <chrono>
#include <ranges>
#include <thread>

#include "deploy/p4runtime/running.h"
#include "support/error.h"
#include "support/progress.h"

namespace offramp {
namespace {

// A packet that has read the old version must get through before that half changes. Hardware takes
// microseconds; a software switch on a busy machine may be held up in the middle of a packet.
constexpr std::chrono::milliseconds kDrainTime(250);

uint32_t bit_of(const std::string& number) { return number.empty() ? 0 : number.back() & 1; }

bool same_but_for_policy(const Entries& a, const Entries& b, uint32_t policy) {
  const auto in_model = [&](const auto& item) { return item.second.table_id() != policy; };
  return std::ranges::equal(a | std::views::filter(in_model), b | std::views::filter(in_model),
                            same_entry);
}

}  // namespace

Changeover::Changeover(Connection& connection, const Release& release,
                       const std::array<Version, 2>& versions)
    : connection_(connection),
      release_(release),
      versions_(versions),
      start_(read_start(connection)),
      before_(parse_record(start_.metadata())),
      halves_(read_halves()) {
  if (!release.pipeline.hitless) return;
  const auto& parameters = start_.action().action().params();
  old_version_ = parameters.empty() ? 0 : bit_of(parameters[0].value());

  // A packet meets one entry of the policy, so that alone can change in place.
  const Version& same = versions[old_version_];
  const bool keeps_model =
      before_ && same_action(start_, same.start) &&
      same_but_for_policy(halves_[old_version_], same.entries, policy_table_id(connection));
  new_version_ = keeps_model ? old_version_ : 1 - old_version_;
}

void Changeover::prepare() {
  const uint32_t idle = 1 - old_version_;
  if (!halves_[idle].empty()) std::this_thread::sleep_for(kDrainTime);
  make_half(idle, new_version_ == idle ? versions_[idle].entries : Entries());
}

void Changeover::commit() {
  const Version& version = versions_[new_version_];
  if (!release_.pipeline.hitless && before_ && before_->digest != release_.record.digest) {
    notice(
        fmt::format("{}: this program has room for one model, so for a moment packets meet a "
                    "mix of two",
                    connection_.name()));
  }
  make_half(new_version_, version.entries);
  if (!same_action(start_, version.start) || start_.metadata() != version.start.metadata()) {
    const pb::Update flip = update_of(pb::Update::MODIFY, version.start);
    connection_.write({&flip, 1});
    ++writes_;
  }
  if (!before_ || before_->labels != release_.record.labels) clear_counts(connection_);
  if (before_) notice_lost_policy(connection_.name(), *before_, release_.record);
}

void Changeover::clean_up() {
  // The old half goes only once the switch is seen to have left it.
  if (!same_action(read_start(connection_), versions_[new_version_].start)) {
    throw Error("{}: the switch did not keep the start entry that it was given",
                connection_.name());
  }
  if (halves_[1 - new_version_].empty()) return;
  std::this_thread::sleep_for(kDrainTime);
  make_half(1 - new_version_, {});
}

void Changeover::abandon() {
  try {
    halves_ = read_halves();
    make_half(1 - old_version_, {});
  } catch (const Error&) {
    notice(fmt::format("{} may hold unused entries until the next deploy", connection_.name()));
  }
}

std::array<Entries, 2> Changeover::read_halves() {
  std::array<Entries, 2> halves;
  for (Entries all = read_entries(connection_); !all.empty();) {
    auto item = all.extract(all.begin());
    const auto& matches = item.mapped().match();
    const bool versioned = release_.pipeline.hitless && !matches.empty();
    halves[versioned ? bit_of(matches[0].exact().value()) : 0].insert(std::move(item));
  }
  return halves;
}

void Changeover::make_half(uint32_t version, const Entries& wanted) {
  const size_t writes = write_difference(connection_, halves_[version], wanted);
  if (writes == 0) return;
  writes_ += writes;
  halves_ = read_halves();
  if (!std::ranges::equal(halves_[version], wanted, same_entry)) {
    throw Error("{}: the switch holds other entries than it was given", connection_.name());
  }
}

}  // namespace offramp
