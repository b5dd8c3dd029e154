// A node of a low-power IPv6 mesh: neighbours, channels and options.

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct {
  uint64_t eui;
  uint16_t rank, etx;
  uint8_t flags;
} Neighbor;

Neighbor* neighborFind(Neighbor* table, uint64_t eui) {
  for (unsigned n = 0, i = eui & 31; n < 32 && table[i].flags; n++, i = (i + 1) & 31)
    if (table[i].eui == eui) return &table[i];
  return NULL;
}

const Neighbor* neighborBestParent(const Neighbor* table, uint16_t ownRank) {
  const Neighbor* best = NULL;
  for (const Neighbor* n = table; n < table + 32; n++) {
    if ((n->flags & 0x07) != 0x03 || n->rank >= ownRank) continue;
    if (best == NULL || n->rank + n->etx < best->rank + best->etx) best = n;
  }
  return best;
}

int neighborCount(const Neighbor* table, uint8_t required, uint8_t forbidden) {
  int count = 0;
  for (int i = 0; i < 32; i++)
    count += (table[i].flags & required) == required && !(table[i].flags & forbidden);
  return count;
}

int quietestChannel(uint32_t allowed, const int8_t* energy) {
  int best = -1;
  for (int channel = 26; channel >= 11; channel--)
    if ((allowed >> channel & 1) && (best < 0 || energy[channel] < energy[best])) best = channel;
  return best;
}

const uint8_t* optionFind(const uint8_t* p, const uint8_t* end, uint8_t type) {
  for (; end - p >= 2 && end - p >= 2 + p[1]; p += 2 + p[1])
    if ((p[0] & 0x7f) == type) return p;
  return NULL;
}

void addressFromPrefix(uint8_t* addr, const uint8_t* prefix, uint8_t length) {
  uint8_t whole = length / 8, mask = 0xff00 >> (length % 8);
  memcpy(addr, prefix, whole);
  if (mask != 0) addr[whole] = (addr[whole] & ~mask) | (prefix[whole] & mask);
}

int longestZeroRun(const uint16_t* groups, int* start) {
  int longest = 0;
  for (int i = 0, run = 0; i < 8; i++) {
    run = groups[i] ? 0 : run + 1;
    if (run > longest) {
      longest = run;
      *start = i + 1 - run;
    }
  }
  return longest;
}

uint32_t backoffMs(uint32_t baseMs, uint32_t factorQ8, uint8_t attempt) {
  uint64_t scale = 256, factor = factorQ8;
  for (; attempt != 0; attempt >>= 1) {
    if (attempt & 1) scale = scale * factor >> 8;
    factor = factor * factor >> 8;
  }
  return baseMs * scale >> 8;
}
