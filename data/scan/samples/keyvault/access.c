// A small key server: who may connect, and the tags on its tokens.

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  size_t block, size, state_size;
  void (*starts)(void*);
  void (*update)(void*, const uint8_t*, size_t);
  void (*finish)(void*, uint8_t*);
} kv_md;
typedef struct {
  const kv_md* md;
  uint64_t inner[32], outer[32];
} kv_hmac;

static void kv_xor_fill(uint8_t* pad, size_t n, const uint8_t* key, size_t len, uint8_t with) {
  memset(pad, with, n);
  while (len--) pad[len] ^= key[len];
}

int kv_hmac_starts(kv_hmac* h, const kv_md* md, const uint8_t* key, size_t len) {
  uint8_t pad[128], sum[64];
  if (md == NULL || md->state_size > sizeof h->inner) return -1;
  h->md = md;
  if (len > md->block) {
    md->starts(h->inner);
    md->update(h->inner, key, len);
    md->finish(h->inner, sum);
    key = sum;
    len = md->size;
  }
  kv_xor_fill(pad, md->block, key, len, 0x36);
  md->starts(h->inner);
  md->update(h->inner, pad, md->block);
  kv_xor_fill(pad, md->block, key, len, 0x5c);
  md->starts(h->outer);
  md->update(h->outer, pad, md->block);
  return 0;
}

void kv_hmac_update(kv_hmac* h, const uint8_t* data, size_t len) {
  h->md->update(h->inner, data, len);
}

void kv_hmac_finish(kv_hmac* h, uint8_t* tag) {
  uint8_t sum[64];
  h->md->finish(h->inner, sum);
  h->md->update(h->outer, sum, h->md->size);
  h->md->finish(h->outer, tag);
}

int kv_hmac_once(const kv_md* md, const uint8_t* key, size_t key_len, const uint8_t* data,
                 size_t len, uint8_t* tag) {
  kv_hmac h;
  int ret = kv_hmac_starts(&h, md, key, key_len);
  if (ret != 0) return ret;
  kv_hmac_update(&h, data, len);
  kv_hmac_finish(&h, tag);
  return 0;
}

size_t kv_issue_token(const kv_md* md, const uint8_t key[32], const char* user, uint32_t expiry,
                      uint8_t* out) {
  size_t n = strnlen(user, 63);
  out[0] = 1;
  out[1] = n;
  memcpy(out + 2, user, n);
  memcpy(out + 2 + n, &expiry, 4);
  n += 6;
  return kv_hmac_once(md, key, 32, out, n, out + n) == 0 ? n + md->size : 0;
}

typedef struct {
  uint64_t hi, lo;
} kv_ip6;
typedef struct {
  kv_ip6 net, mask;
  unsigned quota;
} kv_zone;
typedef struct {
  kv_ip6 net, mask;
  uint32_t uid, slot, slot_mask;
  int allow;
} kv_grant;

static int kv_mask_bits(kv_ip6 m) {
  return __builtin_popcountll(m.hi) + __builtin_popcountll(m.lo);
}

int kv_zone_of(const kv_zone* z, size_t n, kv_ip6 ip, const kv_zone** out) {
  int most = -1;
  for (size_t i = 0; i < n; i++) {
    if ((ip.hi & z[i].mask.hi) != z[i].net.hi || (ip.lo & z[i].mask.lo) != z[i].net.lo) continue;
    int bits = kv_mask_bits(z[i].mask);
    if (bits > most) {
      most = bits;
      *out = &z[i];
    }
  }
  return most;
}

int kv_allowed(const kv_grant* g, size_t n, kv_ip6 ip, uint32_t uid, uint32_t slot) {
  while (n--) {
    if (g[n].uid != UINT32_MAX && g[n].uid != uid) continue;
    if (((ip.hi ^ g[n].net.hi) & g[n].mask.hi) | ((ip.lo ^ g[n].net.lo) & g[n].mask.lo)) continue;
    if ((slot & g[n].slot_mask) == g[n].slot) return g[n].allow;
  }
  return 0;
}

typedef struct kv_name {
  struct kv_name* side[2];
  size_t byte;
  uint8_t bit;
  const char* label;
} kv_name;

const kv_name* kv_name_find(const kv_name* n, const char* label) {
  size_t len = strlen(label);
  if (n == NULL) return NULL;
  while (n->label == NULL) {
    uint8_t c = n->byte < len ? label[n->byte] : 0;
    n = n->side[(c & n->bit) != 0];
  }
  return strcmp(n->label, label) == 0 ? n : NULL;
}
