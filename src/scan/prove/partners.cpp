#include "scan/prove/partners.h"

#include <algorithm>

#include "scan/prove/shapes.h"

namespace offramp::proof {

Partners partners_within(Program& program, size_t unit, std::span<const Finding* const> related) {
  constexpr size_t kMost = 48;
  const std::vector<const Function*> all = program.functions_in(unit);
  std::vector<size_t> distances(all.size(), all.size());
  for (const Finding* finding : related) {
    if (finding->symbol.unit != unit) continue;
    const ptrdiff_t home = std::ranges::find(all, program.find(finding->symbol)) - all.begin();
    for (ptrdiff_t i = 0; i < std::ssize(all); ++i) {
      distances[i] = std::min<size_t>(distances[i], std::abs(i - home));
    }
  }
  Partners partners = {.descriptors = program.descriptors_in(unit)};
  for (size_t distance = 0; distance < kMost; ++distance) {
    for (size_t i = 0; i < all.size() && partners.functions.size() < kMost; ++i) {
      if (distances[i] == distance) partners.functions.push_back(all[i]);
    }
  }
  return partners;
}

Partners partners_around(Program& program, const Project& project, size_t unit,
                         std::vector<const Finding*> related) {
  constexpr size_t kMostFiles = 5;
  const std::string& home = project.units()[unit].source.native();
  std::erase_if(related, [&](const Finding* finding) { return finding->symbol.unit == unit; });
  // In the same folder, a file with a core of its own comes before one with a like name.
  std::ranges::stable_sort(related, std::greater(), [&](const Finding* finding) {
    const std::string& path = project.units()[finding->symbol.unit].source.native();
    const bool is_core = finding->role == Role::kCore && finding->confidence >= kShownConfidence;
    return std::tuple(shared_depth(home, path), is_core, std::ranges::mismatch(home, path).in1);
  });
  Partners partners;
  std::set<size_t> units;
  for (const Finding* finding : related) {
    if (units.size() < kMostFiles) units.insert(finding->symbol.unit);
    if (!units.contains(finding->symbol.unit)) continue;
    if (const Function* function = program.find(finding->symbol))
      partners.functions.push_back(function);
  }
  for (const size_t near : units) {
    for (const uint64_t descriptor : program.descriptors_in(near))
      partners.descriptors.push_back(descriptor);
  }
  return partners;
}

void add_siblings(Partners& partners, Program& program, const Project& project, size_t unit) {
  constexpr size_t kMostFiles = 6;
  constexpr size_t kMostExports = 3;
  const std::span<const Unit> units = project.units();
  const Path& home = units[unit].source;
  std::vector<size_t> siblings;
  for (size_t i = 0; i < units.size(); ++i) {
    if (i != unit && units[i].exports.size() <= kMostExports &&
        units[i].source.parent_path() == home.parent_path())
      siblings.push_back(i);
  }
  std::ranges::stable_sort(siblings, std::greater(), [&](size_t i) {
    return std::ranges::mismatch(home.native(), units[i].source.native()).in1;
  });
  siblings.resize(std::min(siblings.size(), kMostFiles));
  for (const size_t sibling : siblings) {
    for (const std::string& name : units[sibling].exports) {
      const Function* function = program.find({sibling, name});
      if (function != nullptr && std::ranges::count(partners.functions, function) == 0)
        partners.functions.push_back(function);
    }
  }
}

uint64_t descriptor_of(Program& program, const Partners& partners, const Function& function) {
  const Bytes address = to_bytes(address_of(function.object), 8);
  for (const uint64_t descriptor : partners.descriptors) {
    if (!std::ranges::search(program.variable(object_of(descriptor)).image, address).empty())
      return descriptor;
  }
  return 0;
}

std::vector<Protocol> find_openers(Runner& runner, const Partners& partners,
                                   std::span<const uint64_t> descriptors) {
  constexpr size_t kMost = 6;
  Choices pointers = {{Use::kContext}};
  for (const uint64_t descriptor : descriptors) pointers.push_back({Use::kTable, descriptor});
  std::vector<Protocol> openers;
  std::vector<Bytes> seen;
  for (const Function* function : partners.functions) {
    if (function->parameters.size() > 3) continue;
    runner.allow(600'000, 500'000, 0);
    for (Step& step : steps_for(*function, pointers, constants({0, 1, 16, 128}))) {
      if (!step.makes_context() || step.count(Use::kTable) > 1 || step.count(Use::kConstant) > 1)
        continue;
      step.is_aside = true;
      const std::optional<Outcome> outcome = runner.run({{step}}, {});
      if (!outcome) continue;
      const Buffer& context = outcome->context;
      // What reads the context carries on from an earlier step.
      const bool opens = context.count(kRead) == 0 && context.before != context.after;
      if (!opens || std::ranges::count(seen, context.after) > 0) continue;
      seen.push_back(context.after);
      openers.push_back({{step}});
    }
  }
  // A descriptor names the function that goes with it.
  std::ranges::stable_partition(openers, [&](const Protocol& opener) {
    const uint64_t own = descriptor_of(runner.program(), partners, *opener.steps[0].function);
    return std::ranges::count(descriptors, own) > 0;
  });
  openers.resize(std::min(openers.size(), kMost));
  return openers;
}

}  // namespace offramp::proof
