// A node of a low-power IPv6 mesh: joining a network, on big-endian byte strings.

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define KEY_BYTES 128

// acc = (acc + x) mod m, where x may be acc.
static void addReduce(uint8_t* acc, const uint8_t* x, const uint8_t* m) {
  int carry = 0;
  for (int i = KEY_BYTES - 1; i >= 0; i--, carry >>= 8) acc[i] = carry += acc[i] + x[i];
  if (!carry && memcmp(acc, m, KEY_BYTES) < 0) return;
  carry = 0;
  for (int i = KEY_BYTES - 1; i >= 0; i--, carry >>= 8) acc[i] = carry += acc[i] - m[i];
}

static void mulReduce(uint8_t* a, const uint8_t* b, const uint8_t* m) {
  uint8_t sum[KEY_BYTES] = {0};
  for (int i = 0; i < KEY_BYTES; i++) {
    for (uint8_t bit = 0x80; bit; bit >>= 1) {
      addReduce(sum, sum, m);
      if (b[i] & bit) addReduce(sum, a, m);
    }
  }
  memcpy(a, sum, KEY_BYTES);
}

void watchdogKick(void);

void powReduce(uint8_t* out, const uint8_t* base, const uint8_t* exp, int expBytes,
               const uint8_t* m) {
  memset(out, 0, KEY_BYTES);
  out[KEY_BYTES - 1] = 1;
  while (expBytes--) {
    uint8_t e = *exp++;
    watchdogKick();
    for (int k = 0; k < 8; k++, e <<= 1) {
      mulReduce(out, out, m);
      if (e & 0x80) mulReduce(out, base, m);
    }
  }
}

void powTwoBits(uint8_t* out, const uint8_t* base, const uint8_t* exp, int expBytes,
                const uint8_t* m) {
  uint8_t table[4][KEY_BYTES] = {{0}};
  table[0][KEY_BYTES - 1] = 1;
  for (int i = 1; i < 4; i++) {
    memcpy(table[i], table[i - 1], KEY_BYTES);
    mulReduce(table[i], base, m);
  }
  memcpy(out, table[0], KEY_BYTES);
  for (int i = 0; i < 4 * expBytes; i++) {
    mulReduce(out, out, m);
    mulReduce(out, out, m);
    mulReduce(out, table[exp[i / 4] >> (6 - 2 * (i % 4)) & 3], m);
  }
}

bool rsaRecover(uint8_t* out, const uint8_t* signature, const uint8_t* modulus) {
  static const uint8_t exponent[] = {1, 0, 1};
  if (memcmp(signature, modulus, KEY_BYTES) >= 0) return false;
  powReduce(out, signature, exponent, sizeof exponent, modulus);
  return true;
}

typedef struct {
  uint8_t prime[KEY_BYTES], secret[32], linkKey[32], state;
} Joiner;

void joinPublicValue(const Joiner* j, uint8_t* out) {
  uint8_t generator[KEY_BYTES] = {[KEY_BYTES - 1] = 2};
  powTwoBits(out, generator, j->secret, sizeof j->secret, j->prime);
}

void joinSharedValue(const Joiner* j, const uint8_t* peer, uint8_t* out) {
  powTwoBits(out, peer, j->secret, sizeof j->secret, j->prime);
}

// The chip's digest engine.
typedef struct {
  void (*begin)(void);
  void (*feed)(const void*, unsigned);
  void (*end)(uint8_t*);
} HashEngine;

static void feedPaddedKey(const HashEngine* hw, const uint8_t* key, uint32_t pad) {
  uint32_t block[16] = {0};
  memcpy(block, key, 32);
  for (int i = 0; i < 16; i++) block[i] ^= pad;
  hw->begin();
  hw->feed(block, sizeof block);
}

void micVector(const HashEngine* hw, const uint8_t* key, int parts, const uint8_t* const* data,
               const unsigned* sizes, uint8_t* mic) {
  feedPaddedKey(hw, key, 0x36363636);
  for (int i = 0; i < parts; i++) hw->feed(data[i], sizes[i]);
  hw->end(mic);
  feedPaddedKey(hw, key, 0x5c5c5c5c);
  hw->feed(mic, 32);
  hw->end(mic);
}

void micSingle(const HashEngine* hw, const uint8_t* key, const uint8_t* data, unsigned size,
               uint8_t* mic) {
  micVector(hw, key, 1, &data, &size, mic);
}

int linkSend(const uint8_t* data, unsigned size);
void timerStart(unsigned ms);

int joinOnBeacon(Joiner* j, const HashEngine* hw, const uint8_t* beacon, unsigned size) {
  uint8_t request[2 + KEY_BYTES + 32] = {0x21};
  if (j->state != 0 || size < 4 || !(beacon[1] & 0x80)) return -1;
  request[1] = beacon[2];
  joinPublicValue(j, request + 2);
  micSingle(hw, j->linkKey, request, 2 + KEY_BYTES, request + 2 + KEY_BYTES);
  j->state = 1;
  timerStart(250u << (beacon[3] & 7));
  return linkSend(request, sizeof request);
}
