// Functions that use an algorithm of another file. Those that only adapt it are wrappers.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

uint32_t crc_by_calls(const uint8_t* data, size_t size);
uint8_t crc_of_reading(const uint8_t* data, int size);
uint16_t checksum_wide(const void* data, size_t size);
uint32_t hash_with_top_nibble(const char* name);
uint64_t hash_words(const uint64_t* words, int count, uint64_t seed);
void aes_seal(uint8_t* state, const uint8_t* secret);
void aes_feedback(uint8_t* data, size_t size, uint8_t* vector, const uint8_t* secret);
void hmac_at_once(const uint8_t* key, size_t key_size, const uint8_t* data, size_t size,
                  uint8_t* out);
int flash_write(uint32_t address, const void* data, size_t size);
int flash_read(uint32_t address, void* data, size_t size);
void uart_send(const uint8_t* data, size_t size);

uint32_t crc_of_string(const char* text) {
  return crc_by_calls((const uint8_t*)text, strlen(text));
}
uint16_t checksum_of_header(const uint8_t* header) {
  return checksum_wide(header, (header[0] & 15) * 4);
}
uint64_t hash_of_pair(uint64_t a, uint64_t b) { return hash_words((uint64_t[]){a, b}, 2, 1); }

void aes_each_block(uint8_t* data, size_t size, const uint8_t* secret) {
  for (size_t i = 0; i + 16 <= size; i += 16) aes_seal(data + i, secret);
}

void aes_with_counter(uint8_t* data, size_t size, uint8_t* counter, const uint8_t* secret) {
  uint8_t stream[16];
  for (size_t i = 0; i < size; i++) {
    if (i % 16 == 0) {
      memcpy(stream, counter, 16);
      aes_seal(stream, secret);
      for (int j = 15; j >= 0 && ++counter[j] == 0; j--) {
      }
    }
    data[i] ^= stream[i % 16];
  }
}

struct settings {
  uint32_t version, rate, channel, check;
  uint8_t key[16], vector[16];
};

int store_settings(struct settings* s) {
  s->version++;
  s->check = crc_by_calls((uint8_t*)s, 12);
  return flash_write(0x8000, s, sizeof *s);
}

void load_settings(struct settings* s) {
  flash_read(0x8000, s, sizeof *s);
  if (s->check != crc_by_calls((uint8_t*)s, 12))
    *s = (struct settings){.rate = 9600, .channel = 11};
}

size_t build_request(uint8_t* out, uint8_t unit, const uint8_t* body, size_t size) {
  out[0] = 0xa5, out[1] = unit, out[2] = size;
  memcpy(out + 3, body, size);
  out[size + 3] = crc_of_reading(out, size + 3);
  return size + 4;
}

size_t append_trailer(uint8_t* frame, size_t size) {
  while (size < 60) frame[size++] = 0;
  uint32_t check = crc_by_calls(frame, size);
  for (int i = 0; i < 4; i++) frame[size++] = check >> 8 * i;
  return size;
}

struct receiver {
  uint8_t buffer[64];
  int size, good, bad;
};

int on_byte(struct receiver* r, uint8_t byte) {
  if (r->size == 0 && byte != 0xa5) return 0;
  r->buffer[r->size++] = byte;
  if (r->size < 4 || r->size < r->buffer[2] + 4) return 0;
  int sound = crc_of_reading(r->buffer, r->size - 1) == byte;
  r->size = 0, r->good += sound, r->bad += !sound;
  return sound;
}

struct header {
  uint8_t version, service;
  uint16_t size, id, offset;
  uint8_t hops, protocol;
  uint16_t check;
  uint32_t source, target;
};

void start_packet(struct header* h, uint32_t source, uint32_t target, uint16_t size) {
  *h = (struct header){0x45, 0, __builtin_bswap16(size), 0, 0, 64, 17, 0, source, target};
  h->check = checksum_wide(h, sizeof *h);
}

int translate_source(struct header* h, uint32_t outside) {
  if (h->hops <= 1 || checksum_wide(h, sizeof *h) != 0) return -1;
  h->source = outside, h->hops--, h->check = 0;
  h->check = checksum_wide(h, sizeof *h);
  return 0;
}

int is_sound(const struct header* h, size_t size) {
  return size >= sizeof *h && h->version == 0x45 && h->hops > 0 && checksum_wide(h, sizeof *h) == 0;
}

struct slot {
  uint64_t key[2];
  unsigned count;
};

void count_flow(struct slot* slots, const uint64_t* key) {
  size_t i = hash_words(key, 2, 0) & 1023;
  while (slots[i].count && memcmp(slots[i].key, key, 16)) i = (i + 1) & 1023;
  memcpy(slots[i].key, key, 16);
  slots[i].count++;
}

void add_to_sketch(uint16_t rows[4][512], const uint64_t* key) {
  for (int i = 0; i < 4; i++) rows[i][hash_words(key, 2, i) % 512]++;
}

const char* server_for(const char* const* servers, int count, const char* name) {
  return count > 0 ? servers[hash_with_top_nibble(name) % count] : NULL;
}

void send_secret(struct settings* s, const char* text) {
  uint8_t frame[80] = {0xa5, s->channel, strlen(text)};
  memcpy(frame + 3, text, frame[2]);
  aes_feedback(frame + 3, frame[2], s->vector, s->key);
  uart_send(frame, frame[2] + 3);
}

int open_door(struct settings* s, uint8_t* token, uint32_t now) {
  uint32_t expiry;
  aes_seal(token, s->key);
  memcpy(&expiry, token + 4, 4);
  if (token[0] != s->channel || expiry < now) return 0;
  s->version++;
  return 1;
}

int one_time_code(const struct settings* s, uint64_t seconds) {
  uint8_t tag[20];
  uint64_t step = __builtin_bswap64(seconds / 30);
  hmac_at_once(s->key, 16, (uint8_t*)&step, 8, tag);
  const uint8_t* at = tag + (tag[19] & 15);
  return ((at[0] & 127) << 24 | at[1] << 16 | at[2] << 8 | at[3]) % 1000000;
}

void write_cookie(char* out, const struct settings* s, const char* user) {
  uint8_t tag[20];
  hmac_at_once(s->key, 16, (const uint8_t*)user, strlen(user), tag);
  out += sprintf(out, "user=%s;tag=", user);
  for (int i = 0; i < 20; i++) out += sprintf(out, "%02x", tag[i]);
}
