// Tries: those that find the longest prefix, their upkeep, and trees that only look alike.

#include <stdint.h>
#include <stdlib.h>

struct node {
  struct node* child[2];
  uint32_t key;
  int length, hop;
};

int lpm_compressed(const struct node* n, uint32_t address) {
  int hop = -1;
  while (n && (n->length == 0 || (address ^ n->key) >> (32 - n->length) == 0)) {
    if (n->hop >= 0) hop = n->hop;
    if (n->length == 32) break;
    n = n->child[address >> (31 - n->length) & 1];
  }
  return hop;
}

static int lpm_below(const struct node* n, uint32_t address, int depth) {
  if (!n) return -1;
  int deeper =
      depth < 32 ? lpm_below(n->child[address >> (31 - depth) & 1], address, depth + 1) : -1;
  return deeper >= 0 ? deeper : n->hop;
}

int lpm_recursive(const struct node* root, uint32_t address) { return lpm_below(root, address, 0); }

void trie_insert(struct node** at, uint32_t prefix, int length, int hop) {
  for (int depth = 0;; depth++) {
    if (!*at) {
      *at = calloc(1, sizeof **at);
      (*at)->hop = -1;
    }
    if (depth == length) break;
    at = &(*at)->child[prefix >> (31 - depth) & 1];
  }
  (*at)->hop = hop;
}

void trie_free(struct node* n) {
  if (!n) return;
  trie_free(n->child[0]);
  trie_free(n->child[1]);
  free(n);
}

const struct node* tree_find(const struct node* n, uint32_t key) {
  while (n && n->key != key) n = n->child[key > n->key];
  return n;
}

int tree_floor(const struct node* n, uint32_t key) {
  int best = -1;
  while (n) {
    if (n->key <= key) best = n->hop;
    n = n->child[n->key <= key];
  }
  return best;
}

struct stride {
  struct stride* next[16];
  short hop[16];
};

int lpm_by_nibbles(const struct stride* s, uint32_t address) {
  int hop = 0;
  for (int shift = 28; s && shift >= 0; shift -= 4) {
    unsigned nibble = address >> shift & 15;
    if (s->hop[nibble]) hop = s->hop[nibble];
    s = s->next[nibble];
  }
  return hop;
}

struct bitmap_node {
  uint64_t children, leaves;
  uint32_t first_child, first_leaf;
};

int lpm_by_bitmaps(const struct bitmap_node* nodes, const uint16_t* hops, uint64_t address) {
  const struct bitmap_node* n = nodes;
  for (;; address <<= 6) {
    uint64_t bit = 1ull << (address >> 58), below = 2 * bit - 1;
    if (!(n->children & bit)) return hops[n->first_leaf + __builtin_popcountll(n->leaves & below)];
    n = &nodes[n->first_child + __builtin_popcountll(n->children & below)];
  }
}

struct slot {
  uint32_t prefix;
  int used, hop;
};

int lpm_by_tables(const struct slot tables[33][1024], uint32_t address) {
  for (int length = 32; length >= 0; length--) {
    uint32_t prefix = length ? address & ~0u << (32 - length) : 0;
    for (unsigned i = prefix % 1021; tables[length][i].used; i = (i + 1) % 1024) {
      if (tables[length][i].prefix == prefix) return tables[length][i].hop;
    }
  }
  return -1;
}

uint32_t lpm_by_three_levels(const uint32_t* top, const uint32_t* chunks, uint32_t address) {
  uint32_t entry = top[address >> 16];
  if (entry & 1) entry = chunks[(entry >> 1) * 256 + (address >> 8 & 255)];
  if (entry & 1) entry = chunks[(entry >> 1) * 256 + (address & 255)];
  return entry >> 1;
}

uint64_t translate_page(uint64_t* const* directory, uint32_t address) {
  const uint64_t* table = directory[address >> 22];
  if (!table || !(table[address >> 12 & 1023] & 1)) return 0;
  return (table[address >> 12 & 1023] & ~4095ull) | (address & 4095);
}

// A crit-bit tree branches on bits too, but finds only the key itself.
const struct node* find_by_critical_bits(const struct node* n, uint32_t key) {
  while (n && n->key != key) n = n->child[key >> n->length & 1];
  return n;
}

int lpm_pushed_to_leaves(const struct node* n, uint32_t address) {
  for (; n->child[0]; address <<= 1) n = n->child[address >> 31];
  return n->hop;
}
