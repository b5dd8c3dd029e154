// DES as its standard describes it. A real program would fill `boxes` from the standard too.

#include <stdint.h>
#include <stdio.h>

static const uint8_t first_order[64] = {
    58, 50, 42, 34, 26, 18, 10, 2,  60, 52, 44, 36, 28, 20, 12, 4,  62, 54, 46, 38, 30, 22,
    14, 6,  64, 56, 48, 40, 32, 24, 16, 8,  57, 49, 41, 33, 25, 17, 9,  1,  59, 51, 43, 35,
    27, 19, 11, 3,  61, 53, 45, 37, 29, 21, 13, 5,  63, 55, 47, 39, 31, 23, 15, 7};
static const uint8_t round_order[32] = {16, 7, 20, 21, 29, 12, 28, 17, 1,  15, 23,
                                        26, 5, 18, 31, 10, 2,  8,  24, 14, 32, 27,
                                        3,  9, 19, 13, 30, 6,  22, 11, 4,  25};
extern const uint8_t boxes[8][64], last_order[64], key_order[56], subkey_order[48];

static uint64_t permute(uint64_t in, int width, const uint8_t* order, int size) {
  uint64_t out = 0;
  for (int i = 0; i < size; i++) out = out << 1 | (in >> (width - order[i]) & 1);
  return out;
}

void des_subkeys(uint64_t key, uint64_t* subkeys) {
  uint64_t both = permute(key, 64, key_order, 56);
  uint32_t c = both >> 28, d = both & 0xfffffff;
  for (int i = 0; i < 16; i++) {
    int n = i < 2 || i == 8 || i == 15 ? 1 : 2;
    c = (c << n | c >> (28 - n)) & 0xfffffff;
    d = (d << n | d >> (28 - n)) & 0xfffffff;
    subkeys[i] = permute((uint64_t)c << 28 | d, 56, subkey_order, 48);
  }
}

static uint32_t des_mangle(uint32_t half, uint64_t subkey) {
  uint64_t ring = (uint64_t)half << 33 | (uint64_t)half << 1 | half >> 31;
  uint32_t out = 0;
  for (int i = 0; i < 8; i++) {
    int six = (ring >> (28 - 4 * i) ^ subkey >> (42 - 6 * i)) & 63;
    out = out << 4 | boxes[i][(six & 32) | (six & 1) << 4 | (six >> 1 & 15)];
  }
  return permute(out, 32, round_order, 32);
}

uint64_t des_block(uint64_t block, const uint64_t* subkeys, int backwards) {
  block = permute(block, 64, first_order, 64);
  for (int i = 0; i < 16; i++)
    block = block << 32 | (block >> 32 ^ des_mangle(block, subkeys[backwards ? 15 - i : i]));
  return permute(block << 32 | block >> 32, 64, last_order, 64);
}

uint64_t des_thrice(uint64_t block, const uint64_t* subkeys) {
  return des_block(des_block(des_block(block, subkeys, 0), subkeys + 16, 1), subkeys + 32, 0);
}

void des_chained(uint64_t* blocks, int count, uint64_t last, const uint64_t* subkeys) {
  for (int i = 0; i < count; i++) last = blocks[i] = des_thrice(blocks[i] ^ last, subkeys);
}

int check_pin(const char* card, uint64_t sealed, const uint64_t* subkeys) {
  unsigned long long account;
  if (sscanf(card, "%llx", &account) != 1) return -1;
  uint64_t pin = des_block(sealed, subkeys, 1) ^ account;
  if (pin >> 60 != 0) printf("bad format\n");
  return pin >> 40 & 0xffff;
}

uint64_t reverse_bits(uint64_t x) {
  x = (x >> 1 & 0x5555555555555555) | (x & 0x5555555555555555) << 1;
  x = (x >> 2 & 0x3333333333333333) | (x & 0x3333333333333333) << 2;
  x = (x >> 4 & 0x0f0f0f0f0f0f0f0f) | (x & 0x0f0f0f0f0f0f0f0f) << 4;
  return __builtin_bswap64(x);
}

uint64_t small_feistel(uint64_t block, const uint32_t* keys) {
  uint32_t left = block >> 32, right = block;
  for (int i = 0; i < 44; i++) {
    uint32_t mixed =
        ((left << 1 | left >> 31) & (left << 8 | left >> 24)) ^ (left << 2 | left >> 30);
    mixed ^= right ^ keys[i];
    right = left, left = mixed;
  }
  return (uint64_t)left << 32 | right;
}
