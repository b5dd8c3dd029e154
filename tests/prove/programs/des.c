// DES straight from its tables, on blocks and keys that are integers.

#include <stdint.h>

static const uint8_t first[] = {58, 50, 42, 34, 26, 18, 10, 2, 60, 52, 44, 36, 28, 20, 12, 4,
                                62, 54, 46, 38, 30, 22, 14, 6, 64, 56, 48, 40, 32, 24, 16, 8,
                                57, 49, 41, 33, 25, 17, 9,  1, 59, 51, 43, 35, 27, 19, 11, 3,
                                61, 53, 45, 37, 29, 21, 13, 5, 63, 55, 47, 39, 31, 23, 15, 7};
static const uint8_t after_boxes[] = {16, 7, 20, 21, 29, 12, 28, 17, 1,  15, 23,
                                      26, 5, 18, 31, 10, 2,  8,  24, 14, 32, 27,
                                      3,  9, 19, 13, 30, 6,  22, 11, 4,  25};
static const uint8_t key_halves[] = {57, 49, 41, 33, 25, 17, 9,  1,  58, 50, 42, 34, 26, 18,
                                     10, 2,  59, 51, 43, 35, 27, 19, 11, 3,  60, 52, 44, 36,
                                     63, 55, 47, 39, 31, 23, 15, 7,  62, 54, 46, 38, 30, 22,
                                     14, 6,  61, 53, 45, 37, 29, 21, 13, 5,  28, 20, 12, 4};
static const uint8_t round_key[] = {14, 17, 11, 24, 1,  5,  3,  28, 15, 6,  21, 10, 23, 19, 12, 4,
                                    26, 8,  16, 7,  27, 20, 13, 2,  41, 52, 31, 37, 47, 55, 30, 40,
                                    51, 45, 33, 48, 44, 49, 39, 56, 34, 53, 46, 42, 50, 36, 29, 32};
static const char boxes[8][65] = {
    "e4d12fb83a6c59070f74e2d1a6cb953841e8d62bfc973a50fc8249175b3ea06d",
    "f18e6b34972dc05a3d47f28ec01a69b50e7ba4d158c6932fd8a13f42b67c05e9",
    "a09e63f51dc7b428d709346a285ecbf1d6498f30b12c5ae71ad069874fe3b52c",
    "7de3069a1285bc4fd8b56f03472c1ae9a690cb7df13e52843f06a1d8945bc72e",
    "2c417ab6853fd0e9eb2c47d150fa3986421bad78f9c5630eb8c71e2d6f09a453",
    "c1af92680d34e75baf427c9561de0b389ef528c3704a1db6432c95fabe17608d",
    "4b2ef08d3c975a61d0b7491ae35c2f8614bdc37eaf6805926bd814a7950fe23c",
    "d2846fb1a93e50c71fd8a374c56b0e927b419ce206adf35821e74a8dfc90356b"};

static uint64_t pick(uint64_t from, int width, const uint8_t* bits, int count) {
  uint64_t picked = 0;
  for (int i = 0; i < count; i++) picked = picked << 1 | (from >> (width - bits[i]) & 1);
  return picked;
}

void des_keys(uint64_t key, uint64_t* keys) {
  key = pick(key, 64, key_halves, 56);
  for (int i = 0; i < 16; i++) {
    const int by = 0x8103 >> i & 1 ? 1 : 2;
    const uint64_t c = key >> 28, d = key & 0xfffffff;
    key = ((c << by | c >> (28 - by)) & 0xfffffff) << 28 | ((d << by | d >> (28 - by)) & 0xfffffff);
    keys[i] = pick(key, 56, round_key, 48);
  }
}

#define DES_ROUNDS 16

uint64_t des(uint64_t block, const uint64_t* keys, char way) {
  block = pick(block, 64, first, 64);
  uint32_t left = block >> 32, right = block;
  for (int i = 0; i < DES_ROUNDS; i++) {
    const uint64_t wide = (uint64_t)(right & 1) << 33 | (uint64_t)right << 1 | right >> 31;
    uint32_t mixed = 0;
    for (int box = 0; box < 8; box++) {
      const int in =
          (wide >> (28 - 4 * box) ^ keys[way == 'd' ? DES_ROUNDS - 1 - i : i] >> (42 - 6 * box)) &
          63;
      const char digit = boxes[box][(in & 32) + (in & 1) * 16 + in / 2 % 16];
      mixed = mixed << 4 | (digit + (digit >> 6) * 9) % 16;
    }
    mixed = left ^ pick(mixed, 32, after_boxes, 32);
    left = right, right = mixed;
  }
  block = 0;
  for (int i = 0; i < 64; i++)
    block |= (uint64_t)((i < 32 ? right : left) >> (31 - i % 32) & 1) << (64 - first[i]);
  return block;
}
