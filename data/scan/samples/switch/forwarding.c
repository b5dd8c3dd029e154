// Route look-ups, and the code around them that is none.

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct route {
  uint8_t prefix[16];
  int length, port;
  struct route* next;
};

static int covers(const struct route* r, const uint8_t* address) {
  int bytes = r->length / 8, bits = r->length % 8;
  if (memcmp(r->prefix, address, bytes) != 0) return 0;
  return bits == 0 || ((r->prefix[bytes] ^ address[bytes]) >> (8 - bits)) == 0;
}

const struct route* lpm_by_predicate(const struct route* r, const uint8_t* address) {
  const struct route* best = NULL;
  for (; r; r = r->next) {
    if (covers(r, address) && (!best || r->length > best->length)) best = r;
  }
  return best;
}

static int common_bits(const uint8_t* a, const uint8_t* b) {
  int n = 0;
  while (n < 128 && !((a[n / 8] ^ b[n / 8]) & (0x80 >> n % 8))) n++;
  return n;
}

int lpm_by_common_bits(const struct route* table, int count, const uint8_t* address) {
  int port = -1, longest = -1;
  for (int i = 0; i < count; i++) {
    if (table[i].length <= longest) continue;
    if (common_bits(table[i].prefix, address) < table[i].length) continue;
    longest = table[i].length;
    port = table[i].port;
  }
  return port;
}

struct route* find_exact(struct route* r, const uint8_t* prefix, int length) {
  for (; r; r = r->next) {
    if (r->length == length && memcmp(r->prefix, prefix, 16) == 0) break;
  }
  return r;
}

void insert_sorted(struct route** list, struct route* added) {
  while (*list && (*list)->length > added->length) list = &(*list)->next;
  added->next = *list;
  *list = added;
}

void clear_host_bits(uint8_t* address, int length) {
  for (int i = length / 8; i < 16; i++) address[i] &= i == length / 8 ? 0xff00 >> length % 8 : 0;
}

struct port {
  uint64_t packets, bytes;
  void (*send)(const uint8_t*, size_t);
};

int forward(struct port* ports, const struct route* routes, uint8_t* packet, size_t size) {
  if (size < 40 || packet[7] <= 1) return -1;
  const struct route* r = lpm_by_predicate(routes, packet + 24);
  if (!r) return -2;
  packet[7]--;
  ports[r->port].packets++;
  ports[r->port].bytes += size;
  ports[r->port].send(packet, size);
  return 0;
}
