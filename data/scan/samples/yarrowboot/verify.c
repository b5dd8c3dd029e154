// A boot loader's image check and pairing: 32-bit words, powers that can pause, a multiplier unit.

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define WORDS 64
struct rom_key {
  uint32_t words, n0inv, exponent, n[WORDS], rr[WORDS];
};
struct image {
  uint32_t magic, version, size, key_id, sig[WORDS];
  uint8_t body[];
};
struct mm_unit {
  volatile uint32_t ctrl, status, a[WORDS], b[WORDS], n[WORDS], z[WORDS];
};
enum phase { ENTER, SQUARE, MULTIPLY, LEAVE, DONE };
struct job {
  const struct rom_key* key;
  const uint32_t* e;
  int bit;
  enum phase phase;
  uint32_t base[WORDS], acc[WORDS];
};
extern const struct rom_key rom_keys[4];
extern struct mm_unit MM;
void digest(const void* p, uint32_t n, uint32_t out[8]);
uint32_t fuse_read(int row), ticks(void);
void console(const char* s), radio_poll(void), jump_to(const void* entry);
bool radio_swap(uint32_t* words, int n);
static const uint32_t unity[WORDS] = {1};

static uint32_t sub_words(uint32_t* r, const uint32_t* a, const uint32_t* b, int n) {
  int64_t c = 0;
  for (int i = 0; i < n; ++i) {
    c += (int64_t)a[i] - b[i];
    r[i] = (uint32_t)c;
    c >>= 32;
  }
  return (uint32_t)-c;
}
static uint32_t add_words(uint32_t* r, const uint32_t* b, int n) {
  uint32_t c = 0;
  for (; n; --n, ++r, ++b) {
    uint32_t s = *r + c;
    c = s < c;
    *r = s + *b;
    c += *r < s;
  }
  return c;
}
static bool below(const uint32_t* a, const struct rom_key* k) {
  uint32_t t[WORDS];
  return sub_words(t, a, k->n, k->words);
}

static void mont(const struct rom_key* k, uint32_t* r, const uint32_t* a, const uint32_t* b) {
  uint32_t q[WORDS], t[WORDS];
  unsigned __int128 s = 0;
  int n = k->words;
  for (int col = 0; col < 2 * n; ++col) {
    for (int i = col < n ? 0 : col - n + 1; i <= col && i < n; ++i) {
      s += (uint64_t)a[i] * b[col - i];
      if (i < col) s += (uint64_t)q[i] * k->n[col - i];
    }
    if (col < n) {
      q[col] = (uint32_t)s * k->n0inv;
      s += (uint64_t)q[col] * k->n[0];
    } else
      t[col - n] = (uint32_t)s;
    s >>= 32;
  }
  if (sub_words(r, t, k->n, n) > s) memcpy(r, t, 4 * n);
}

void key_finish(struct rom_key* k) {
  uint32_t y = 1;
  for (uint32_t bit = 2; bit; bit <<= 1)
    if (k->n[0] * y & bit) y |= bit;
  k->n0inv = -y;
  memcpy(k->rr, unity, sizeof unity);
  for (uint32_t i = 64 * k->words; i; --i)
    if (add_words(k->rr, k->rr, k->words) || !below(k->rr, k))
      sub_words(k->rr, k->rr, k->n, k->words);
}

void open_f4(const struct rom_key* k, uint32_t* out, const uint32_t* sig) {
  uint32_t ping[WORDS], pong[WORDS];
  mont(k, ping, k->rr, sig);
  for (int i = 0; i < 8; ++i) {
    mont(k, pong, ping, ping);
    mont(k, ping, pong, pong);
  }
  mont(k, out, sig, ping);
}

bool open_small(const struct rom_key* k, uint32_t* out, const uint32_t* sig) {
  uint32_t s[WORDS];
  if (!below(sig, k)) return false;
  mont(k, s, sig, k->rr);
  switch (k->exponent) {
    case 17:
      mont(k, s, s, s);
      mont(k, s, s, s); /* fall through */
    case 5:
      mont(k, s, s, s); /* fall through */
    case 3:
      mont(k, s, s, s);
      mont(k, out, s, sig);
      return true;
    case 65537:
      open_f4(k, out, sig);
      return true;
  }
  return false;
}

