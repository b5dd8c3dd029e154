// Internet checksums in several styles, their callers, and other sums.

#include <arpa/inet.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct header {
  uint8_t version, service;
  uint16_t length, id, fragment;
  uint8_t ttl, protocol;
  uint16_t check;
  uint32_t source, destination;
};

uint16_t sum_words(const void* data, size_t size) {
  const uint16_t* word = data;
  uint32_t sum = 0;
  for (; size > 1; size -= 2) sum += *word++;
  if (size) sum += *(const uint8_t*)word;
  while (sum >> 16) sum = (sum & 0xffff) + (sum >> 16);
  return ~sum;
}

unsigned sum_bytes(const unsigned char* data, int size) {
  unsigned sum = 0;
  for (int i = 0; i < size; i++) {
    sum += i % 2 ? data[i] : data[i] * 256u;
    if (sum > 65535) sum -= 65535;
  }
  return 65535 - sum;
}

uint16_t sum_with_carry(uint16_t sum, const uint8_t* data, int size) {
  for (; size >= 2; size -= 2, data += 2) {
    uint16_t word = data[0] << 8 | data[1];
    sum += word;
    if (sum < word) sum++;
  }
  return sum;
}

uint16_t sum_by_remainder(const uint8_t* data, size_t size) {
  uint64_t sum = 0;
  for (size_t i = 0; i + 1 < size; i += 2) sum += data[i] << 8 | data[i + 1];
  return sum ? 0xfffe - (sum - 1) % 0xffff : 0xffff;
}

uint32_t sum_partial(const uint8_t* data, size_t size, uint32_t sum) {
  for (; size >= 2; size -= 2, data += 2) {
    uint16_t word;
    memcpy(&word, data, 2);
    sum += word;
  }
  return size ? sum + *data : sum;
}

uint16_t sum_fold(uint32_t sum) {
  sum = (sum >> 16) + (sum & 0xffff);
  return ~(sum + (sum >> 16));
}

uint16_t sum_buffer(const uint8_t* data, size_t size) {
  return sum_fold(sum_partial(data, size, 0));
}

uint16_t sum_with_pseudo_header(const struct header* header, const uint8_t* data, uint16_t size) {
  uint32_t sum = sum_partial((const uint8_t*)&header->source, 8, 0);
  sum += htons(header->protocol) + htons(size);
  return sum_fold(sum_partial(data, size, sum));
}

uint16_t sum_after_change(uint16_t check, uint16_t before, uint16_t after) {
  uint32_t sum = (uint16_t)~check + (uint16_t)~before + after;
  sum = (sum & 0xffff) + (sum >> 16);
  return ~(sum + (sum >> 16));
}

uint16_t sum_of_header(const struct header* header) {
  return sum_words(header, (header->version & 15) * 4);
}

void fill_header(struct header* header, uint32_t source, uint32_t destination, uint16_t length) {
  header->version = 0x45;
  header->length = htons(length);
  header->ttl = 64;
  header->source = source;
  header->destination = destination;
  header->check = 0;
  header->check = sum_words(header, sizeof *header);
}

int accept_header(const struct header* header, size_t size) {
  if (size < sizeof *header || header->version >> 4 != 4) return -1;
  if (sum_words(header, sizeof *header) != 0) return -2;
  return header->ttl > 0 ? header->protocol : -3;
}

int hop(struct header* header) {
  if (header->ttl <= 1) return -1;
  header->ttl--;
  header->check = 0;
  header->check = sum_of_header(header);
  return 0;
}

void reply_to_echo(uint8_t* message, size_t size) {
  message[0] = message[2] = message[3] = 0;
  uint16_t check = sum_buffer(message, size);
  message[2] = check;
  message[3] = check >> 8;
}

uint32_t total(const uint16_t* samples, size_t count) {
  uint32_t sum = 0;
  for (size_t i = 0; i < count; i++) sum += samples[i];
  return sum / count;
}

uint8_t twos_complement_sum(const uint8_t* data, size_t size) {
  uint8_t sum = 0;
  while (size--) sum += *data++;
  return -sum;
}

unsigned count_ones(uint32_t x) {
  x = (x & 0x55555555) + (x >> 1 & 0x55555555);
  x = (x & 0x33333333) + (x >> 2 & 0x33333333);
  x = (x & 0x0f0f0f0f) + (x >> 4 & 0x0f0f0f0f);
  x = (x & 0x00ff00ff) + (x >> 8 & 0x00ff00ff);
  return (x & 0xffff) + (x >> 16);
}

void add_numbers(uint16_t* out, const uint16_t* one, const uint16_t* other, int limbs) {
  uint32_t carry = 0;
  for (int i = 0; i < limbs; i++) {
    carry += one[i] + other[i];
    out[i] = carry & 0xffff;
    carry >>= 16;
  }
}
