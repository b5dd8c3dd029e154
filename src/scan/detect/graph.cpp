#include "scan/detect/graph.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <span>
#include <unordered_map>

#include "scan/detect/big_numbers.h"
#include "scan/detect/checksum_fillers.h"
#include "scan/detect/hmac_steps.h"
#include "scan/detect/look_ups.h"
#include "scan/evidence/components.h"

namespace offramp {
namespace {

// What each unit means by a name: its own definition, or else another unit's.
template <typename Value>
class Scopes {
 public:
  explicit Scopes(const Project& project) : project_(project), scopes_(project.units().size()) {}

  void define(size_t unit, std::string_view name, Value value) {
    scopes_[unit][name] = std::move(value);
  }

  Value* find(size_t unit, const std::string& name) {
    if (Value* own = find_in(unit, name)) return own;
    const std::optional<Symbol> symbol = project_.resolve(unit, name);
    return symbol ? find_in(symbol->unit, name) : nullptr;
  }

 private:
  Value* find_in(size_t unit, std::string_view name) {
    const auto found = scopes_[unit].find(name);
    return found == scopes_[unit].end() ? nullptr : &found->second;
  }

  const Project& project_;
  std::vector<std::unordered_map<std::string_view, Value>> scopes_;
};

struct Table {
  size_t unit = 0;
  const TableFacts* facts = nullptr;
  std::vector<FunctionId> writers;
};

uint64_t fingerprint_of(const Unit& unit) { return std::hash<std::string>()(unit.digest); }

void add_once(auto& list, const auto& item) {
  if (std::ranges::find(list, item) == list.end()) list.push_back(item);
}

void link_calls(std::span<FunctionNode> nodes, Scopes<FunctionId>& functions) {
  for (FunctionId id = 0; id < nodes.size(); ++id) {
    FunctionNode& node = nodes[id];
    std::set<std::string_view> foreign;
    std::set<FunctionId> callees;
    for (const Call& call : node.facts->calls) {
      if (call.has(Call::kPlumbing)) continue;
      if (const FunctionId* callee = functions.find(node.unit, call.callee)) {
        node.sites.push_back({&call, *callee});
        callees.insert(*callee);
      } else {
        foreign.insert(call.callee);
      }
    }
    node.foreign_calls = foreign.size();
    node.callees.assign(callees.begin(), callees.end());
    for (const FunctionId callee : callees) nodes[callee].callers.push_back(id);
  }
}

// A table that is empty in the source is known by the code that fills it.
void inherit_from_writer(FunctionNode& reader, const FunctionNode& writer,
                         std::span<const FunctionNode> nodes) {
  Clues clues = writer.facts->clues;
  for (const FunctionId helper : writer.callees) {
    std::ranges::copy(nodes[helper].facts->clues, std::back_inserter(clues));
  }
  for (const Clue& clue : clues) {
    if (clue.algorithm != "aes" && clue.algorithm != "crc" && clue.algorithm != "md5") continue;
    add_once(reader.clues, Clue{clue.algorithm, std::min(clue.weight, kHint),
                                "reads a table filled at start-up by code that " + clue.why});
  }
}

void link_tables(std::span<FunctionNode> nodes, Scopes<Table>& tables, const Project& project) {
  for (FunctionId id = 0; id < nodes.size(); ++id) {
    for (const std::string& name : nodes[id].facts->tables_written) {
      if (Table* table = tables.find(nodes[id].unit, name)) table->writers.push_back(id);
    }
  }
  // What many functions write is the program's state, and no table.
  constexpr size_t kMostWriters = 3;
  for (FunctionId id = 0; id < nodes.size(); ++id) {
    FunctionNode& node = nodes[id];
    for (const std::string& name : node.facts->tables_read) {
      const Table* table = tables.find(node.unit, name);
      if (table == nullptr) continue;
      node.fingerprint = 31 * node.fingerprint + fingerprint_of(project.units()[table->unit]);
      for (const Clue& clue : table->facts->clues) add_once(node.clues, clue);
      for (const FunctionId writer : table->writers) {
        if (writer == id || table->writers.size() > kMostWriters) continue;
        add_once(node.initialisers, writer);
        node.fingerprint += fingerprint_of(project.units()[nodes[writer].unit]);
        inherit_from_writer(node, nodes[writer], nodes);
      }
    }
  }
}

void spread_fingerprints(std::span<FunctionNode> nodes, Scopes<FunctionId>& functions) {
  Edges needs(nodes.size());
  for (FunctionId id = 0; id < nodes.size(); ++id) {
    for (const std::string& name : nodes[id].facts->needs) {
      if (const FunctionId* other = functions.find(nodes[id].unit, name))
        needs[id].push_back(*other);
    }
  }
  for (const std::vector<FunctionId>& group : strong_components(needs)) {
    uint64_t fingerprint = 0;
    for (const FunctionId id : group) {
      fingerprint += nodes[id].fingerprint;
      for (const FunctionId other : needs[id]) fingerprint += 33 * nodes[other].fingerprint;
    }
    for (const FunctionId id : group) nodes[id].fingerprint = fingerprint;
  }
}

// Two hints make a case, also where one lies in a helper.
void borrow_hints(std::span<FunctionNode> nodes) {
  for (FunctionNode& node : nodes) {
    const Clues& own = node.facts->clues;
    for (const FunctionId callee : node.callees) {
      for (const Clue& clue : nodes[callee].facts->clues) {
        const float weight = weight_of(own, clue.algorithm);
        if (weight == 0 || weight >= kEnough || clue.weight != kHint ||
            std::ranges::count(own, clue) > 0)
          continue;
        add_once(node.clues, Clue{clue.algorithm, kHint, "calls code that " + clue.why});
      }
    }
  }
}

// Rounds that serve both directions are handed their tables.
void hand_over_tables(std::span<FunctionNode> nodes, Scopes<Table>& tables) {
  for (const FunctionNode& caller : nodes) {
    for (const auto& [call, callee] : caller.sites) {
      if (nodes[callee].measure(kIndexedLoads) == 0 || nodes[callee].measure(kShifts) == 0)
        continue;
      for (const std::string& name : call->tables) {
        const Table* table = tables.find(caller.unit, name);
        for (const Clue& clue : table ? table->facts->clues : Clues()) {
          if (clue.weight < kEnough) continue;
          add_once(nodes[callee].clues, Clue{clue.algorithm, std::min(clue.weight, kHint),
                                             clue.why + ", from its caller"});
        }
      }
    }
  }
}

void hear_from_callees(FunctionNode& node, std::span<const FunctionNode> nodes) {
  for (size_t i = 0; i < kMeasureCount; ++i) node.nearness[i] = node.facts->measures[i] > 0 ? 1 : 0;
  node.compared_below = node.facts->compared;
  for (const FunctionId id : node.callees) {
    const FunctionNode& callee = nodes[id];
    for (size_t i = 0; i < kMeasureCount; ++i)
      node.nearness[i] = std::max(node.nearness[i], callee.nearness[i] / 2);
    if (callee.facts->file == node.facts->file) node.compared_below |= callee.compared_below;
  }
}

void pool_files(std::span<FunctionNode> nodes) {
  std::map<std::string_view, std::pair<Characters, std::bitset<kMeasureCount>>> of_file;
  for (const FunctionNode& node : nodes) {
    auto& [compared, measured] = of_file[node.facts->file];
    compared |= node.facts->compared;
    for (size_t i = 0; i < kMeasureCount; ++i)
      measured[i] = measured[i] || node.facts->measures[i] > 0;
  }
  for (FunctionNode& node : nodes)
    std::tie(node.compared_in_file, node.in_file) = of_file[node.facts->file];
}

}  // namespace

CallGraph::CallGraph(const Project& project) : units_(gather_facts(project)) {
  Scopes<FunctionId> functions(project);
  Scopes<Table> tables(project);
  for (size_t unit = 0; unit < units_.size(); ++unit) {
    for (const FunctionFacts& facts : units_[unit].functions) {
      functions.define(unit, facts.symbol, nodes_.size());
      nodes_.push_back({.unit = unit,
                        .facts = &facts,
                        .clues = facts.clues,
                        .fingerprint = fingerprint_of(project.units()[unit])});
    }
    for (const auto& [alias, name] : units_[unit].aliases) {
      if (const FunctionId* id = functions.find(unit, name)) functions.define(unit, alias, *id);
    }
    for (const TableFacts& facts : units_[unit].tables)
      tables.define(unit, facts.symbol, {unit, &facts});
  }
  link_calls(nodes_, functions);
  link_tables(nodes_, tables, project);
  spread_fingerprints(nodes_, functions);
  hand_over_tables(nodes_, tables);
  borrow_hints(nodes_);
  pool_files(nodes_);

  Edges edges;
  for (const FunctionNode& node : nodes_) edges.push_back(node.callees);
  groups_ = strong_components(edges);
  for (const std::vector<FunctionId>& group : groups_) summarise(group);
  for (FunctionId id = 0; const Scrutiny& found : scrutinise(*this)) nodes_[id++].scrutiny = found;
  for (const auto find_shapes :
       {find_big_number_shapes, find_look_up_shapes, find_hmac_steps, find_checksum_fillers}) {
    for (const auto& [id, clue] : find_shapes(*this)) add_once(nodes_[id].clues, clue);
  }
}

std::vector<std::pair<FunctionId, int>> CallGraph::nearest_below(FunctionId id, int depth) const {
  constexpr size_t kMost = 32;
  std::vector<std::pair<FunctionId, int>> found = {{id, 0}};
  for (size_t i = 0; i < found.size() && found[i].second < depth; ++i) {
    for (const FunctionId callee : nodes_[found[i].first].callees) {
      if (found.size() < kMost && std::ranges::count(found | std::views::keys, callee) == 0)
        found.emplace_back(callee, found[i].second + 1);
    }
  }
  return found;
}

void CallGraph::summarise(const std::vector<FunctionId>& group) {
  constexpr double kBeyondCounting = 1e9;
  double reach = 0;
  for (const FunctionId id : group) {
    reach += nodes_[id].measure(kInstructions);
    for (const FunctionId callee : nodes_[id].callees) reach += nodes_[callee].reach;
  }
  // Functions that call each other need a second pass to hear of each other.
  for (size_t pass = 0; pass < std::min<size_t>(group.size(), 2); ++pass) {
    for (const FunctionId id : group) hear_from_callees(nodes_[id], nodes_);
  }
  for (const FunctionId id : group) {
    FunctionNode& node = nodes_[id];
    node.reach = std::min(reach, kBeyondCounting);
    node.cycle_size = group.size();
    node.is_recursive = group.size() > 1 || std::ranges::binary_search(node.callees, id);
  }
}

}  // namespace offramp
