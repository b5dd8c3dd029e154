// AES in GCM and CCM, which also give or check a tag.
//
// These take too many arguments to try each in each role. So nearly every number is 16, which will
// do for a key, a header, data and a tag alike, and the answers tell which pointer was which.

#include <fmt/core.h>

#include <algorithm>

#include "scan/prove/cipher_shapes.h"

namespace offramp::proof {
namespace {

constexpr size_t kSize = 16;
constexpr size_t kIvSize = 12;

// One number may be the IV's size, and one a flag or a key's bits.
std::vector<Step> sealing_steps(const Function& function, bool has_context) {
  Step plain = {&function};
  for (const Type type : function.parameters) {
    if (type.kind == Type::kOther) return {};
    plain.arguments.push_back(type.is_pointer() ? Argument{Use::kScratch}
                                                : Argument{Use::kConstant, kSize});
  }
  if (plain.count(Use::kScratch) < 4) return {};
  if (has_context) plain.arguments[*plain.find(Use::kScratch)] = {Use::kContext};
  std::vector<Step> steps = {plain};
  for (const std::vector<uint64_t>& values : {std::vector<uint64_t>{kIvSize}, {1, 0, 128}}) {
    for (const Step& step : std::vector(steps)) {
      for (size_t i = 0; i < step.arguments.size(); ++i) {
        if (step.arguments[i] != Argument{Use::kConstant, kSize}) continue;
        for (const uint64_t value : values) steps.emplace_back(step).arguments[i].value = value;
      }
    }
  }
  return steps;
}

// A guess at which pointer was which. The spots are those of a probe, and only give positions.
struct Sealing {
  std::string_view mode;
  Spot key, iv, data, output, tag;
  std::optional<Spot> header;
  size_t tag_offset = 0;  // It may follow the output.
  bool decrypts = false;
};

class Trial {
 public:
  Trial(const Sealing& roles, const Outcome& outcome) : roles_(roles), outcome_(outcome) {}

  Sealed expected(size_t size) const {
    const Bytes header = roles_.header ? input(*roles_.header) : Bytes();
    const Bytes plain = roles_.decrypts ? written(roles_.output, 0, size) : at(roles_.data).before;
    return seal(roles_.mode, input(roles_.key), input(roles_.iv), header, slice(plain, 0, size),
                kSize);
  }

  bool has_right_text(size_t size) const {
    return expected(size).text == (roles_.decrypts ? slice(at(roles_.data).before, 0, size)
                                                   : written(roles_.output, 0, size));
  }

  bool has_right_tag(size_t size) const {
    return expected(size).tag == written(roles_.tag, roles_.tag_offset != 0 ? size : 0, kSize);
  }

 private:
  const Buffer& at(const Spot& spot) const { return outcome_.arguments[spot.step][spot.position]; }
  Bytes input(const Spot& spot) const {
    return slice(at(spot).before, 0, spot.buffer->extent(kRead));
  }
  Bytes written(const Spot& spot, size_t offset, size_t size) const {
    return slice(at(spot).after, offset, size);
  }

