// Rules under masks, and exact or ranged look-ups beside them.

#include <array>
#include <cstdint>
#include <vector>

struct Flow {
  uint32_t source, target;
  uint16_t port;
  uint8_t protocol;
};

struct Rule {
  Flow value, mask;
  int priority, action;
  uint64_t hits;
};

bool ternary_fits(const Rule& rule, const Flow& flow) {
  return (flow.source & rule.mask.source) == rule.value.source &&
         (flow.target & rule.mask.target) == rule.value.target &&
         (flow.port & rule.mask.port) == rule.value.port &&
         (flow.protocol & rule.mask.protocol) == rule.value.protocol;
}

int ternary_best(std::vector<Rule>& rules, const Flow& flow) {
  Rule* best = nullptr;
  for (Rule& rule : rules) {
    if (ternary_fits(rule, flow) && (!best || rule.priority > best->priority)) best = &rule;
  }
  if (!best) return 0;
  ++best->hits;
  return best->action;
}

struct Row {
  std::array<uint64_t, 3> bits, care;
  bool valid;
};

int ternary_rows(const std::vector<Row>& rows, const std::array<uint64_t, 3>& key) {
  for (size_t i = 0; i < rows.size(); ++i) {
    bool hit = rows[i].valid;
    for (size_t w = 0; hit && w < 3; ++w) hit = ((key[w] ^ rows[i].bits[w]) & rows[i].care[w]) == 0;
    if (hit) return i;
  }
  return -1;
}

uint32_t ternary_all(const uint32_t* values, const uint32_t* ignored, uint32_t key) {
  uint32_t hits = 0;
  for (int i = 0; i < 32; ++i)
    hits |= uint32_t((key | ignored[i]) == (values[i] | ignored[i])) << i;
  return hits;
}

struct Range {
  uint32_t net, mask;
  uint16_t low, high;
  bool permit;
  Range* next;
};

bool ternary_with_ranges(const Range* entry, const Flow& flow) {
  for (; entry; entry = entry->next) {
    if ((flow.source & entry->mask) != (entry->net & entry->mask)) continue;
    if (flow.port >= entry->low && flow.port <= entry->high) return entry->permit;
  }
  return false;
}

struct Prefix {
  uint32_t net;
  uint8_t length;
  int hop;
};

int lpm_in_vector(const std::vector<Prefix>& table, uint32_t address) {
  const Prefix* best = nullptr;
  for (const Prefix& entry : table) {
    const uint32_t mask = entry.length == 0 ? 0 : 0xffffffffU << (32 - entry.length);
    if ((address & mask) == entry.net && (!best || entry.length > best->length)) best = &entry;
  }
  return best ? best->hop : -1;
}

int find_flow(const std::vector<Rule>& rules, const Flow& flow) {
  for (const Rule& rule : rules) {
    if (rule.value.source == flow.source && rule.value.target == flow.target) return rule.action;
  }
  return 0;
}

void add_rule(std::vector<Rule>& rules, Rule rule) {
  rule.value.source &= rule.mask.source;
  rule.value.target &= rule.mask.target;
  rules.push_back(rule);
}

int count_with_flags(const uint32_t* flags, int count, uint32_t wanted) {
  int found = 0;
  for (int i = 0; i < count; ++i) found += (flags[i] & wanted) == wanted;
  return found;
}

struct Counters {
  uint64_t passed, dropped;
};

void police(std::vector<Rule>& rules, const uint8_t* packet, Counters& counters) {
  const Flow flow{*reinterpret_cast<const uint32_t*>(packet + 12),
                  *reinterpret_cast<const uint32_t*>(packet + 16),
                  uint16_t(packet[22] << 8 | packet[23]), packet[9]};
  ++(ternary_best(rules, flow) == 1 ? counters.passed : counters.dropped);
}

int first_free(uint64_t* map, int words) {
  for (int i = 0; i < 64 * words; ++i) {
    if (map[i / 64] >> i % 64 & 1) continue;
    map[i / 64] |= 1ULL << i % 64;
    return i;
  }
  return -1;
}
