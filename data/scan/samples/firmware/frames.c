// CRCs in several styles, their callers, and shift registers that are no CRCs.

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

uint8_t crc_8(const uint8_t* data, size_t size) {
  uint8_t crc = 0xff;
  while (size--) {
    crc ^= *data++;
    for (int bit = 0; bit < 8; bit++) crc = crc & 0x80 ? crc << 1 ^ 0x31 : crc << 1;
  }
  return crc;
}

uint32_t crc_branchless(uint32_t crc, const uint8_t* data, size_t size) {
  for (size_t i = 0; i < size; i++) {
    crc ^= data[i];
    for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (0x82f63b78 & -(crc & 1));
  }
  return crc;
}

unsigned crc_serial(const uint8_t* data, int bits, unsigned polynomial) {
  unsigned crc = 0;
  for (int i = 0; i < bits; i++) {
    unsigned feedback = (crc >> 14 ^ data[i / 8] >> (7 - i % 8)) & 1;
    crc = crc * 2 % 32768;
    if (feedback) crc ^= polynomial;
  }
  return crc;
}

uint16_t crc_step(uint16_t crc, uint8_t byte) {
  crc ^= byte;
  for (int bit = 0; bit < 8; bit++) {
    if (crc & 1) {
      crc = crc >> 1 ^ 0xa001;
    } else {
      crc >>= 1;
    }
  }
  return crc;
}

uint16_t crc_by_steps(const uint8_t* data, size_t size) {
  uint16_t crc = 0xffff;
  for (size_t i = 0; i < size; i++) crc = crc_step(crc, data[i]);
  return crc;
}

uint16_t crc_without_table(uint16_t crc, const uint8_t* data, size_t size) {
  while (size--) {
    uint8_t x = crc >> 8 ^ *data++;
    x ^= x >> 4;
    crc = crc << 8 ^ x << 12 ^ x << 5 ^ x;
  }
  return crc;
}

static uint32_t table[256];

void crc_fill_table(void) {
  for (uint32_t i = 0; i < 256; i++) {
    uint32_t entry = i << 24;
    for (int bit = 0; bit < 8; bit++) entry = entry << 1 ^ (entry >> 31) * 0x814141ab;
    table[i] = entry;
  }
}

struct running {
  uint32_t crc;
  size_t size;
};

void crc_update(struct running* state, const uint8_t* data, size_t size) {
  state->size += size;
  while (size--) state->crc = state->crc << 8 ^ table[state->crc >> 24 ^ *data++];
}

uint32_t crc_whole(const void* data, size_t size) { return ~crc_branchless(~0u, data, size); }

uint32_t crc_of_text(const char* text) { return crc_whole(text, strlen(text)); }

size_t build_frame(uint8_t* frame, uint8_t address, const uint8_t* payload, size_t size) {
  frame[0] = address;
  frame[1] = size;
  memcpy(frame + 2, payload, size);
  uint16_t check = crc_by_steps(frame, size + 2);
  frame[size + 2] = check;
  frame[size + 3] = check >> 8;
  return size + 4;
}

int read_sensor(const uint8_t* reply, int* value) {
  if (crc_8(reply, 2) != reply[2]) return -1;
  *value = (reply[0] << 8 | reply[1]) * 175 / 65535 - 45;
  return 0;
}

struct record {
  uint32_t magic, size, check;
  uint8_t data[64];
};

void seal_record(struct record* record, const void* data, size_t size) {
  record->magic = 0x5245;
  record->size = size;
  memcpy(record->data, data, size);
  record->check = crc_whole(record->data, size);
}

int is_sound_record(const struct record* record) {
  return record->magic == 0x5245 && record->size <= 64 &&
         record->check == crc_whole(record->data, record->size);
}

void log_frame(const uint8_t* frame, size_t size) {
  printf("%zu %08x\n", size, crc_whole(frame, size));
}

uint16_t next_noise(uint16_t* state) {
  for (int i = 0; i < 8; i++) *state = *state >> 1 ^ (-(*state & 1) & 0xb400);
  return *state;
}

void scramble(uint8_t* data, size_t size, uint8_t state) {
  for (size_t i = 0; i < size; i++) {
    data[i] ^= state;
    state = state & 1 ? state >> 1 ^ 0xb8 : state >> 1;
  }
}

uint8_t parity_byte(const uint8_t* data, size_t size) {
  uint8_t parity = 0;
  while (size--) parity ^= *data++;
  return parity;
}

uint8_t field_product(uint8_t one, uint8_t other) {
  uint8_t product = 0;
  for (; other; other >>= 1) {
    if (other & 1) product ^= one;
    one = one << 1 ^ (one & 0x80 ? 0x1d : 0);
  }
  return product;
}

uint32_t reverse_bits(uint32_t value) {
  uint32_t reversed = 0;
  for (int i = 0; i < 32; i++, value >>= 1) reversed = reversed << 1 | (value & 1);
  return reversed;
}
