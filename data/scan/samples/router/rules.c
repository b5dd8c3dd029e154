// Ternary matches in several styles, their callers, and bit tests that only look like them.

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

struct entry {
  uint64_t value, mask;
  int priority, action;
};
struct flow {
  uint32_t source, destination;
  uint16_t source_port, destination_port;
  uint8_t protocol;
};
struct rule {
  struct flow value, mask;
  int action;
  uint64_t hits;
  struct rule* next;
};
struct wide_entry {
  uint32_t value[4], care[4];
};
struct prefix_rule {
  uint32_t source, destination;
  uint8_t source_length, destination_length;
  uint16_t lowest_port, highest_port;
};

int match_first(const struct entry* table, int count, uint64_t key) {
  for (int i = 0; i < count; i++) {
    if ((key & table[i].mask) == table[i].value) return table[i].action;
  }
  return -1;
}

const struct entry* match_by_priority(const struct entry* table, size_t count, uint64_t key) {
  const struct entry* best = NULL;
  for (const struct entry* entry = table; entry < table + count; entry++) {
    if ((key ^ entry->value) & entry->mask) continue;
    if (!best || entry->priority > best->priority) best = entry;
  }
  return best;
}

int match_wide(const struct wide_entry* table, int count, const uint32_t* key) {
  for (int i = 0; i < count; i++) {
    uint32_t differs = 0;
    for (int word = 0; word < 4; word++) {
      differs |= (key[word] ^ table[i].value[word]) & table[i].care[word];
    }
    if (!differs) return i;
  }
  return -1;
}

int match_bytes(const uint8_t* key, const uint8_t* value, const uint8_t* mask, size_t size) {
  for (size_t i = 0; i < size; i++) {
    if ((key[i] & mask[i]) != (value[i] & mask[i])) return 0;
  }
  return 1;
}

int match_in_rows(const uint8_t* rows, int count, size_t size, const uint8_t* key) {
  for (int i = 0; i < count; i++, rows += 2 * size) {
    if (match_bytes(key, rows, rows + size, size)) return i;
  }
  return -1;
}

static int match_rule(const struct rule* rule, const struct flow* flow) {
  return (flow->source & rule->mask.source) == rule->value.source &&
         (flow->destination & rule->mask.destination) == rule->value.destination &&
         (flow->source_port & rule->mask.source_port) == rule->value.source_port &&
         (flow->destination_port & rule->mask.destination_port) == rule->value.destination_port &&
         (flow->protocol & rule->mask.protocol) == rule->value.protocol;
}

int match_in_list(struct rule* list, const struct flow* flow) {
  for (; list; list = list->next) {
    if (!match_rule(list, flow)) continue;
    list->hits++;
    return list->action;
  }
  return 0;
}

int match_prefixes(const struct prefix_rule* rules, int count, const struct flow* flow) {
  for (int i = 0; i < count; i++) {
    const struct prefix_rule* rule = &rules[i];
    if ((flow->source ^ rule->source) & ~0u << (32 - rule->source_length)) continue;
    if ((flow->destination ^ rule->destination) & ~0u << (32 - rule->destination_length)) continue;
    if (flow->destination_port < rule->lowest_port) continue;
    if (flow->destination_port <= rule->highest_port) return i;
  }
  return -1;
}

int parse_flow(const uint8_t* frame, size_t size, struct flow* flow);
void send_frame(const uint8_t* frame, size_t size);

void filter_frame(struct rule* rules, const uint8_t* frame, size_t size) {
  struct flow flow;
  if (parse_flow(frame, size, &flow) == 0 && match_in_list(rules, &flow) == 1)
    send_frame(frame, size);
}

size_t count_denied(const struct entry* table, int count, const uint64_t* keys, size_t size) {
  size_t denied = 0;
  for (size_t i = 0; i < size; i++) denied += match_first(table, count, keys[i]) == 2;
  return denied;
}

struct flag_name {
  unsigned bits;
  const char* name;
};

void print_flags(const struct flag_name* names, unsigned flags) {
  for (; names->name; names++) {
    if ((flags & names->bits) == names->bits) printf("%s ", names->name);
  }
}

int find_flow(const struct flow* flows, int count, const struct flow* flow) {
  for (int i = 0; i < count; i++) {
    if (flows[i].source == flow->source && flows[i].destination == flow->destination) return i;
  }
  return -1;
}

void blend(uint32_t* out, const uint32_t* one, const uint32_t* other, const uint32_t* mask, int n) {
  for (int i = 0; i < n; i++) out[i] = one[i] ^ ((one[i] ^ other[i]) & mask[i]);
}
