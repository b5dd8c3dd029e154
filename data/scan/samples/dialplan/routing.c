// A telephone exchange: number analysis, dial patterns and the screening of calls and media.

#include <ctype.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LOG(...) fprintf(stderr, __VA_ARGS__)

typedef struct carrier {
  char name[16];
  int busy, channels, cost;
} carrier_t;
typedef struct dnode {
  struct dnode* digit[10];
  carrier_t* carrier;
} dnode_t;
typedef struct {
  pthread_rwlock_t lock;
  dnode_t* root;
} dtree_t;

int dtree_insert(dnode_t* node, const char* prefix, carrier_t* carrier) {
  for (; *prefix; prefix++) {
    if (!isdigit((unsigned char)*prefix)) return -1;
    dnode_t** next = &node->digit[*prefix - '0'];
    if (!*next && !(*next = calloc(1, sizeof **next))) return -1;
    node = *next;
  }
  node->carrier = carrier;
  return 0;
}

carrier_t* dtree_longest(const dnode_t* node, const char* number, int* used) {
  carrier_t* ret = node->carrier;
  *used = 0;
  for (int i = 0; number[i]; i++) {
    unsigned d = number[i] - '0';
    if (d > 9) {
      LOG("bad digit in %s\n", number);
      break;
    }
    if (!(node = node->digit[d])) break;
    if (node->carrier) {
      ret = node->carrier;
      *used = i + 1;
    }
  }
  return ret;
}

carrier_t* dtree_route(dtree_t* tree, const char* number) {
  int used;
  pthread_rwlock_rdlock(&tree->lock);
  carrier_t* c = dtree_longest(tree->root, number + (*number == '+'), &used);
  pthread_rwlock_unlock(&tree->lock);
  return c;
}

carrier_t* ported_number(const dnode_t* node, const char* number) {
  while (node && isdigit((unsigned char)*number)) node = node->digit[*number++ - '0'];
  return node && !*number ? node->carrier : NULL;
}

size_t dtree_size(const dnode_t* node) {
  size_t n = 1;
  for (int d = 0; d < 10; d++)
    if (node->digit[d]) n += dtree_size(node->digit[d]);
  return n;
}

typedef struct rate {
  struct rate* next;
  char prefix[16];
  int cents;
} rate_t;

const rate_t* rate_for(const rate_t* r, const char* number) {
  const rate_t* best = NULL;
  size_t best_len = 0;
  for (; r; r = r->next) {
    size_t len = strlen(r->prefix);
    if (len >= best_len && !strncmp(number, r->prefix, len)) {
      best = r;
      best_len = len;
    }
  }
  return best;
}

const rate_t* rate_named(const rate_t* r, const char* prefix) {
  while (r && strcmp(r->prefix, prefix)) r = r->next;
  return r;
}

const rate_t* rate_by_chopping(const rate_t* rates, const char* number) {
  char key[16];
  snprintf(key, sizeof key, "%s", number);
  for (int len = strlen(key); len >= 0; len--) {
    key[len] = '\0';
    const rate_t* r = rate_named(rates, key);
    if (r) return r;
  }
  return NULL;
}

typedef struct tnode {
  struct tnode *child, *sibling;
  uint8_t digit;
  int link;
} tnode_t;

int title_translate(const tnode_t* level, const uint8_t* bcd, int digits) {
  int link = -1;
  for (int i = 0; i < digits; i++) {
    uint8_t d = i & 1 ? bcd[i / 2] >> 4 : bcd[i / 2] & 15;
    while (level && level->digit != d) level = level->sibling;
    if (!level) break;
    if (level->link >= 0) link = level->link;
    level = level->child;
  }
  return link;
}

static const char* set_match(const char* p, char c, int* hit) {
  int negate = *p == '^';
  *hit = 0;
  for (p += negate; *p && *p != ']'; p++) {
    if (p[1] == '-' && p[2] && p[2] != ']') {
      *hit |= c >= p[0] && c <= p[2];
      p += 2;
    } else {
      *hit |= c == *p;
    }
  }
  *hit ^= negate;
  return *p ? p + 1 : p;
}

int exten_match(const char* p, const char* s) {
  while (*p) {
    int hit;
    char op = *p++;
    if (op == '.') {
      for (; *s; s++)
        if (exten_match(p, s + 1)) return 1;
      return 0;
    }
    if (!*s) return 0;
    switch (op) {
      case 'X':
        hit = *s >= '0' && *s <= '9';
        break;
      case 'N':
        hit = *s >= '2' && *s <= '9';
        break;
      case '[':
        p = set_match(p, *s, &hit);
        break;
      default:
        hit = op == *s;
    }
    if (!hit) return 0;
    s++;
  }
  return !*s;
}

typedef struct {
  uint16_t accepts;
  uint8_t min, max;
} map_item_t;

int digitmap_run(const map_item_t* item, int items, const char* dialled) {
  if (items == 0) return *dialled == '\0';
  int n = 0;
  while (n < item->max && isdigit((unsigned char)dialled[n]) &&
         (item->accepts >> (dialled[n] - '0') & 1))
    n++;
  for (; n >= item->min; n--)
    if (digitmap_run(item + 1, items - 1, dialled + n)) return 1;
  return 0;
}

