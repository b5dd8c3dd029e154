#include "gateway.h"

int is_allowed(const struct rule* rules, size_t count, uint64_t key) {
  for (size_t i = 0; i < count; i++) {
    if ((key & rules[i].mask) == rules[i].value) return rules[i].allow;
  }
  return 0;
}

int next_hop(const struct route* root, uint32_t address) {
  int port = -1;
  for (const struct route* node = root; node; address <<= 1) {
    if (node->port >= 0) port = node->port;
    node = node->child[address >> 31];
  }
  return port;
}
