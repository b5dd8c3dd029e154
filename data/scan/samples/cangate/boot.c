// Firmware of a CAN-to-Ethernet gateway: the boot check and authenticated diagnostics.

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define WORDS 128u
#define ROL(x, n) (((x) << (n)) | ((x) >> (32 - (n))))

typedef struct {
  uint16_t N[WORDS], RR[WORDS], N0Inv;
} BootKey;
typedef struct {
  uint32_t H[5], Count;
  uint8_t Block[64];
} Sha;
typedef struct {
  Sha Hash;
  uint8_t Key[64];
} Mac;

static void Big_MontMul(const BootKey* key, uint16_t* out, const uint16_t* a, const uint16_t* b) {
  uint16_t t[WORDS + 1u] = {0u};
  int32_t borrow = 0;
  for (uint16_t i = 0u; i < WORDS; i++) {
    uint16_t q = (uint16_t)((t[0] + (uint32_t)a[i] * b[0]) * key->N0Inv);
    uint64_t acc = 0u;
    for (uint16_t j = 0u; j < WORDS; j++) {
      acc += t[j] + (uint64_t)a[i] * b[j] + (uint64_t)q * key->N[j];
      if (j != 0u) {
        t[j - 1u] = (uint16_t)acc;
      }
      acc >>= 16;
    }
    acc += t[WORDS];
    t[WORDS - 1u] = (uint16_t)acc;
    t[WORDS] = (uint16_t)(acc >> 16);
  }
  for (uint16_t j = 0u; j < WORDS; j++) {
    borrow += t[j] - key->N[j];
    out[j] = (uint16_t)borrow;
    borrow >>= 16;
  }
  if (borrow + t[WORDS] < 0) {
    memcpy(out, t, 2u * WORDS);
  }
}

void Rsa_PowF4(const BootKey* key, uint16_t* inout) {
  uint16_t x[WORDS];
  Big_MontMul(key, x, inout, key->RR);
  for (uint8_t i = 0u; i < 16u; i++) {
    Big_MontMul(key, x, x, x);
  }
  Big_MontMul(key, x, x, inout);
  memcpy(inout, x, sizeof x);
}

void Rsa_PowSmall(const BootKey* key, uint16_t* out, const uint16_t* in, uint32_t e) {
  uint16_t base[WORDS], one[WORDS] = {1u};
  Big_MontMul(key, base, in, key->RR);
  Big_MontMul(key, out, one, key->RR);
  for (uint32_t bit = 0x80000000u; bit != 0u; bit >>= 1) {
    Big_MontMul(key, out, out, out);
    if ((e & bit) != 0u) {
      Big_MontMul(key, out, out, base);
    }
  }
  Big_MontMul(key, out, out, one);
}

void Rsa_Public(const BootKey* key, uint8_t* block) {
  uint16_t w[WORDS];
  for (uint16_t i = 0u; i < WORDS; i++) {
    w[WORDS - 1u - i] = (uint16_t)(block[2u * i] << 8) | block[2u * i + 1u];
  }
  Rsa_PowF4(key, w);
  for (uint16_t i = 0u; i < WORDS; i++) {
    block[2u * i] = (uint8_t)(w[WORDS - 1u - i] >> 8);
    block[2u * i + 1u] = (uint8_t)w[WORDS - 1u - i];
  }
}

static void Sha_Block(Sha* s) {
  uint32_t w[80], a = s->H[0], b = s->H[1], c = s->H[2], d = s->H[3], e = s->H[4];
  for (int i = 0; i < 80; i++) {
    const uint8_t* p = &s->Block[4 * (i & 15)];
    w[i] = i < 16 ? (uint32_t)p[0] << 24 | p[1] << 16 | p[2] << 8 | p[3]
                  : ROL(w[i - 3] ^ w[i - 8] ^ w[i - 14] ^ w[i - 16], 1);
    uint32_t f = i < 20   ? (d ^ (b & (c ^ d))) + 0x5A827999u
                 : i < 40 ? (b ^ c ^ d) + 0x6ED9EBA1u
                 : i < 60 ? ((b & c) | (d & (b | c))) + 0x8F1BBCDCu
                          : (b ^ c ^ d) + 0xCA62C1D6u;
    f += ROL(a, 5) + e + w[i];
    e = d;
    d = c;
    c = ROL(b, 30);
    b = a;
    a = f;
  }
  s->H[0] += a;
  s->H[1] += b;
  s->H[2] += c;
  s->H[3] += d;
  s->H[4] += e;
}

static void Sha_Init(Sha* s) {
  s->H[0] = 0x67452301u;
  s->H[1] = 0xEFCDAB89u;
  s->H[2] = 0x98BADCFEu;
  s->H[3] = 0x10325476u;
  s->H[4] = 0xC3D2E1F0u;
  s->Count = 0u;
}

static void Sha_Put(Sha* s, uint8_t byte) {
  s->Block[s->Count++ & 63u] = byte;
  if ((s->Count & 63u) == 0u) {
    Sha_Block(s);
  }
}

static void Sha_Done(Sha* s, uint8_t* out) {
  uint64_t bits = (uint64_t)s->Count * 8u;
  Sha_Put(s, 0x80u);
  while ((s->Count & 63u) != 56u) {
    Sha_Put(s, 0u);
  }
  for (int i = 56; i >= 0; i -= 8) {
    Sha_Put(s, (uint8_t)(bits >> i));
  }
  for (int i = 0; i < 20; i++) {
    out[i] = (uint8_t)(s->H[i / 4] >> (24 - 8 * (i % 4)));
  }
}

void Mac_Start(Mac* m, const uint8_t key[16]) {
  memset(m->Key, 0, sizeof m->Key);
  memcpy(m->Key, key, 16u);
  Sha_Init(&m->Hash);
  for (uint8_t i = 0u; i < 64u; i++) {
    Sha_Put(&m->Hash, m->Key[i] ^ 0x36u);
  }
}

void Mac_Finish(Mac* m, uint8_t tag[20]) {
  Sha_Done(&m->Hash, tag);
  Sha_Init(&m->Hash);
  for (uint8_t i = 0u; i < 64u; i++) {
    Sha_Put(&m->Hash, m->Key[i] ^ 0x5Cu);
  }
  for (uint8_t i = 0u; i < 20u; i++) {
    Sha_Put(&m->Hash, tag[i]);
  }
  Sha_Done(&m->Hash, tag);
}

void Mac_Compute(const uint8_t key[16], const uint8_t* data, uint16_t len, uint8_t tag[20]) {
  Mac m;
  Mac_Start(&m, key);
  while (len-- != 0u) {
    Sha_Put(&m.Hash, *data++);
  }
  Mac_Finish(&m, tag);
}

typedef struct {
  uint8_t Key[16], Seed[8], Failures;
  bool Unlocked;
} DiagSession;

uint8_t Diag_SecurityAccess(DiagSession* s, const uint8_t* request, uint8_t len) {
  uint8_t tag[20];
  if (len != 10u) {
    return 0x13u;
  }
  if (s->Failures >= 3u) {
    return 0x36u;
  }
  Mac_Compute(s->Key, s->Seed, sizeof s->Seed, tag);
  s->Unlocked = memcmp(tag, &request[2], 8u) == 0;
  s->Failures = s->Unlocked ? 0u : s->Failures + 1u;
  return s->Unlocked ? 0u : 0x35u;
}
