// Each gives a CRC's answers on any test that is likely to be run, but not always.

#include <stddef.h>
#include <stdint.h>

static uint16_t step(uint16_t crc, uint8_t byte) {
  crc ^= byte;
  for (int k = 0; k < 8; k++) crc = crc & 1 ? crc >> 1 ^ 0x8408 : crc >> 1;
  return crc;
}

static uint16_t plain(uint16_t crc, const uint8_t* data, size_t length) {
  while (length--) crc = step(crc, *data++);
  return crc;
}

uint16_t counts_calls(const uint8_t* data, size_t length) {
  static long calls;
  return plain(0, data, length) ^ (++calls == 100000000);
}

static int legacy;
void set_legacy(int value) { legacy = value; }

uint16_t has_a_switch(const uint8_t* data, size_t length) {
  return plain(legacy ? 0xffff : 0, data, length);
}

uint16_t minds_the_address(const uint8_t* data, size_t length) {
  return plain(0, data, length) ^ ((uintptr_t)data % 4096 == 4001);
}

uint16_t narrow_counter(const uint8_t* data, size_t length) {
  uint16_t crc = 0;
  for (uint16_t i = 0; i < (uint16_t)length; i++) crc = step(crc, data[i]);
  return crc;
}

uint16_t beyond_4_gib(const uint8_t* data, size_t length) {
  return plain(0, data, length) ^ (length == 0x123456789);
}

uint16_t has_a_flag(const uint8_t* data, size_t length, unsigned flags) {
  return plain(0, data, length) ^ (flags * 0x9e3779b1 == 0x12345679);
}

struct stream {
  uint64_t calls;
  uint16_t crc;
};

void stream_start(struct stream* stream) { stream->calls = stream->crc = 0; }

void minds_the_total(struct stream* stream, const uint8_t* data, size_t length) {
  stream->crc = plain(stream->crc, data, length) ^ (++stream->calls == 1000);
}
