// The word after each `is:` is the class of the function below it. The names mislead on purpose.

#include <stddef.h>
#include <stdint.h>
#include <string.h>

// is: crc
unsigned colour(const char* p, int n) {
  unsigned r = 0x1d0f;
  for (int i = 0; i < n * 8; i++) {
    int top = r / 0x8000 % 2, in = (p[i / 8] >> (7 - i % 8)) & 1;
    r = (r + r) & 0xffff;
    if (top != in) r ^= 0x1000 + 0x21;
  }
  return r;
}

static const uint32_t palette[16] = {
    0x00000000, 0x1db71064, 0x3b6e20c8, 0x26d930ac, 0x76dc4190, 0x6b6b51f4, 0x4db26158, 0x5005713c,
    0xedb88320, 0xf00f9344, 0xd6d6a3e8, 0xcb61b38c, 0x9b64c2b0, 0x86d3d2d4, 0xa00ae278, 0xbdbdf21c};

// is: crc
uint32_t paint(const uint8_t* p, size_t n) {
  uint32_t r = ~0u;
  while (n--) {
    r = palette[(r ^ *p) & 15] ^ r >> 4;
    r = palette[(r ^ *p++ >> 4) & 15] ^ r >> 4;
  }
  return ~r;
}

static uint64_t shades[256];

// is: crc
uint64_t shade(uint64_t r, const uint8_t* p, size_t n) {
  if (!shades[1]) {
    for (int i = 0; i < 256; i++) {
      uint64_t v = i;
      for (int k = 8; k; k--) v = v & 1 ? v >> 1 ^ 0x9a6c9329ac4bc9b5 : v >> 1;
      shades[i] = v;
    }
  }
  for (size_t i = 0; i != n; i++) r = shades[(uint8_t)r ^ p[i]] ^ r >> 8;
  return r;
}

// is: crc
uint32_t paint_text(const char* text) { return paint((const uint8_t*)text, strlen(text)); }

// is: none
int crc32_of_picture(uint8_t* picture, size_t n, int* errors) {
  if (n < 8 || picture[0] != 'P') return -1;
  uint32_t stored;
  memcpy(&stored, picture + n - 4, 4);
  if (paint(picture, n - 4) != stored) ++*errors;
  return picture[1];
}

// is: checksum
int volume(const unsigned char* p, int n) {
  long a = 0;
  int i = 0;
  while (i + 1 < n) {
    a += p[i] * 256 + p[i + 1];
    i += 2;
  }
  if (i < n) a += p[i] * 256;
  while (a > 65535) a = a % 65536 + a / 65536;
  return 65535 - a;
}

// is: checksum
uint16_t loudness(const uint64_t* p, size_t n) {
  uint64_t a = 0;
  while (n--) {
    uint64_t v = *p++;
    a += v;
    a += a < v;
  }
  a = (a >> 32) + (uint32_t)a;
  while (a >> 16) a = (a >> 16) + (uint16_t)a;
  return ~a;
}

// is: none
uint32_t checksum(const uint8_t* p, size_t n) {
  uint32_t most = 0;
  while (n--) most = p[n] > most ? p[n] : most;
  return most;
}

// is: hash
uint32_t age(const char* p) {
  uint32_t a = 2166136261u;
  for (; *p; p++) {
    a ^= (uint8_t)*p;
    a += (a << 1) + (a << 4) + (a << 7) + (a << 8) + (a << 24);
  }
  return a;
}

// is: hash
uint32_t height(const uint8_t* p, size_t n) {
  uint32_t a = 0;
  for (size_t i = 0; i < n; i++) {
    a = (a << 4) + p[i];
    uint32_t top = a & 0xf0000000;
    if (top) a ^= top >> 24;
    a &= ~top;
  }
  return a;
}

// is: none
uint64_t hash(const char* p) {
  uint64_t a = 0;
  for (; *p; p++) a = a * 16 + (*p <= '9' ? *p - '0' : *p - 'a' + 10);
  return a;
}

// is: none
void crc_fill(uint8_t* p, size_t n, uint32_t state) {
  while (n--) *p++ = state = state & 1 ? state >> 1 ^ 0x80200003 : state >> 1;
}

// is: checksum
uint32_t pairs_of_socks(const uint8_t* drawer, int n) {
  uint32_t left = 0, right = 0;
  for (int i = 0; i < n; i += 2) left += drawer[i], right += drawer[i + 1];
  return (left << 8) + right;
}