typedef struct {
  uint32_t opc, dpc;
  uint8_t service;
  uint16_t cic;
} label_t;
typedef struct screen {
  struct screen* next;
  uint32_t opc, opc_mask, dpc, dpc_mask;
  int service;
  uint16_t first_cic, last_cic;
  int verdict;
} screen_t;

static int masked_equal(uint32_t a, uint32_t b, uint32_t mask) { return (a & mask) == (b & mask); }

static int within(int v, int low, int high) { return low <= v && v <= high; }

static int screen_hits(const screen_t* s, const label_t* l) {
  return masked_equal(s->opc, l->opc, s->opc_mask) && masked_equal(s->dpc, l->dpc, s->dpc_mask) &&
         (s->service < 0 || s->service == l->service) && within(l->cic, s->first_cic, s->last_cic);
}

int screen_message(const screen_t* list, const label_t* l) {
  int n = 0;
  for (const screen_t* s = list; s; s = s->next, n++) {
    if (screen_hits(s, l)) {
      LOG("screen %d decides %u -> %u\n", n, l->opc, l->dpc);
      return s->verdict;
    }
  }
  return 0;
}

enum { HAS_REMOTE = 1, HAS_PROTO = 2, HAS_PORTS = 4, HAS_TOS = 8 };
typedef struct {
  unsigned present;
  uint32_t remote, remote_mask;
  uint16_t low, high;
  uint8_t proto, tos, tos_mask, precedence;
} media_filter_t;
typedef struct {
  int id, count;
  media_filter_t filter[8];
} bearer_t;
typedef struct {
  uint32_t remote;
  uint16_t port;
  uint8_t proto, tos;
} media_t;

int bearer_select(const bearer_t* b, int bearers, const media_t* m) {
  int id = 0, precedence = 256;
  for (; bearers--; b++) {
    for (const media_filter_t* f = b->filter; f < b->filter + b->count; f++) {
      if ((f->present & HAS_REMOTE) && !masked_equal(f->remote, m->remote, f->remote_mask))
        continue;
      if ((f->present & HAS_PROTO) && f->proto != m->proto) continue;
      if ((f->present & HAS_PORTS) && !within(m->port, f->low, f->high)) continue;
      if ((f->present & HAS_TOS) && !masked_equal(f->tos, m->tos, f->tos_mask)) continue;
      if (f->precedence < precedence) {
        precedence = f->precedence;
        id = b->id;
      }
    }
  }
  return id;
}

void screen_print(FILE* out, const screen_t* s) {
  for (; s; s = s->next)
    fprintf(out, "%06x/%06x %06x/%06x %s\n", s->opc & s->opc_mask, s->opc_mask,
            s->dpc & s->dpc_mask, s->dpc_mask, s->verdict ? "pass" : "drop");
}

carrier_t* cheapest_free(carrier_t* c, int n) {
  carrier_t* best = NULL;
  for (int i = 0; i < n; i++)
    if (c[i].busy < c[i].channels && (!best || c[i].cost < best->cost)) best = &c[i];
  return best;
}

int normalise_number(const char* in, char* out, size_t size) {
  size_t n = 0;
  for (; *in && *in != '@'; in++) {
    switch (*in) {
      case '(':
      case ')':
      case '-':
      case '.':
      case ' ':
        continue;
      case '+':
        if (n) return -1;
        break;
      case '*':
      case '#':
        break;
      default:
        if (!isdigit((unsigned char)*in)) return -1;
    }
    if (n + 1 >= size) return -1;
    out[n++] = *in;
  }
  out[n] = '\0';
  return n;
}

const char* find_header(const char* msg, const char* name) {
  for (; *msg; msg++) {
    size_t i = 0;
    while (name[i] && tolower((unsigned char)msg[i]) == name[i]) i++;
    if (!name[i] && msg[i] == ':') return msg + i + 1;
  }
  return NULL;
}

typedef struct {
  char callee[32];
  carrier_t* via;
  int cents;
} call_t;

int handle_invite(call_t* call, const char* uri, dtree_t* tree, const rate_t* rates) {
  if (normalise_number(uri, call->callee, sizeof call->callee) <= 0) return 484;
  if (exten_match("900XXXXXXX", call->callee)) return 403;
  if (!(call->via = dtree_route(tree, call->callee))) return 404;
  if (call->via->busy == call->via->channels) return 503;
  const rate_t* r = rate_for(rates, call->callee);
  call->cents = r ? r->cents : 0;
  call->via->busy++;
  LOG("%s via %s\n", call->callee, call->via->name);
  return 100;
}

typedef void (*digest_fn)(const void* data, size_t len, uint8_t out[20]);

int stun_integrity(digest_fn digest, const char* password, const uint8_t* msg, size_t len,
                   uint8_t out[20]) {
  uint8_t key[64] = {0}, outer[84], *inner = malloc(64 + len);
  size_t key_len = strlen(password);
  if (!inner) return -1;
  if (key_len > 64)
    digest(password, key_len, key);
  else
    memcpy(key, password, key_len);
  for (int i = 0; i < 64; i++) {
    inner[i] = key[i] ^ 0x36;
    outer[i] = key[i] ^ 0x5c;
  }
  memcpy(inner + 64, msg, len);
  digest(inner, 64 + len, outer + 64);
  digest(outer, sizeof outer, out);
  free(inner);
  return 0;
}