  const Sealing& roles_;
  const Outcome& outcome_;
};

std::optional<Sealing> find_tag(Sealing roles, const std::vector<Spot>& spots,
                                const Outcome& outcome) {
  std::vector<std::optional<Spot>> headers(1);
  std::ranges::copy_if(spots, std::back_inserter(headers),
                       [](const Spot& spot) { return spot.was_read(kSize); });
  for (const Spot& tag : spots) {
    roles.tag = tag;
    roles.tag_offset = tag == roles.output ? kSize : 0;
    if (tag.buffer->extent(kWritten) != roles.tag_offset + kSize) continue;
    for (const std::optional<Spot>& header : headers) {
      roles.header = header;
      for (const bool decrypts : {false, true}) {
        roles.decrypts = decrypts;
        if (Trial(roles, outcome).has_right_tag(kSize)) return roles;
      }
    }
  }
  return std::nullopt;
}

std::optional<Sealing> find_roles(const Protocol& protocol, const Outcome& outcome) {
  const std::vector<Spot> spots = scratch_spots(protocol, outcome);
  const auto read = [&](std::initializer_list<size_t> sizes) {
    std::vector<Spot> found;
    std::ranges::copy_if(spots, std::back_inserter(found), [&](const Spot& spot) {
      return std::ranges::any_of(sizes, [&](size_t size) { return spot.was_read(size); });
    });
    return found;
  };
  const std::vector<Spot> keys = read({16, 24, 32});
  for (const std::string_view mode : {"GCM", "CCM"}) {
    for (const Spot& iv : read({kIvSize, mode == "GCM" ? kSize : 13})) {
      for (const Spot& data : read({kSize})) {
        for (const Spot& output : spots) {
          if (keys.empty() || output.buffer->extent(kWritten) < kSize) continue;
          const Sealing roles = {mode, keys[0], iv, data, output, output};
          if (Trial(roles, outcome).has_right_text(kSize)) return find_tag(roles, spots, outcome);
        }
      }
    }
  }
  return std::nullopt;
}

// One of the numbers must be the data's length.
std::optional<Verdict> check_sealing(Runner& runner, const Protocol& probe, const Sealing& roles) {
  for (size_t length = 0; length < probe.main_step().arguments.size(); ++length) {
    Protocol protocol = probe;
    Argument& argument = protocol.steps[protocol.main].arguments[length];
    if (argument != Argument{Use::kConstant, kSize}) continue;
    argument = {Use::kLength, 8};
    Inputs inputs;
    runner.machine().forget_entries();
    const size_t count = count_agreements(runner, [&](uint64_t salt) {
      inputs = {.data = Bytes(1 + (36 + 13 * salt) % 50), .salt = salt};
      const std::optional<Outcome> outcome = runner.run(protocol, inputs);
      return outcome && Trial(roles, *outcome).has_right_text(inputs.data.size()) &&
             Trial(roles, *outcome).has_right_tag(inputs.data.size());
    });
    if (count < kFewestInputs) continue;
    Protocol named = protocol;
    roles.key.in(named) = {Use::kKey};
    roles.iv.in(named) = {Use::kIv};
    roles.output.in(named) = {Use::kOutput};
    roles.data.in(named) = {Use::kData};
    return Verdict{
        .algorithm = "aes",
        .tested = true,
        .parameters = {{"name", "AES"},
                       {"key_bits", static_cast<int64_t>(8 * roles.key.buffer->extent(kRead))},
                       {"direction", roles.decrypts ? "decrypt" : "encrypt"},
                       {"mode", std::string(roles.mode)}},
        .evidence = fmt::format("{} gave the answers and tags of AES-{} on {} inputs",
                                describe(named), roles.mode, count),
        .protocol = protocol,
        .inputs = inputs,
        .has_other_arithmetic = roles.mode == "GCM",
        .irreplaceable = "no back end gives tags"};
  }
  return std::nullopt;
}

}  // namespace

std::optional<Verdict> test_sealing(const Subject& subject, Partners& partners) {
  constexpr size_t kMostSetups = 4;
  Runner& runner = subject.runner;
  if (subject.function.parameters.size() < 6) return std::nullopt;
  // The setter that does most has made the tag's key too. The function may also need none.
  std::vector<Protocol> setups = plain_setups(subject, partners);
  const auto setter_of = [](const Protocol& setup) { return setup.steps[0].function; };
  setups.erase(std::ranges::unique(setups, {}, setter_of).begin(), setups.end());
  std::ranges::stable_sort(setups, std::greater(), [&](const Protocol& setup) {
    return runner.program().reach(*setter_of(setup)).functions.size();
  });
  setups.insert(setups.begin(), Protocol());
  setups.resize(std::min(setups.size(), kMostSetups));
  for (const Protocol& setup : setups) {
    runner.allow(2'000'000, 600'000, 0);
    for (const Step& step : sealing_steps(subject.function, !setup.steps.empty())) {
      const Protocol protocol = setup.then(step);
      const std::optional<Outcome> outcome = runner.run(protocol, {});
      const std::optional<Sealing> roles = outcome ? find_roles(protocol, *outcome) : std::nullopt;
      if (auto verdict = roles ? check_sealing(runner, protocol, *roles) : std::nullopt)
        return verdict;
    }
  }
  return std::nullopt;
}

}  // namespace offramp::proof
