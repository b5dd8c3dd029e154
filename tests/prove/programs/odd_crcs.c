// CRCs that need more than their arguments to be called: a polynomial, a table or a variable.

#include <stddef.h>
#include <stdint.h>
#include <string.h>

uint16_t any_polynomial(const uint8_t* data, size_t length, uint16_t polynomial, uint16_t crc) {
  while (length--) {
    crc ^= *data++ << 8;
    for (int k = 0; k < 8; k++) crc = crc << 1 ^ (crc >> 15 ? polynomial : 0);
  }
  return crc;
}

struct settings {
  uint8_t polynomial, first;
};

uint8_t any_settings(const struct settings* settings, const uint8_t* data, size_t length) {
  uint8_t crc = settings->first;
  for (size_t i = 0; i < 8 * length; i++)
    crc = crc << 1 ^ ((crc ^ data[i / 8] << i % 8) & 0x80 ? settings->polynomial : 0);
  return crc;
}

void fill_any(uint32_t* table, uint32_t polynomial) {
  for (uint32_t n = 0; n < 256; n++) {
    table[n] = n;
    for (int k = 0; k < 8; k++) table[n] = table[n] >> 1 ^ (table[n] & 1 ? polynomial : 0);
  }
}

uint32_t any_table(uint32_t crc, const uint8_t* data, size_t length, const uint32_t* table) {
  while (length--) crc = crc >> 8 ^ table[(uint8_t)crc ^ *data++];
  return crc;
}

static uint8_t running = 0xff;

uint8_t in_a_variable(const uint8_t* data, size_t length) {
  while (length--) {
    running ^= *data++;
    for (int k = 0; k < 8; k++) running = running << 1 ^ (running >> 7 ? 0x9b : 0);
  }
  return running;
}

uint16_t cpu_to_be16(uint16_t);  // A macro, had its header been found.

uint16_t in_network_order(const uint8_t* data, size_t length) {
  return cpu_to_be16(any_polynomial(data, length, 0x1021, 0));
}

struct frame {
  uint16_t check;
  uint8_t data[2000];
};

void make_frame(struct frame* frame, const uint8_t* data, size_t length) {
  frame->check = any_polynomial(memcpy(frame->data, data, length), length, 0x8005, 0);
}
