// CRCs, checksums and hashes in unusual forms, their callers, and sums that are none of them.

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static uint32_t crc_bit(uint32_t crc) { return crc >> 1 ^ (-(crc & 1) & 0x82f63b78); }

uint32_t crc_by_calls(const uint8_t* data, size_t size) {
  uint32_t crc = ~0u;
  for (size_t i = 0; i < 8 * size; i++) crc = crc_bit(i % 8 ? crc : crc ^ data[i / 8]);
  return ~crc;
}

static uint8_t crc_divide(uint16_t rest) {
  for (int i = 0; i < 8; i++) rest = (rest & 0x8000 ? rest ^ 0x9880 : rest) << 1;
  return rest >> 8;
}

uint8_t crc_of_reading(const uint8_t* data, int size) {
  uint8_t crc = 0xff;
  while (size--) crc = crc_divide((crc ^ *data++) << 8);
  return crc;
}

struct running {
  uint64_t value, polynomial;
  int width;
};

void crc_any_width(struct running* r, const uint8_t* data, size_t size) {
  for (; size; size--, data++) {
    for (int bit = 7; bit >= 0; bit--) {
      int top = (r->value >> (r->width - 1) ^ *data >> bit) & 1;
      r->value <<= 1;
      if (top) r->value ^= r->polynomial;
    }
  }
}

uint16_t checksum_wide(const void* data, size_t size) {
  uint64_t sum = 0;
  for (uint32_t word; size > 0; size -= size < 4 ? size : 4, data = (const char*)data + 4) {
    word = 0;
    memcpy(&word, data, size < 4 ? size : 4);
    sum += word;
  }
  while (sum >> 16) sum = (sum & 0xffff) + (sum >> 16);
  return ~sum;
}

static uint16_t checksum_add(uint16_t a, uint16_t b) {
  uint16_t sum = a + b;
  return sum + (sum < b);
}

static uint16_t checksum_run(uint16_t sum, const uint8_t* data, int size) {
  for (int i = 0; i < size; i += 2)
    sum = checksum_add(sum, data[i] << 8 | (i + 1 < size ? data[i + 1] : 0));
  return sum;
}

uint16_t checksum_of_datagram(const uint8_t* packet) {
  int size = (packet[2] << 8 | packet[3]) - 20;
  uint16_t sum = checksum_run(size + packet[9], packet + 12, 8);
  sum = ~checksum_run(sum, packet + 20, size);
  return sum ? sum : 0xffff;
}

uint16_t checksum_replace(uint16_t old, uint32_t from, uint32_t to) {
  uint16_t sum = checksum_add(checksum_add(~old, ~from), ~from >> 16);
  return ~checksum_add(checksum_add(sum, to), to >> 16);
}

uint32_t hash_with_top_nibble(const char* name) {
  uint32_t h = 0;
  while (*name) {
    h = (h << 4) + *name++;
    h = (h ^ (h & 0xf0000000) >> 24) & 0x0fffffff;
  }
  return h;
}

unsigned hash_modulo(const char* name, unsigned buckets) {
  unsigned h = 0;
  for (; *name; name++) h = (h * 131 + *name) % buckets;
  return h;
}

uint64_t hash_words(const uint64_t* words, int count, uint64_t seed) {
  for (int i = 0; i < count; i++) {
    unsigned __int128 wide = (unsigned __int128)(seed ^ words[i]) * 0xd6e8feb86659fd93;
    seed = wide ^ wide >> 64;
  }
  return seed;
}

uint32_t hash_by_table(const uint32_t table[][256], const uint8_t* key, int size) {
  uint32_t h = 0;
  for (int i = 0; i < size; i++) h ^= table[i][key[i]];
  return h;
}

struct entry {
  const char* name;
  int value;
  struct entry* next;
};

struct entry* find_setting(struct entry** buckets, const char* name) {
  struct entry* e = buckets[hash_modulo(name, 64)];
  while (e && strcmp(e->name, name)) e = e->next;
  return e;
}

void add_setting(struct entry** buckets, struct entry* e) {
  struct entry** head = &buckets[hash_with_top_nibble(e->name) % 64];
  e->next = *head;
  *head = e;
}

int frame_reading(uint8_t* frame, uint8_t channel, uint16_t reading) {
  frame[0] = 0x7e, frame[1] = channel, frame[2] = reading >> 8, frame[3] = reading;
  frame[4] = crc_of_reading(frame + 1, 3);
  return 5;
}

int parse_reading(const uint8_t* frame, int* reading) {
  if (frame[0] != 0x7e || crc_of_reading(frame + 1, 3) != frame[4]) return -1;
  *reading = frame[2] << 8 | frame[3];
  return frame[1];
}

void answer_ping(uint8_t* packet, size_t size) {
  uint8_t source[4];
  memcpy(source, packet + 12, 4);
  memcpy(packet + 12, packet + 16, 4);
  memcpy(packet + 16, source, 4);
  packet[20] = packet[22] = packet[23] = 0;
  *(uint16_t*)(packet + 22) = checksum_wide(packet + 20, size - 20);
}

uint8_t sum_of_record(const uint8_t* record, int size) {
  uint8_t sum = 0;
  while (size--) sum += *record++;
  return -sum;
}

uint8_t parity_of_sentence(const char* text) {
  uint8_t parity = 0;
  while (*text && *text != '*') parity ^= *text++;
  return parity;
}

uint32_t energy_of(const int16_t* samples, int count) {
  uint32_t sum = 0;
  for (int i = 0; i < count; i++) sum += samples[i] * samples[i] >> 8;
  return sum;
}

uint32_t total_of(const uint16_t* counts, int size) {
  uint32_t sum = 0;
  for (int i = 0; i < size; i++) sum += counts[i];
  return sum;
}

uint32_t next_random(uint32_t* s) {
  uint32_t t = s[1] << 9, result = s[1] * 5;
  s[2] ^= s[0], s[3] ^= s[1], s[1] ^= s[2], s[0] ^= s[3], s[2] ^= t;
  s[3] = s[3] << 11 | s[3] >> 21;
  return (result << 7 | result >> 25) * 9;
}

uint32_t from_gray(uint32_t code) {
  for (uint32_t rest = code >> 1; rest; rest >>= 1) code ^= rest;
  return code;
}

void convolve_bits(const uint8_t* bits, int count, uint8_t* out) {
  for (unsigned held = 0; count--;) {
    held = held << 1 | *bits++;
    *out++ = __builtin_parity(held & 0x6d);
    *out++ = __builtin_parity(held & 0x4f);
  }
}

unsigned parse_hex(const char* text) {
  unsigned value = 0;
  for (; *text; text++) value = value * 16 + (*text <= '9' ? *text - '0' : (*text | 32) - 'a' + 10);
  return value;
}
