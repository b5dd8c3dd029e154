// Reputation lists of a mail filter, held in one-bit tries.

#include <arpa/inet.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct listing {
  int score;
  long until;
  const char* reason;
  unsigned long hits;
} listing;
typedef struct twig {
  struct twig *lo, *hi, *parent;
  listing* listed;
} twig;
typedef struct {
  twig *v4, *v6;
  pthread_mutex_t mu;
  unsigned long asked, matched;
} lantern;
typedef struct word {
  struct word* next[26];
  int weight;
} word;
typedef struct crit {
  struct crit* arm[2];
  unsigned byte;
  uint8_t bit;
  const char* sender;
} crit;
typedef struct grey {
  struct grey* chain;
  uint32_t net, sender;
  long first_seen;
} grey;
#define EVERYTHING ((twig*)1)
long clock_now(void);
void smtp_reply(int fd, int code, const char* text);
void metric_add(const char* name, long n);

static listing* deepest4(const twig* t, uint32_t ip) {
  listing* l = NULL;
  for (; t; ip <<= 1) {
    if (t->listed) l = t->listed;
    t = (int32_t)ip < 0 ? t->hi : t->lo;
  }
  return l;
}

static listing* deepest6(const twig* t, const uint8_t* p, long now) {
  const uint8_t* end = p + 16;
  uint8_t probe = 0x80;
  listing* l = NULL;
  while (t != NULL) {
    if (t->listed && (t->listed->until == 0 || t->listed->until > now)) l = t->listed;
    if (p == end) break;
    if (*p & probe)
      t = t->hi;
    else
      t = t->lo;
    if ((probe >>= 1) == 0) {
      probe = 0x80;
      p++;
    }
  }
  return l;
}

bool lantern_check(lantern* db, int af, const void* ip, listing* out) {
  listing* l = NULL;
  pthread_mutex_lock(&db->mu);
  db->asked++;
  if (af == AF_INET)
    l = deepest4(db->v4, ntohl(*(const uint32_t*)ip));
  else if (af == AF_INET6)
    l = deepest6(db->v6, ip, clock_now());
  if (l) {
    l->hits++;
    db->matched++;
    if (out) *out = *l;
  }
  pthread_mutex_unlock(&db->mu);
  return l != NULL;
}

int lantern_score(lantern* db, const char* client) {
  struct in6_addr buf;
  listing l;
  int af = AF_INET;
  if (!strncmp(client, "IPv6:", 5)) {
    client += 5;
    af = AF_INET6;
  }
  if (inet_pton(af, client, &buf) != 1) {
    metric_add("bad_client", 1);
    return 0;
  }
  return lantern_check(db, af, &buf, &l) ? l.score : 0;
}

bool trusted_has(const twig* t, const uint32_t* words, unsigned bit) {
  if (t == NULL) return false;
  if (t == EVERYTHING) return true;
  if (bit == 128) return false;
  return trusted_has(words[bit / 32] & (1u << (31 - bit % 32)) ? t->hi : t->lo, words, bit + 1);
}

bool trusted_v4(const twig* set, uint32_t ip) {
  uint32_t words[4] = {0, 0, 0xffff, ip};
  return trusted_has(set, words, 0);
}

int enclosing_block(twig* t, uint32_t net, int len, listing** out) {
  int depth = 0;
  while (depth < len) {
    twig* down = net >> (31 - depth) & 1 ? t->hi : t->lo;
    if (!down) break;
    t = down;
    depth++;
  }
  while (t && !t->listed) {
    t = t->parent;
    depth--;
  }
  if (!t) return -1;
  *out = t->listed;
  return depth;
}

size_t all_listings(const twig* t, uint64_t upper, listing** out, uint8_t* lens, size_t room) {
  size_t n = 0;
  for (int depth = 0; t && n < room; depth++) {
    if (t->listed) {
      out[n] = t->listed;
      lens[n++] = depth;
    }
    if (depth == 64) break;
    t = upper & (1ull << (63 - depth)) ? t->hi : t->lo;
  }
  return n;
}

const listing* reason_at(const twig* t, uint32_t ip, uint32_t bit, const listing* inherited) {
  if (!t) return inherited;
  if (t->listed && t->listed->reason) inherited = t->listed;
  if (!bit) return inherited;
  if (ip & bit) return reason_at(t->hi, ip, bit >> 1, inherited);
  return reason_at(t->lo, ip, bit >> 1, inherited);
}

const char* lantern_reason(const lantern* db, uint32_t ip) {
  const listing* l = reason_at(db->v4, ip, 1u << 31, NULL);
  return l ? l->reason : "not listed";
}

int twig_add(twig* t, const uint8_t* key, int len, listing* l) {
  for (int i = 0; i < len; i++) {
    twig** slot = key[i / 8] << i % 8 & 0x80 ? &t->hi : &t->lo;
    if (!*slot) {
      if (!(*slot = calloc(1, sizeof **slot))) return -1;
      (*slot)->parent = t;
    }
    t = *slot;
  }
  if (t->listed) return 1;
  t->listed = l;
  return 0;
}

