// A kernel-like network core: segment authentication, name filters and small arithmetic.

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct shash {
  unsigned blocksize, digestsize;
  int (*init)(void*);
  int (*update)(void*, const uint8_t*, unsigned);
  int (*final)(void*, uint8_t*);
};
struct auth_desc {
  const struct shash* alg;
  void* state;
  uint8_t ipad[128], opad[128];
};

int auth_setkey(struct auth_desc* d, const uint8_t* key, unsigned len) {
  unsigned bs = d->alg->blocksize;
  if (bs > sizeof d->ipad) return -EINVAL;
  if (len > bs) {
    int err = d->alg->init(d->state) ?: d->alg->update(d->state, key, len) ?: d->alg->final(d->state, d->ipad);
    if (err) return err;
    len = d->alg->digestsize;
  } else {
    memcpy(d->ipad, key, len);
  }
  memset(d->ipad + len, 0, bs - len);
  memcpy(d->opad, d->ipad, bs);
  for (unsigned i = 0; i < bs; i++) {
    d->ipad[i] ^= 0x36;
    d->opad[i] ^= 0x5c;
  }
  return 0;
}

int auth_digest(struct auth_desc* d, const uint8_t* data, unsigned len, uint8_t* out) {
  const struct shash* h = d->alg;
  void* s = d->state;
  int err = h->init(s) ?: h->update(s, d->ipad, h->blocksize) ?: h->update(s, data, len) ?: h->final(s, out);
  if (err) return err;
  return h->init(s) ?: h->update(s, d->opad, h->blocksize) ?: h->update(s, out, h->digestsize) ?: h->final(s, out);
}

bool ifname_glob(const char* pat, const char* name) {
  const char *retry_pat = NULL, *retry_name = NULL;
  while (*name) {
    switch (*pat) {
      case '*':
        retry_pat = ++pat;
        retry_name = name;
        continue;
      case '?':
        break;
      default:
        if (*pat == *name) break;
        if (!retry_pat) return false;
        pat = retry_pat;
        name = ++retry_name;
        continue;
    }
    pat++;
    name++;
  }
  return pat[strspn(pat, "*")] == '\0';
}

uint64_t int_power(uint64_t base, unsigned exp) {
  uint64_t result = 1;
  for (; exp; exp >>= 1, base *= base)
    if (exp & 1) result *= base;
  return result;
}

uint64_t int_root(uint64_t x) {
  uint64_t y = 0;
  for (uint64_t m = 1ull << 62; m; m >>= 2) {
    uint64_t b = y + m;
    y >>= 1;
    if (x >= b) {
      x -= b;
      y += m;
    }
  }
  return y;
}
