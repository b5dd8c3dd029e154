// A BSD-style routing daemon: key agreement, message authentication and host patterns.

#include <ctype.h>
#include <stdint.h>
#include <string.h>

#define NDIG 65  // The top digit stays free, for carries.
typedef struct {
  uint32_t d[NDIG];
} num_t;

static int num_cmp(const num_t* a, const num_t* b) {
  for (int i = NDIG - 1; i >= 0; i--)
    if (a->d[i] != b->d[i]) return (a->d[i] > b->d[i] ? 1 : -1);
  return (0);
}

static int num_isset(const num_t* a, int n) { return ((a->d[n / 32] >> (n % 32)) & 1); }

static void num_addmod(num_t* r, const num_t* a, const num_t* m) {
  int64_t c = 0;
  int i;
  for (i = 0; i < NDIG; i++, c >>= 32) r->d[i] = c += (int64_t)r->d[i] + a->d[i];
  if (num_cmp(r, m) < 0) return;
  for (i = 0, c = 0; i < NDIG; i++, c >>= 32) r->d[i] = c += (int64_t)r->d[i] - m->d[i];
}

static void num_mulmod(num_t* r, const num_t* a, const num_t* b, const num_t* m) {
  num_t t = {{0}};
  for (int i = NDIG * 32 - 1; i >= 0; i--) {
    num_addmod(&t, &t, m);
    if (num_isset(b, i)) num_addmod(&t, a, m);
  }
  *r = t;
}

int num_expmod(num_t* r, const num_t* g, const num_t* e, const num_t* m) {
  num_t acc = {{1}};
  int i = NDIG * 32 - 1;
  if (num_cmp(g, m) >= 0) return (-1);
  while (i >= 0 && !num_isset(e, i)) i--;
  for (; i >= 0; i--) {
    num_mulmod(&acc, &acc, &acc, m);
    if (num_isset(e, i)) num_mulmod(&acc, &acc, g, m);
  }
  *r = acc;
  explicit_bzero(&acc, sizeof(acc));
  return (0);
}

struct group {
  num_t p, g, secret;
};

int dh_exchange(const struct group* grp, num_t* pub) {
  return (num_expmod(pub, &grp->g, &grp->secret, &grp->p));
}

int dh_shared(const struct group* grp, const num_t* theirs, num_t* key) {
  static const num_t one = {{1}};
  if (num_cmp(theirs, &one) <= 0) return (-1);
  return (num_expmod(key, theirs, &grp->secret, &grp->p));
}

struct md {
  void (*init)(void*);
  void (*update)(void*, const void*, size_t);
  void (*final)(uint8_t*, void*);
  size_t len;
};

void auth_mac(const struct md* md, const uint8_t* text, size_t len, const uint8_t* key,
              size_t keylen, uint8_t* digest) {
  uint64_t ctx[32];
  uint8_t pad[64], tk[64];
  size_t i;
  if (keylen > sizeof(pad)) {
    md->init(ctx);
    md->update(ctx, key, keylen);
    md->final(tk, ctx);
    key = tk;
    keylen = md->len;
  }
  for (i = 0; i < sizeof(pad); i++) pad[i] = (i < keylen ? key[i] : 0) ^ 0x36;
  md->init(ctx);
  md->update(ctx, pad, sizeof(pad));
  md->update(ctx, text, len);
  md->final(digest, ctx);
  for (i = 0; i < sizeof(pad); i++) pad[i] ^= 0x36 ^ 0x5c;
  md->init(ctx);
  md->update(ctx, pad, sizeof(pad));
  md->update(ctx, digest, md->len);
  md->final(digest, ctx);
  explicit_bzero(pad, sizeof(pad));
}

int hello_validate(const struct md* md, const uint8_t* pkt, size_t len, const uint8_t* key,
                   uint32_t* lastseq) {
  uint8_t want[64], bad = 0;
  if (len < 8 + md->len || pkt[0] != 2) return (-1);
  uint32_t seq = (uint32_t)pkt[4] << 24 | pkt[5] << 16 | pkt[6] << 8 | pkt[7];
  if (seq <= *lastseq) return (-1);
  len -= md->len;
  auth_mac(md, pkt, len, key, 16, want);
  for (size_t i = 0; i < md->len; i++) bad |= want[i] ^ pkt[len + i];
  if (bad) return (-1);
  *lastseq = seq;
  return (0);
}

int host_pattern(const unsigned char* s, const unsigned char* p) {
  for (; *p != '\0'; s++, p++) {
    if (*p == '*') {
      do {
        if (host_pattern(s, p + 1)) return (1);
      } while (*s++ != '\0');
      return (0);
    }
    if (*s == '\0' || (*p != '?' && tolower(*p) != tolower(*s))) return (0);
  }
  return (*s == '\0');
}

int host_patterns(const unsigned char* host, const unsigned char* const* list) {
  int found = 0;
  for (; *list != NULL; list++) {
    int neg = **list == '!';
    if (!host_pattern(host, *list + neg)) continue;
    if (neg) return (-1);
    found = 1;
  }
  return (found);
}