listing* twig_exact(const twig* t, uint32_t net, int len) {
  for (; t && len > 0; len--, net <<= 1) t = net & 0x80000000u ? t->hi : t->lo;
  return t ? t->listed : NULL;
}

twig* twig_expire(twig* t, long now) {
  if (!t) return NULL;
  t->lo = twig_expire(t->lo, now);
  t->hi = twig_expire(t->hi, now);
  if (t->listed && t->listed->until && t->listed->until <= now) {
    free(t->listed);
    t->listed = NULL;
  }
  if (t->lo || t->hi || t->listed || !t->parent) return t;
  free(t);
  return NULL;
}

uint64_t twig_population(const twig* t, int depth) {
  if (!t) return 0;
  if (t->listed) return 1ull << (32 - depth);
  return twig_population(t->lo, depth + 1) + twig_population(t->hi, depth + 1);
}

int twig_key(const twig* t, uint32_t* net) {
  int len = 0;
  for (*net = 0; t->parent; t = t->parent, len++)
    *net = *net >> 1 | (uint32_t)(t->parent->hi == t) << 31;
  return len;
}

const listing* twig_busiest(const twig* t) {
  if (!t) return NULL;
  const listing *best = t->listed, *a = twig_busiest(t->lo), *b = twig_busiest(t->hi);
  if (a && (!best || a->hits > best->hits)) best = a;
  if (b && (!best || b->hits > best->hits)) best = b;
  return best;
}

int word_weight(const word* w, const char* s, size_t n) {
  for (size_t i = 0; i < n; i++) {
    unsigned c = (s[i] | 32) - 'a';
    if (c > 25 || !(w = w->next[c])) return 0;
  }
  return w->weight;
}

bool sender_known(const crit* c, const char* sender) {
  size_t n = strlen(sender);
  if (!c) return false;
  while (!c->sender) {
    uint8_t ch = c->byte < n ? sender[c->byte] : 0;
    c = c->arm[(ch & c->bit) != 0];
  }
  return strcmp(c->sender, sender) == 0;
}

long grey_age(grey** buckets, uint32_t ip, uint32_t sender) {
  uint32_t net = ip & 0xffffff00;
  grey** head = &buckets[net >> 8 & 1023];
  for (grey **p = head, *g; (g = *p); p = &g->chain)
    if (g->net == net && g->sender == sender) {
      *p = g->chain;
      g->chain = *head;
      *head = g;
      return clock_now() - g->first_seen;
    }
  return -1;
}

int reverse_name(const uint8_t* ip, const char* zone, char* out, size_t room) {
  if (room < 66 + strlen(zone)) return -1;
  for (int i = 15; i >= 0; i--) out += sprintf(out, "%x.%x.", ip[i] & 15, ip[i] >> 4);
  strcpy(out, zone);
  return 0;
}

int on_recipient(lantern* db, grey** greys, int fd, const char* client, uint32_t ip,
                 uint32_t sender) {
  int score = lantern_score(db, client);
  if (score >= 10) {
    smtp_reply(fd, 554, lantern_reason(db, ip));
    metric_add("rejected", 1);
    return -1;
  }
  if (score > 0 && grey_age(greys, ip, sender) < 300) {
    smtp_reply(fd, 451, "try again later");
    return 1;
  }
  smtp_reply(fd, 250, "ok");
  return 0;
}

int lantern_selftest(void) {
  listing wide = {.score = 1}, narrow = {.score = 2};
  twig root = {0};
  const uint8_t key[4] = {10, 1, 0, 0};
  int bad = 0;
  twig leaf = {.listed = &narrow, .parent = &root};
  root.listed = &wide;
  root.lo = &leaf;
  bad += deepest4(&root, (uint32_t)key[0] << 24) != &narrow;
  bad += deepest4(&root, 0xc0000201) != &wide;
  bad += twig_exact(&root, 0, 2) != NULL;
  if (bad) fprintf(stderr, "%d checks failed\n", bad);
  return bad;
}
struct relay {
  struct relay* next;
  struct in_addr net;
  int cidr;
  const char* helo;
};

const char* helo_for(const struct relay* r, struct in_addr to, const char* standard) {
  const struct relay* closest = NULL;
  for (; r; r = r->next) {
    uint32_t span = r->cidr ? (1u << (32 - r->cidr)) - 1 : UINT32_MAX;
    if (ntohl(to.s_addr) - ntohl(r->net.s_addr) > span) continue;
    if (!closest || closest->cidr < r->cidr) closest = r;
  }
  return closest ? closest->helo : standard;
}
struct exchanger {
  uint32_t ip;
  uint16_t preference;
  long retry_at;
};

const struct exchanger* exchanger_next(const struct exchanger* mx, int n, int tried) {
  const struct exchanger* best = NULL;
  long now = clock_now();
  for (int i = 0; i < n; i++) {
    if (tried & 1 << i || mx[i].retry_at > now) continue;
    if (!best || mx[i].preference < best->preference) best = mx + i;
  }
  return best;
}

int wildcard_length(const char* s) {
  int bits = 0;
  for (; *s && *s != '*'; s++)
    if (*s == '.') bits += 8;
  return *s ? bits : bits + 8;
}
