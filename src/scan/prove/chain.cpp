#include "scan/prove/chain.h"

namespace offramp::proof {
namespace {

std::vector<Field> fields_of_link(Program& program, const Step& step) {
  constexpr size_t kMostFields = 24;
  std::vector<Field> fields = program.fields_read(*step.function, *step.find(Use::kChain));
  std::erase_if(fields, [](const Field& field) {
    return field.size < 2 || field.size > 8 || field.offset > kLinkSize - field.size;
  });
  if (fields.size() > kMostFields) fields.clear();
  return fields;
}

// Whether data that is cut at multiples of `unit` bytes gives the answer of the whole.
bool may_be_cut(Runner& runner, const Protocol& protocol, Inputs inputs, size_t unit) {
  constexpr uint64_t kTrials = 12;
  for (uint64_t salt = 0; salt < kTrials; ++salt) {
    inputs.cuts.clear();
    const std::optional<Bytes> whole = runner.answer(protocol, inputs);
    size_t at = 0;
    for (const uint8_t size : random_bytes(1 + salt % 3, salt)) {
      at += (1 + size % 8) * unit;
      if (at < inputs.data.size()) inputs.cuts.push_back(at);
    }
    if (!whole || runner.answer(protocol, inputs) != whole) return false;
  }
  return true;
}

}  // namespace

std::vector<Protocol> with_each_link(Program& program, const Step& step) {
  if (!step.find(Use::kChain)) return {{{step}}};
  const std::vector<Field> fields = fields_of_link(program, step);
  std::vector<Protocol> protocols;
  for (const bool has_total : {false, true}) {
    for (const Field& address : fields) {
      for (const Field& bound : fields) {
        if (!address.is_pointer || bound == address) continue;
        Link link = {address, bound};
        for (const Field& other : fields) {
          if (has_total && !other.is_pointer && other != bound) link.totals.push_back(other);
        }
        if (has_total == link.totals.empty()) continue;
        protocols.push_back({.steps = {step}, .link = std::move(link)});
      }
    }
  }
  return protocols;
}

std::string describe_pieces(Runner& runner, Protocol protocol, const Inputs& inputs) {
  const std::vector<Field> fields = fields_of_link(runner.program(), protocol.main_step());
  Link& link = protocol.link;
  std::vector<Link> links = {link};
  links[0].stride = (fields.back().offset + fields.back().size + 7) / 8 * 8;
  for (const Field& field : fields) {
    if (!field.is_pointer || field == link.address || field == link.bound) continue;
    links.push_back(link);
    links.back().next = field;
  }
  runner.allow(1'000'000, 100'000, 1000);
  for (const size_t unit : {1, 2, 4}) {
    for (const Link& candidate : links) {
      link = candidate;
      if (!may_be_cut(runner, protocol, inputs, unit)) continue;
      if (unit == 1) return ", in one buffer or several";
      return ", in one buffer or cut at multiples of " + std::to_string(unit) + " bytes";
    }
  }
  return ", in one buffer";
}

}  // namespace offramp::proof
