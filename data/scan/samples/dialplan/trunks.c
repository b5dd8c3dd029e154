// A telephone exchange: its IP trunks, their keys and their media ports.

#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef struct trunk {
  struct trunk* next;
  uint8_t net[16], mask[16];
  int addr_len, port, transport;
  unsigned codecs;
} trunk_t;

static int in_subnet(const trunk_t* t, const uint8_t* ip) {
  for (int i = 0; i < t->addr_len; i++)
    if ((ip[i] & t->mask[i]) != t->net[i]) return 0;
  return 1;
}

const trunk_t* trunk_nearest(const trunk_t* t, const uint8_t* ip, int addr_len) {
  const trunk_t* best = NULL;
  for (; t; t = t->next)
    if (t->addr_len == addr_len && in_subnet(t, ip) &&
        (!best || memcmp(t->mask, best->mask, addr_len) > 0))
      best = t;
  return best;
}

const trunk_t* trunk_trusted(const trunk_t* t, const uint8_t* ip, int addr_len, int port,
                             int transport) {
  for (; t; t = t->next) {
    if (t->addr_len != addr_len || (t->port && t->port != port) ||
        (t->transport && t->transport != transport))
      continue;
    if (in_subnet(t, ip)) break;
  }
  return t;
}

int codec_choose(const trunk_t* t, unsigned offered, const int* preference, int n) {
  for (int i = 0; i < n; i++)
    if (t->codecs & offered & (1u << preference[i])) return preference[i];
  return -1;
}

int rtp_port_take(uint8_t* used, int pairs, int* cursor) {
  for (int tries = 0; tries < pairs; tries++) {
    int i = *cursor = (*cursor + 1) % pairs;
    if (used[i >> 3] & (0x80 >> (i & 7))) continue;
    used[i >> 3] |= 0x80 >> (i & 7);
    return 10000 + 2 * i;
  }
  return -1;
}

int answer_offer(const trunk_t* trunks, const uint8_t ip[4], unsigned offered, char* sdp,
                 size_t size) {
  static const int order[] = {9, 8, 0};
  const trunk_t* t = trunk_trusted(trunks, ip, 4, 5060, 1);
  if (!t) return 403;
  int codec = codec_choose(t, offered, order, 3);
  if (codec < 0) return 488;
  snprintf(sdp, size, "m=audio %d RTP/AVP %d\r\n", t->port + 2, codec);
  return 200;
}

void trunk_set_mask(trunk_t* t, int bits) {
  for (int i = 0; i < t->addr_len; i++, bits -= 8) {
    t->mask[i] = bits >= 8 ? 0xff : bits > 0 ? 0xff << (8 - bits) : 0;
    t->net[i] &= t->mask[i];
  }
}

int imei_valid(const char* digits) {
  int sum = 0;
  for (int i = 0; i < 15; i++) {
    int d = (digits[i] - '0') << (i & 1);
    sum += d > 9 ? d - 9 : d;
  }
  return sum % 10 == 0;
}

uint64_t block_size(int free_digits) {
  uint64_t size = 1;
  while (free_digits-- > 0) size *= 10;
  return size;
}

void hide_password(uint8_t* text, size_t len, const uint8_t pad[16]) {
  for (size_t i = 0; i < len; i++) text[i] ^= pad[i % 16];
}

int barred(const char* pattern, const char* caller) {
  if (*pattern == '%')
    return barred(pattern + 1, caller) || (*caller && barred(pattern, caller + 1));
  if (!*caller) return !*pattern;
  return (*pattern == '_' || *pattern == *caller) && barred(pattern + 1, caller + 1);
}

size_t common_digits(const char* a, const char* b) {
  size_t n = 0;
  while (a[n] && a[n] == b[n]) n++;
  return n;
}