bool job_run(struct job* j, int budget) {
  while (j->phase != DONE && budget-- > 0) {
    switch (j->phase) {
      case ENTER:
        mont(j->key, j->base, j->base, j->key->rr);
        mont(j->key, j->acc, unity, j->key->rr);
        j->phase = SQUARE;
        break;
      case SQUARE:
        if (j->bit-- == 0) {
          j->phase = LEAVE;
          break;
        }
        mont(j->key, j->acc, j->acc, j->acc);
        if (j->e[j->bit >> 5] & 1u << (j->bit & 31)) j->phase = MULTIPLY;
        break;
      case MULTIPLY:
        mont(j->key, j->acc, j->acc, j->base);
        j->phase = SQUARE;
        break;
      default:
        mont(j->key, j->acc, j->acc, unity);
        j->phase = DONE;
    }
  }
  return j->phase == DONE;
}

void job_start(struct job* j, const struct rom_key* k, const uint32_t* base, const uint32_t* e,
               int bits) {
  j->key = k;
  j->e = e;
  j->bit = bits;
  j->phase = ENTER;
  memcpy(j->base, base, 4 * k->words);
}

void pair_power(const struct rom_key* group, uint32_t* value, const uint32_t secret[8]) {
  static struct job j;
  job_start(&j, group, value, secret, 256);
  while (!job_run(&j, 4)) radio_poll();
  memcpy(value, j.acc, 4 * group->words);
  memset(&j, 0, sizeof j);
}

void power_masked(const struct rom_key* k, uint32_t* x, const uint8_t* e, uint32_t len) {
  uint32_t acc[WORDS], trial[WORDS];
  mont(k, x, x, k->rr);
  mont(k, acc, k->rr, unity);
  for (uint32_t i = 0; i < len << 3; ++i) {
    uint32_t keep = (e[i >> 3] >> (~i & 7) & 1) - 1u;
    mont(k, acc, acc, acc);
    mont(k, trial, acc, x);
    for (uint32_t w = 0; w < k->words; ++w) acc[w] = trial[w] ^ (keep & (trial[w] ^ acc[w]));
  }
  mont(k, x, acc, unity);
}

void power_by_script(const struct rom_key* k, uint32_t* x, const uint8_t* script) {
  uint32_t odd[4][WORDS];
  mont(k, odd[0], x, k->rr);
  mont(k, x, odd[0], odd[0]);
  mont(k, odd[1], odd[0], x);
  mont(k, odd[2], odd[1], x);
  mont(k, odd[3], odd[2], x);
  memcpy(x, odd[*script++ & 3], 4 * k->words);
  for (; *script; ++script) {
    for (int n = *script >> 3; n; --n) mont(k, x, x, x);
    if (*script & 4) mont(k, x, x, odd[*script & 3]);
  }
  mont(k, x, x, unity);
}

static int unit_product(uint32_t* z, const uint32_t* a, const uint32_t* b, uint32_t n) {
  uint32_t start = ticks(), i;
  for (i = 0; i < n; ++i) {
    MM.a[i] = a[i];
    MM.b[i] = b[i];
  }
  MM.ctrl = n << 8 | 1;
  while (MM.status & 1)
    if (ticks() - start > 5000) return -1;
  for (i = 0; i < n; ++i) z[i] = MM.z[i];
  return 0;
}

int open_with_unit(const struct rom_key* k, uint32_t* out, const uint32_t* sig) {
  uint32_t mask = 0x80000000u;
  int err = 0;
  if (!k->exponent) return -2;
  for (uint32_t i = 0; i < k->words; ++i) {
    MM.n[i] = k->n[i];
    out[i] = sig[i];
  }
  while (!(k->exponent & mask)) mask >>= 1;
  while ((mask >>= 1) && !err) {
    err = unit_product(out, out, out, k->words);
    if (k->exponent & mask) err |= unit_product(out, out, sig, k->words);
  }
  MM.ctrl = 0;
  return err;
}

