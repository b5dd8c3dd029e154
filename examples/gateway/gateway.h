// A small VPN gateway for `offramp scan` to look at. It filters and routes a packet, encrypts and
// authenticates it, and frames it for a serial link. It is an example, not a secure product.

#pragma once

#include <stddef.h>
#include <stdint.h>

struct rule {
  uint64_t value, mask;
  int allow;
};

struct route {
  struct route* child[2];
  int port;  // Negative where no prefix ends here.
};

struct tunnel {
  uint8_t round_keys[176];
  uint8_t secret[64];
  uint32_t sequence;
  const struct rule* rules;
  size_t rule_count;
  const struct route* routes;
};

enum { MOST_PAYLOAD = 1500, OVERHEAD = 4 + 16 + 16 + 32 + 4 };

// lookup.c
int is_allowed(const struct rule* rules, size_t count, uint64_t key);
int next_hop(const struct route* root, uint32_t address);

// wire.c
uint16_t header_sum(const uint8_t* data, size_t size);
uint32_t frame_check(const uint8_t* data, size_t size);
uint16_t console_check(const uint8_t* data, size_t size);

// cipher.c
void expand_key(const uint8_t* key, uint8_t* round_keys);
void encrypt_chained(const uint8_t* round_keys, const uint8_t* vector, uint8_t* data, size_t size);

// digest.c
void digest(const uint8_t* data, size_t size, uint8_t* out);
void authenticate(const uint8_t* key, size_t key_size, const uint8_t* data, size_t size,
                  uint8_t* tag);

// gateway.c: returns the frame's size, or 0 if the packet is dropped.
size_t encapsulate(struct tunnel* tunnel, uint8_t* packet, size_t size, const uint8_t* vector,
                   uint8_t* frame, int* port);
