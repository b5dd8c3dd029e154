// Catalogued CRCs in forms that the generator does not write.

#include <stddef.h>
#include <stdint.h>

static uint32_t table[256];

__attribute__((constructor)) static void fill_table(void) {
  for (uint32_t n = 0; n < 256; n++) {
    uint32_t c = n;
    for (int k = 0; k < 8; k++) c = c & 1 ? 0xedb88320 ^ c >> 1 : c >> 1;
    table[n] = c;
  }
}

unsigned long chained(unsigned long crc, const char* data, unsigned length) {
  if (data == NULL) return 0;
  crc ^= 0xffffffff;
  if (length) do
      crc = table[(crc ^ *data++) & 0xff] ^ crc >> 8;
    while (--length);
  return crc ^ 0xffffffff;
}

uint16_t without_table(const uint8_t* data, uint8_t length) {
  uint16_t crc = 0xffff;
  while (length--) {
    uint8_t x = crc >> 8 ^ *data++;
    x ^= x >> 4;
    crc = crc << 8 ^ x << 12 ^ x << 5 ^ x;
  }
  return crc;
}

uint16_t one_byte(uint16_t crc, int byte) {
  crc ^= byte & 0xff;
  for (int k = 0; k < 8; k++) crc = crc / 2 ^ crc % 2 * 0xa001;
  return crc;
}

static uint8_t low[256], high[256];

void fill_halves(void) {
  for (int n = 0; n < 256; n++) {
    low[n] = one_byte(0, n);
    high[n] = one_byte(0, n) >> 8;
  }
}

uint16_t two_tables(const uint8_t* data, uint16_t length) {
  uint8_t first = 0xff, second = 0xff;
  for (uint16_t i = 0; i < length; i++) {
    unsigned index = first ^ data[i];
    first = second ^ low[index];
    second = high[index];
  }
  return first << 8 | second;
}

static uint16_t shift_in(uint16_t crc, int bit) {
  int out = (int16_t)crc < 0;
  crc = crc + crc + bit;
  return out ? crc ^ 0x1021 : crc;
}

uint16_t augmented(const uint8_t* data, long length) {
  uint16_t crc = 0xffff;
  for (long i = 0; i < length; i++) {
    for (int mask = 0x80; mask; mask >>= 1) crc = shift_in(crc, (data[i] & mask) != 0);
  }
  for (int k = 0; k < 16; k++) crc = shift_in(crc, 0);
  return crc;
}

unsigned by_bit_index(const uint8_t* data, size_t length) {
  unsigned crc = 0;
  for (size_t i = 0; i < 8 * length; i++) {
    crc = crc << 1 ^ (data[i / 8] >> (7 - i % 8) & 1) << 15;
    if (crc & 0x8000) crc ^= 0xc599;
  }
  return crc;
}

void into_bytes(uint8_t out[3], const uint8_t* data, size_t length) {
  long crc = 0xb704ce;
  while (length-- > 0) {
    crc ^= *data++ << 16;
    for (int k = 0; k < 8; k++) {
      crc <<= 1;
      if (crc & 0x1000000) crc ^= 0x1864cfb;
    }
  }
  out[0] = crc >> 16;
  out[1] = crc >> 8;
  out[2] = crc;
}

static uint8_t smbus_step(uint8_t crc) {
  for (int k = 0; k < 8; k++) crc = crc >= 0x80 ? crc * 2 ^ 7 : crc * 2;
  return crc;
}

uint8_t duff(const uint8_t* data, int length) {
  uint8_t crc = 0;
  if (length <= 0) return crc;
  int rounds = (length + 2) / 3;
  switch (length % 3) {
    case 0:
      do {
        crc = smbus_step(crc ^ *data++);
        case 2:
          crc = smbus_step(crc ^ *data++);
        case 1:
          crc = smbus_step(crc ^ *data++);
      } while (--rounds > 0);
  }
  return crc;
}

struct engine {
  uint32_t crc, table[256];
};

void engine_start(struct engine* engine) {
  engine->crc = ~0u;
  for (uint32_t n = 0; n < 256; n++) {
    uint32_t c = n;
    for (int k = 0; k < 8; k++) c = c >> 1 ^ (0x82f63b78 & ~((c & 1) - 1));
    engine->table[n] = c;
  }
}

void table_in_context(struct engine* engine, const uint8_t* data, size_t length) {
  for (size_t i = 0; i < length; i++) {
    engine->crc = engine->table[(uint8_t)engine->crc ^ data[i]] ^ engine->crc >> 8;
  }
}

void engine_result(const struct engine* engine, uint32_t* out) { *out = ~engine->crc; }

uint32_t table_on_stack(const uint8_t* data, size_t length) {
  uint32_t entries[256], crc = ~0u;
  for (uint32_t n = 0; n < 256; n++) {
    entries[n] = n << 24;
    for (int k = 0; k < 8; k++) entries[n] = entries[n] << 1 ^ (entries[n] >> 31) * 0x04c11db7;
  }
  for (const uint8_t* end = data + length; data < end; data++) {
    crc = crc << 8 ^ entries[crc >> 24 ^ *data];
  }
  return ~crc;
}

uint8_t five_bytes(const uint8_t* data) {
  uint8_t crc = 0;
  for (int i = 0; i < 5; i++) {
    for (uint8_t k = 0, byte = data[i]; k < 8; k++, byte >>= 1) {
      crc = (crc ^ byte) & 1 ? (crc ^ 0x18) >> 1 | 0x80 : crc >> 1;
    }
  }
  return crc;
}

#ifdef __x86_64__
__attribute__((target("sse4.2"))) uint32_t instruction(const uint8_t* data, size_t length) {
  uint64_t crc = 0xffffffff;
  for (; length >= 8; length -= 8, data += 8) crc = __builtin_ia32_crc32di(crc, *(uint64_t*)data);
  while (length--) crc = __builtin_ia32_crc32qi(crc, *data++);
  return ~crc;
}
#endif
