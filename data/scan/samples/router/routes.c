// Route look-ups in several styles, their callers, and searches that only look like them.

#include <arpa/inet.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct route {
  uint32_t prefix, mask;
  uint8_t length;
  int port;
  struct route* next;
};
struct node {
  struct node* child[2];
  int port;
};
struct wide_node {
  struct wide_node* child[256];
  struct route* route;
};
struct flat_node {
  int left, right, port;
};
struct route6 {
  uint8_t prefix[16];
  int length, port;
};
struct packet {
  uint8_t ttl;
  uint32_t source, destination;
  int port, dropped;
};

int route_by_length(const struct route* table, size_t count, uint32_t address) {
  int best = -1, port = -1;
  for (size_t i = 0; i < count; i++) {
    uint32_t mask = table[i].length ? 0xffffffffu << (32 - table[i].length) : 0;
    if ((address & mask) == (table[i].prefix & mask) && table[i].length > best) {
      best = table[i].length;
      port = table[i].port;
    }
  }
  return port;
}

const struct route* route_by_mask(const struct route* list, uint32_t address) {
  const struct route* best = NULL;
  for (; list; list = list->next) {
    if ((address & list->mask) != list->prefix) continue;
    if (!best || ntohl(list->mask) > ntohl(best->mask)) best = list;
  }
  return best;
}

int route_by_stored_mask(const struct route* table, int count, uint32_t address) {
  int best = -1;
  for (int i = 0; i < count; i++) {
    if ((address & table[i].mask) != table[i].prefix) continue;
    if (best < 0 || table[i].length > table[best].length) best = i;
  }
  return best;
}

int route_in_sorted(const struct route* table, int count, uint32_t address) {
  for (int i = 0; i < count; i++) {
    if (table[i].length == 0 || (address ^ table[i].prefix) >> (32 - table[i].length) == 0) {
      return table[i].port;
    }
  }
  return -1;
}

int route_in_trie(const struct node* node, uint32_t address) {
  int port = -1;
  for (int bit = 31; node; bit--) {
    if (node->port >= 0) port = node->port;
    if (bit < 0) break;
    node = node->child[(address >> bit) & 1];
  }
  return port;
}

int route_in_flat_trie(const struct flat_node* nodes, uint32_t address) {
  int port = 0;
  for (int at = 0; at >= 0; address <<= 1) {
    if (nodes[at].port) port = nodes[at].port;
    at = address & 0x80000000u ? nodes[at].right : nodes[at].left;
  }
  return port;
}

int route6_in_trie(const struct node* node, const uint8_t* address, int* port) {
  const struct node* found = NULL;
  for (int i = 0; node && i < 128; i++) {
    if (node->port >= 0) found = node;
    node = address[i / 8] & (0x80 >> (i % 8)) ? node->child[1] : node->child[0];
  }
  if (found) *port = found->port;
  return found != NULL;
}

struct route* route_in_wide_trie(const struct wide_node* node, uint32_t address) {
  struct route* best = NULL;
  for (int shift = 24; node && shift >= 0; shift -= 8) {
    if (node->route) best = node->route;
    node = node->child[(address >> shift) & 0xff];
  }
  return best;
}

uint16_t route_in_two_levels(const uint16_t* first, const uint16_t* second, uint32_t address) {
  uint16_t entry = first[address >> 8];
  if (entry & 0x8000) entry = second[(entry & 0x7fff) * 256 + (address & 0xff)];
  return entry;
}

struct route* exact_route(uint32_t prefix, int length);

struct route* route_by_each_length(uint32_t address) {
  for (int length = 32; length > 0; length--) {
    struct route* route = exact_route(address & (~0u << (32 - length)), length);
    if (route) return route;
  }
  return NULL;
}

static int shares_prefix(const uint8_t* one, const uint8_t* other, int bits) {
  if (memcmp(one, other, bits / 8) != 0) return 0;
  uint8_t mask = 0xff << (8 - bits % 8);
  return bits % 8 == 0 || ((one[bits / 8] ^ other[bits / 8]) & mask) == 0;
}

const struct route6* route6_in_list(const struct route6* table, int count, const uint8_t* address) {
  const struct route6* best = NULL;
  for (int i = 0; i < count; i++) {
    if (!shares_prefix(table[i].prefix, address, table[i].length)) continue;
    if (!best || table[i].length > best->length) best = &table[i];
  }
  return best;
}

static struct node* root;

int route_in_main_table(uint32_t address) { return route_in_trie(root, ntohl(address)); }

void transmit(struct packet* packet);

int forward(struct packet* packet) {
  if (packet->ttl <= 1) return packet->dropped = 1;
  packet->port = route_in_trie(root, packet->destination);
  if (packet->port < 0) return packet->dropped = 1;
  packet->ttl--;
  transmit(packet);
  return 0;
}

void show_route(const struct route* list, uint32_t address) {
  const struct route* route = route_by_mask(list, address);
  printf("%08x via %d\n", address, route ? route->port : -1);
}

int is_spoofed(const struct route* table, size_t count, const struct packet* packet) {
  return route_by_length(table, count, packet->source) != packet->port;
}

struct tree {
  struct tree *left, *right;
  uint32_t key;
};

struct tree* tree_floor(struct tree* tree, uint32_t key) {
  struct tree* best = NULL;
  while (tree) {
    if (tree->key <= key) best = tree;
    tree = tree->key <= key ? tree->right : tree->left;
  }
  return best;
}

const struct route* longest_route(const struct route* list) {
  const struct route* best = list;
  for (; list; list = list->next) {
    if (list->length > best->length) best = list;
  }
  return best;
}

int binary_search(const uint32_t* keys, int count, uint32_t key) {
  for (int low = 0, high = count - 1; low <= high;) {
    int middle = (low + high) / 2;
    if (keys[middle] == key) return middle;
    if (keys[middle] < key) {
      low = middle + 1;
    } else {
      high = middle - 1;
    }
  }
  return -1;
}

int first_free_bit(const uint64_t* bitmap, int bits) {
  for (int i = 0; i < bits; i++) {
    if (!(bitmap[i / 64] >> (i % 64) & 1)) return i;
  }
  return -1;
}

uint32_t mask_of_length(int length) { return length ? htonl(~0u << (32 - length)) : 0; }

struct letter_node {
  struct letter_node* next[26];
  int is_word;
};

int is_in_dictionary(const struct letter_node* node, const char* word) {
  for (; node && *word; word++) node = node->next[*word - 'a'];
  return node && node->is_word;
}
