// MD5 as a student might write it: constants from the sine, and a context on the heap.

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct md5 {
  uint32_t state[4];
  uint64_t length;
  uint32_t block[16];
};

static uint32_t turn(uint32_t word, int by) {
  __asm__("roll %%cl, %0" : "+r"(word) : "c"(by));
  return word;
}

void md5_mix(struct md5* md5) {
  static const int turns[] = {7, 12, 17, 22, 5, 9, 14, 20, 4, 11, 16, 23, 6, 10, 15, 21};
  uint32_t a = md5->state[0], b = md5->state[1], c = md5->state[2], d = md5->state[3];
  for (int i = 0; i < 64; i++) {
    const uint32_t mixed[] = {d ^ (b & (c ^ d)), c ^ (d & (b ^ c)), b ^ c ^ d, c ^ (b | ~d)};
    const int place[] = {i, 5 * i + 1, 3 * i + 5, 7 * i};
    const uint32_t sine = floor(fabs(sin(i + 1)) * pow(2, 32));
    const uint32_t sum = a + mixed[i / 16] + sine + md5->block[place[i / 16] % 16];
    a = d, d = c, c = b;
    b += turn(sum, turns[i / 16 * 4 + i % 4]);
  }
  md5->state[0] += a, md5->state[1] += b, md5->state[2] += c, md5->state[3] += d;
}

struct md5* md5_new(void) {
  struct md5* md5 = malloc(sizeof *md5);
  *md5 = (struct md5){{0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476}};
  return md5;
}

void md5_add(struct md5* md5, const char* data, size_t length) {
  while (length > 0) {
    const size_t held = md5->length % 64, taken = length < 64 - held ? length : 64 - held;
    memcpy((char*)md5->block + held, data, taken);
    md5->length += taken, data += taken, length -= taken;
    if (held + taken == 64) md5_mix(md5);
  }
}

void wipe(void* secret, size_t size);  // Another file would define it.

void md5_end(struct md5* md5, uint8_t* digest) {
  const uint64_t bits = 8 * md5->length;
  const char padding[64] = {-128};
  md5_add(md5, padding, 1 + (55 - md5->length) % 64);
  md5_add(md5, (const char*)&bits, 8);
  memcpy(digest, md5->state, 16);
  wipe(md5, sizeof *md5);
}

void md5_end_and_free(uint8_t* digest, struct md5* md5) {
  md5_end(md5, digest);
  free(md5);
}

uint8_t* md5_of_text(const char* text) {
  struct md5* md5 = md5_new();
  uint8_t* digest = malloc(16);
  md5_add(md5, text, strlen(text));
  md5_end_and_free(digest, md5);
  return digest;
}
