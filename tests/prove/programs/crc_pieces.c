// CRCs that do not simply take a buffer and give a number.

#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

static uint16_t shift(uint16_t crc, int bit) { return crc << 1 ^ (crc >> 15 != bit ? 0x1021 : 0); }

static uint16_t with_byte(uint16_t crc, uint8_t byte) {
  for (int i = 7; i >= 0; i--) crc = shift(crc, byte >> i & 1);
  return crc;
}

uint16_t running;

void in_a_variable(uint8_t byte) { running = with_byte(running, byte); }

uint16_t of_a_descriptor(int file) {
  uint8_t piece[100];
  uint16_t crc = 0;
  for (long count; (count = read(file, piece, sizeof piece)) > 0;) {
    for (long i = 0; i < count; i++) crc = with_byte(crc, piece[i]);
  }
  return crc;
}

uint16_t of_a_stream(FILE* file) {
  uint16_t crc = 0;
  for (int byte; (byte = getc(file)) != EOF;) crc = with_byte(crc, byte);
  return crc;
}

uint16_t length_by_address(const uint8_t* data, const unsigned* length) {
  uint16_t crc = 0;
  for (unsigned i = 0; i < *length; i++) crc = with_byte(crc, data[i]);
  return crc;
}

struct archive {
  uint8_t window[40000];
  uint16_t crc;
};

void past_a_window(struct archive* archive, const uint8_t* data, int length) {
  while (length--) archive->crc = with_byte(archive->crc, *data++);
}

int verifies(const uint8_t* frame, int length) {
  uint16_t crc = 0;
  while (length--) crc = with_byte(crc, *frame++);
  return crc == 0;
}

int is_expected(const uint8_t* data, int length, uint16_t expected) {
  uint16_t crc = 0;
  while (length--) crc = with_byte(crc, *data++);
  return crc == expected;
}

uint16_t of_a_field(uint32_t field, int width) {
  uint16_t crc = 0;
  while (width--) crc = shift(crc, field >> width & 1);
  return crc;
}

uint16_t one_bit(uint16_t crc, int bit) { return shift(crc, bit & 1); }

uint16_t of_bits(const char* bits, int count) {
  uint16_t crc = 0;
  while (count--) crc = shift(crc, *bits++ != 0);
  return crc;
}

uint16_t needs_zeros(uint16_t crc, const uint8_t* data, int length) {
  for (int i = 0; i < 8 * length; i++) crc = shift(crc, 0) ^ (data[i / 8] >> (7 - i % 8) & 1);
  return crc;
}

uint16_t of_words(const uint16_t* words, int count) {
  uint16_t crc = 0xffff;
  for (; count--; words++) crc = with_byte(with_byte(crc, *words >> 8), *words);
  return crc;
}

void in_halves(const uint8_t* data, int length, uint8_t* high, uint8_t* low) {
  uint16_t crc = 0;
  while (length--) crc = with_byte(crc, *data++);
  *high = crc >> 8, *low = crc;
}

struct frame {
  uint16_t crc;
  uint8_t length;
  uint8_t data[100];
};

void seals_a_frame(struct frame* frame) {
  uint16_t crc = 0;
  for (int i = 0; i < frame->length; i++) crc = with_byte(crc, frame->data[i]);
  frame->crc = crc;
}

uint16_t table[256];

void fills_a_table(void) {
  for (int i = 0; i < 256; i++) table[i] = with_byte(0, i);
}

uint32_t takes_a_table(const uint32_t* entries, uint32_t crc, const uint8_t* data, size_t length) {
  while (length--) crc = crc >> 8 ^ entries[(crc ^ *data++) & 0xff];
  return crc;
}

struct model {
  int width;
  uint32_t poly, value;
};

void takes_a_model(struct model* model, const uint8_t* data, size_t length) {
  for (size_t i = 0; i < 8 * length; i++) {
    const int top = (model->value >> (model->width - 1) ^ data[i / 8] >> (7 - i % 8)) & 1;
    model->value = model->value << 1 ^ (top ? model->poly : 0);
  }
}

uint32_t takes_parameters(const uint8_t* data, size_t length, int width, uint32_t poly,
                          uint32_t init, uint32_t xorout) {
  struct model model = {width, poly, init};
  takes_a_model(&model, data, length);
  return model.value ^ xorout;
}

// It compares two bits that lie in different places, and so is right only for a byte of 0.
void misplaces_a_bit(uint32_t* crc, uint8_t byte) {
  for (int i = 0; i < 8; i++, byte <<= 1)
    *crc = *crc << 1 ^ ((byte & 0x80) != (*crc & 0x80000000) ? 0x04c11db7 : 0);
}

// It takes one step too many after each byte.
uint16_t nine_steps(const uint8_t* data, int length) {
  uint16_t crc = 0;
  while (length--) crc = shift(with_byte(crc, *data++), 0);
  return crc;
}

// A scrambler's register, whose polynomial is no CRC's.
uint16_t scrambles(uint16_t state) { return state << 1 ^ (state >> 15 ? 0x2d : 0); }
