// AES and SHA-256 from the processor's own instructions.

#include <immintrin.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>

#define TARGET __attribute__((target("aes,sha,sse4.2")))

TARGET static __m128i next_key(__m128i key, __m128i assist) {
  for (int i = 0; i < 3; i++) key ^= _mm_slli_si128(key, 4);
  return key ^ _mm_shuffle_epi32(assist, 0xff);
}

TARGET void aes_expand(const void* key, __m128i* keys) {
  keys[0] = _mm_loadu_si128(key);
  for (int i = 0, constant = 1; i < 10; i++, constant = constant << 1 ^ (constant >> 7) * 0x11b)
    keys[i + 1] =
        next_key(keys[i], _mm_aeskeygenassist_si128(keys[i], 0) ^ _mm_set1_epi32(constant));
}

TARGET void aes_decrypt(const __m128i* keys, const void* in, void* out) {
  __m128i state = _mm_loadu_si128(in) ^ keys[10];
  for (int i = 9; i > 0; i--) state = _mm_aesdec_si128(state, _mm_aesimc_si128(keys[i]));
  _mm_storeu_si128(out, _mm_aesdeclast_si128(state, keys[0]));
}

TARGET void aes_ofb(const __m128i* keys, uint8_t* stream, int* position, const uint8_t* in,
                    uint8_t* out, size_t length) {
  for (size_t i = 0; i < length; i++, *position = (*position + 1) % 16) {
    if (*position == 0) {
      __m128i state = _mm_loadu_si128((void*)stream) ^ keys[0];
      for (int k = 1; k < 10; k++) state = _mm_aesenc_si128(state, keys[k]);
      _mm_storeu_si128((void*)stream, _mm_aesenclast_si128(state, keys[10]));
    }
    out[i] = in[i] ^ stream[*position];
  }
}

static uint32_t roots[64];

void make_roots(void) {
  for (int count = 0, prime = 2, factor; count < 64; prime++) {
    for (factor = 2; prime % factor != 0;) factor++;
    if (factor == prime) roots[count++] = (uint64_t)(cbrt(prime) * 0x1p32);
  }
}

TARGET void sha256_block(uint32_t* h, const __m128i* block) {
  const __m128i swap = _mm_set_epi64x(0x0c0d0e0f08090a0b, 0x0405060700010203);
  __m128i abef = _mm_set_epi32(h[0], h[1], h[4], h[5]), w[16];
  __m128i cdgh = _mm_set_epi32(h[2], h[3], h[6], h[7]);
  for (int i = 0; i < 16; i++) {
    w[i] = i < 4 ? _mm_shuffle_epi8(_mm_loadu_si128(block + i), swap)
                 : _mm_sha256msg2_epu32(_mm_add_epi32(_mm_sha256msg1_epu32(w[i - 4], w[i - 3]),
                                                      _mm_alignr_epi8(w[i - 1], w[i - 2], 4)),
                                        w[i - 1]);
    const __m128i words = _mm_add_epi32(w[i], _mm_loadu_si128((void*)(roots + 4 * i)));
    cdgh = _mm_sha256rnds2_epu32(cdgh, abef, words);
    abef = _mm_sha256rnds2_epu32(abef, cdgh, _mm_shuffle_epi32(words, 0x0e));
  }
  for (int i = 0; i < 4; i++) {
    h[i / 2 * 4 + i % 2] += ((__v4su)abef)[3 - i];
    h[i / 2 * 4 + i % 2 + 2] += ((__v4su)cdgh)[3 - i];
  }
}

TARGET void sha1_block(uint32_t* h, const __m128i* block) {
  const __m128i swap = _mm_set_epi64x(0x0001020304050607, 0x08090a0b0c0d0e0f);
  __m128i abcd = _mm_set_epi32(h[0], h[1], h[2], h[3]), before = abcd, w[20];
  for (int i = 0; i < 20; i++) {
    w[i] = i < 4 ? _mm_shuffle_epi8(_mm_loadu_si128(block + i), swap)
                 : _mm_sha1msg2_epu32(_mm_sha1msg1_epu32(w[i - 4], w[i - 3]) ^ w[i - 2], w[i - 1]);
    const __m128i e = i == 0 ? _mm_add_epi32(_mm_set_epi32(h[4], 0, 0, 0), w[0])
                             : _mm_sha1nexte_epu32(before, w[i]);
    before = abcd;
    abcd = i < 5    ? _mm_sha1rnds4_epu32(abcd, e, 0)
           : i < 10 ? _mm_sha1rnds4_epu32(abcd, e, 1)
           : i < 15 ? _mm_sha1rnds4_epu32(abcd, e, 2)
                    : _mm_sha1rnds4_epu32(abcd, e, 3);
  }
  for (int i = 0; i < 4; i++) h[i] += ((__v4su)abcd)[3 - i];
  h[4] += ((__v4su)_mm_sha1nexte_epu32(before, _mm_setzero_si128()))[3];
}
