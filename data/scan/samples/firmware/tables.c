// Small hashes, the tables that use them, and generators and parsers that look like hashes.

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

unsigned long hash_by_33(const char* text) {
  unsigned long hash = 5381;
  for (int letter; (letter = *text++);) hash = (hash << 5) + hash + letter;
  return hash;
}

uint64_t hash_by_prime(const uint8_t* data, size_t size) {
  uint64_t hash = 14695981039346656037ull;
  while (size--) hash = (hash ^ *data++) * 1099511628211ull;
  return hash;
}

uint32_t hash_by_shifts(const uint8_t* data, size_t size) {
  uint32_t hash = 0;
  for (size_t i = 0; i < size; i++) hash = data[i] + (hash << 6) + (hash << 16) - hash;
  return hash;
}

uint32_t hash_one_at_a_time(const uint8_t* data, size_t size) {
  uint32_t hash = 0;
  for (size_t i = 0; i < size; i++) {
    hash += data[i];
    hash += hash << 10;
    hash ^= hash >> 6;
  }
  hash += hash << 3;
  hash ^= hash >> 11;
  return hash + (hash << 15);
}

uint32_t hash_integer(uint32_t key) {
  key = (key ^ key >> 16) * 0x45d9f3b;
  key = (key ^ key >> 16) * 0x45d9f3b;
  return key ^ key >> 16;
}

uint32_t hash_pair(uint32_t one, uint32_t other) { return hash_integer(one ^ hash_integer(other)); }

uint32_t hash_toeplitz(const uint8_t* key, const uint8_t* data, size_t size) {
  uint32_t window = key[0] << 24 | key[1] << 16 | key[2] << 8 | key[3], hash = 0;
  for (size_t i = 0; i < size; i++) {
    for (int bit = 7; bit >= 0; bit--) {
      if (data[i] >> bit & 1) hash ^= window;
      window = window << 1 | (key[i + 4] >> bit & 1);
    }
  }
  return hash;
}

uint64_t hash_name(const char* name) { return hash_by_prime((const uint8_t*)name, strlen(name)); }

struct item {
  const char* name;
  void* value;
  struct item* next;
};
struct map {
  struct item** buckets;
  size_t size, count;
};

void* map_get(const struct map* map, const char* name) {
  struct item* item = map->buckets[hash_by_33(name) % map->size];
  while (item && strcmp(item->name, name) != 0) item = item->next;
  return item ? item->value : NULL;
}

void map_put(struct map* map, const char* name, void* value) {
  struct item** bucket = &map->buckets[hash_name(name) & (map->size - 1)];
  struct item* item = malloc(sizeof *item);
  *item = (struct item){name, value, *bucket};
  *bucket = item;
  map->count++;
}

int filter_has(const uint8_t* bits, uint32_t size, uint32_t key) {
  for (uint32_t i = 0; i < 3; i++) {
    uint32_t place = hash_pair(key, i) % size;
    if (!(bits[place / 8] >> place % 8 & 1)) return 0;
  }
  return 1;
}

int choose_server(const int* servers, int count, const uint8_t* flow) {
  return servers[hash_one_at_a_time(flow, 13) % count];
}

uint32_t next_congruential(uint32_t* seed) { return *seed = *seed * 1103515245 + 12345; }

uint64_t next_split_mix(uint64_t* state) {
  uint64_t z = *state += 0x9e3779b97f4a7c15;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
  z = (z ^ z >> 27) * 0x94d049bb133111eb;
  return z ^ z >> 31;
}

uint32_t next_xor_shift(uint32_t x) {
  x ^= x << 13;
  x ^= x >> 17;
  return x ^ x << 5;
}

long parse_decimal(const char* text) {
  long number = 0;
  while (*text >= '0' && *text <= '9') number = (number << 3) + (number << 1) + *text++ - '0';
  return number;
}

uint64_t parse_varint(const uint8_t* data) {
  uint64_t number = 0;
  for (int shift = 0;; shift += 7) {
    number |= (uint64_t)(*data & 0x7f) << shift;
    if (*data++ < 0x80) return number;
  }
}

int smooth(const int* samples, int count) {
  int average = 0;
  for (int i = 0; i < count; i++) average = (average * 7 + samples[i]) / 8;
  return average;
}

void tiny_cipher(uint32_t block[2], const uint32_t key[4]) {
  uint32_t left = block[0], right = block[1], sum = 0;
  for (int round = 0; round < 32; round++) {
    left += ((right << 4 ^ right >> 5) + right) ^ (sum + key[sum & 3]);
    sum += 0x9e3779b9;
    right += ((left << 4 ^ left >> 5) + left) ^ (sum + key[sum >> 11 & 3]);
  }
  block[0] = left;
  block[1] = right;
}