bool signature_ok(const struct rom_key* k, const uint32_t* sig, const uint32_t hash[8]) {
  uint32_t m[WORDS], bad = 0, i;
  if (!open_small(k, m, sig)) return false;
  for (i = 0; i < 8; ++i) bad |= m[i] ^ hash[i];
  bad |= m[i++] ^ 0xffffff00;
  for (; i < k->words - 1; ++i) bad |= ~m[i];
  return !(bad | (m[i] ^ 0x0001ffff));
}

void halve_times(const struct rom_key* k, uint32_t* a, unsigned count) {
  while (count--) {
    uint32_t c = a[0] & 1 ? add_words(a, k->n, k->words) : 0;
    for (int i = k->words; i--;) {
      uint32_t low = a[i] & 1;
      a[i] = c << 31 | a[i] >> 1;
      c = low;
    }
  }
}

void share_at(const struct rom_key* k, uint32_t* y, const uint32_t (*coef)[WORDS], int degree,
              const uint32_t* x) {
  uint32_t xm[WORDS];
  mont(k, xm, x, k->rr);
  memcpy(y, coef[degree], 4 * k->words);
  while (degree--) {
    mont(k, y, y, xm);
    if (add_words(y, coef[degree], k->words) || !below(y, k)) sub_words(y, y, k->n, k->words);
  }
}

int32_t supply_filter(int32_t state[2], const int16_t* adc, int n) {
  while (n--) {
    int32_t y =
        (int32_t)(((int64_t)state[0] * 31130 - (int64_t)state[1] * 14786) >> 14) + *adc++ * 40;
    state[1] = state[0];
    state[0] = y;
  }
  return state[0] >> 14;
}

uint32_t jitter_skip(uint32_t seed, uint32_t steps) {
  uint32_t mul = 1664525, inc = 1013904223;
  for (; steps; steps >>= 1) {
    if (steps & 1) seed = seed * mul + inc;
    inc *= mul + 1;
    mul *= mul;
  }
  return seed;
}

int boot_slot(const struct image* im) {
  uint32_t h[8];
  if (im->magic != 0x59424f54 || im->key_id > 3 || im->size > 0x70000) return -1;
  if (fuse_read(0) >> im->key_id & 1) {
    console("key revoked");
    return -2;
  }
  if (im->version < (uint32_t)__builtin_popcount(fuse_read(1))) return -3;
  digest(im->body, im->size, h);
  if (!signature_ok(&rom_keys[im->key_id], im->sig, h)) {
    console("bad signature");
    return -4;
  }
  jump_to(im->body);
  return 0;
}

bool pair_with_tool(const struct rom_key* group, const uint32_t secret[8], uint32_t session[8]) {
  uint32_t v[WORDS] = {2};
  int tries = 0;
  pair_power(group, v, secret);
  while (!radio_swap(v, group->words))
    if (++tries == 5) {
      console("no tool");
      return false;
    }
  if (!below(v, group)) return false;
  pair_power(group, v, secret);
  digest(v, 4 * group->words, session);
  return true;
}

int boot_selftest(void) {
  struct rom_key k = {2, 0, 65537, {0x89abcdef, 0xf1234567}, {0}};
  struct job j;
  uint32_t s[WORDS] = {5, 6}, a[WORDS], b[WORDS] = {5, 6};
  key_finish(&k);
  open_small(&k, a, s);
  job_start(&j, &k, s, &k.exponent, 17);
  job_run(&j, 99);
  power_masked(&k, b, (const uint8_t*)"\1\0\1", 3);
  power_by_script(&k, s, (const uint8_t*)"\0\204");
  return memcmp(a, b, 8) || memcmp(a, j.acc, 8) || memcmp(a, s, 8);
}
