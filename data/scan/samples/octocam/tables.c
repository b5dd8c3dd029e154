// Software models of a switch chip's ternary tables, with their management.

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define W 4
typedef struct {
  uint64_t w[W];
} bits;
struct row {
  bits value, care;
  uint32_t action;
  int prio;
};
struct cam {
  struct row* rows;
  uint64_t *valid, *touched;
  unsigned size, words;
  unsigned long searches;
};
struct xy {
  uint32_t x[3], y[3];
  uint8_t profile;
};
struct sliced {
  uint64_t allow[8][16];
  uint32_t result[64];
};
struct item {
  struct item* chain;
  bits key;
  int prio;
  uint32_t action;
};
struct shape {
  struct shape* next;
  bits mask;
  int top;
  unsigned nbuckets, count;
  struct item** buckets;
};
struct cut {
  int word, shift, width, nrows;
  struct cut** kids;
  const struct row** rows;
};
struct exact {
  bits key;
  uint32_t action;
  bool used;
};

uint32_t key_digest(const bits*);
int chip_read(unsigned row, bits* value, bits* care);
int chip_write(unsigned row, const bits* value, const bits* care);
void alarm_raise(const char*, unsigned);
void emit(unsigned port, const uint8_t* frame, size_t n);

static bool row_matches(const struct row* r, const bits* k, unsigned words) {
  uint64_t d = 0;
  while (words--) d |= (k->w[words] ^ r->value.w[words]) & r->care.w[words];
  return d == 0;
}

int cam_search_next(const struct cam* c, const bits* k, unsigned from) {
  for (unsigned i = from; i < c->size; i++) {
    uint64_t rest = c->valid[i / 64] >> i % 64;
    if (!rest) {
      i |= 63;
      continue;
    }
    i += __builtin_ctzll(rest);
    if (row_matches(&c->rows[i], k, c->words)) return i;
  }
  return -1;
}

bool cam_search(struct cam* c, const bits* k, uint32_t* action) {
  int i = cam_search_next(c, k, 0);
  c->searches++;
  if (i < 0) return false;
  c->touched[i / 64] |= 1ull << i % 64;
  *action = c->rows[i].action;
  return true;
}

int64_t cam_search_bytes(struct cam* c, const void* key, size_t n) {
  bits k = {{0}};
  uint32_t action;
  if (n > c->words * 8) return -2;
  memcpy(&k, key, n);
  return cam_search(c, &k, &action) ? (int64_t)action : -1;
}

int xy_search(const struct xy* t, int n, unsigned profile, const uint32_t k[3], bool* several) {
  int first = -1;
  *several = false;
  for (int i = 0; i < n; i++) {
    uint32_t miss = t[i].profile != profile;
    for (int j = 0; j < 3; j++) miss |= (k[j] & t[i].x[j]) | (~k[j] & t[i].y[j]);
    if (miss) continue;
    if (first >= 0) {
      *several = true;
      break;
    }
    first = i;
  }
  return first;
}

uint32_t sliced_search(const struct sliced* s, uint32_t key, uint32_t miss) {
  uint64_t alive = ~0ull;
  for (int i = 0; i < 8 && alive; i++, key >>= 4) alive &= s->allow[i][key & 15];
  return alive ? s->result[__builtin_ctzll(alive)] : miss;
}

void sliced_store(struct sliced* s, unsigned row, uint32_t value, uint32_t care) {
  for (int i = 0; i < 8; i++, value >>= 4, care >>= 4)
    for (unsigned v = 0; v < 16; v++) {
      s->allow[i][v] &= ~(1ull << row);
      if (!((v ^ value) & care & 15)) s->allow[i][v] |= 1ull << row;
    }
}

static void bits_and(bits* out, const bits* a, const bits* b) {
  for (int i = 0; i < W; i++) out->w[i] = a->w[i] & b->w[i];
}

static bool bits_equal(const bits* a, const bits* b) {
  return !((a->w[0] ^ b->w[0]) | (a->w[1] ^ b->w[1]) | (a->w[2] ^ b->w[2]) | (a->w[3] ^ b->w[3]));
}

static const struct item* shape_probe(const struct shape* s, const bits* k) {
  bits m;
  const struct item* best = NULL;
  bits_and(&m, k, &s->mask);
  for (const struct item* it = s->buckets[key_digest(&m) % s->nbuckets]; it; it = it->chain)
    if (bits_equal(&it->key, &m) && (!best || it->prio > best->prio)) best = it;
  return best;
}

const struct item* space_classify(const struct shape* s, const bits* k, bits* examined) {
  const struct item* best = NULL;
  for (; s && (!best || s->top > best->prio); s = s->next) {
    const struct item* it = shape_probe(s, k);
    if (examined)
      for (int i = 0; i < W; i++) examined->w[i] |= s->mask.w[i];
    if (it && (!best || it->prio > best->prio)) best = it;
  }
  return best;
}

unsigned space_classify_many(const struct shape* s, const bits* keys, unsigned n,
                             const struct item** out) {
  unsigned found = 0;
  memset(out, 0, n * sizeof *out);
  for (; s; s = s->next)
    for (unsigned i = 0; i < n && s->count; i++) {
      if (out[i] && out[i]->prio >= s->top) continue;
      const struct item* it = shape_probe(s, keys + i);
      if (!it) continue;
      if (!out[i]) found++;
      if (!out[i] || it->prio > out[i]->prio) out[i] = it;
    }
  return found;
}

const struct row* tree_classify(const struct cut* c, const bits* k) {
  while (c && c->kids) c = c->kids[k->w[c->word] >> c->shift & ((1u << c->width) - 1)];
  for (int i = 0; c && i < c->nrows; i++)
    if (row_matches(c->rows[i], k, W)) return c->rows[i];
  return NULL;
}

struct shape* shape_with_mask(struct shape* s, const bits* mask) {
  while (s && !bits_equal(&s->mask, mask)) s = s->next;
  return s;
}

int space_insert(struct shape* all, const struct row* r) {
  struct shape* s = shape_with_mask(all, &r->care);
  struct item* it = s ? malloc(sizeof *it) : NULL;
  if (!it || r->prio > s->top) {
    free(it);
    return -1;
  }
  bits_and(&it->key, &r->value, &r->care);
  struct item** b = &s->buckets[key_digest(&it->key) % s->nbuckets];
  it->prio = r->prio, it->action = r->action, it->chain = *b;
  *b = it;
  s->count++;
  return 0;
}

struct exact* exact_find(struct exact* t, unsigned mask, const bits* k) {
  for (unsigned i = key_digest(k) & mask, n = 0; n <= mask && t[i].used; i = (i + 1) & mask, n++)
    if (bits_equal(&t[i].key, k)) return &t[i];
  return NULL;
}

int cam_index_of(const struct cam* c, const struct row* r) {
  for (unsigned i = 0; i < c->size; i++)
    if (c->valid[i >> 6] >> (i & 63) & 1 && c->rows[i].prio == r->prio &&
        bits_equal(&c->rows[i].care, &r->care) && bits_equal(&c->rows[i].value, &r->value))
      return i;
  return -1;
}

int cam_free_run(const struct cam* c, unsigned need) {
  for (unsigned i = 0, run = 0; i < c->size; i++) {
    run = c->valid[i / 64] & 1ull << i % 64 ? 0 : run + 1;
    if (run == need) return i + 1 - need;
  }
  return -1;
}

unsigned cam_age(struct cam* c) {
  unsigned gone = 0;
  for (unsigned i = 0; i < (c->size + 63) / 64; i++) {
    gone += __builtin_popcountll(c->valid[i] & ~c->touched[i]);
    c->valid[i] &= c->touched[i];
    c->touched[i] = 0;
  }
  return gone;
}

unsigned cam_scrub(const struct cam* c) {
  unsigned mended = 0;
  for (unsigned i = 0; i < c->size; i++) {
    bits v, m;
    if (!(c->valid[i / 64] >> i % 64 & 1) || chip_read(i, &v, &m)) continue;
    if (bits_equal(&v, &c->rows[i].value) && bits_equal(&m, &c->rows[i].care)) continue;
    alarm_raise("soft error", i);
    mended += chip_write(i, &c->rows[i].value, &c->rows[i].care) == 0;
  }
  return mended;
}

void xy_encode(struct xy* e, const uint32_t* value, const uint32_t* care) {
  for (int j = 0; j < 3; j++) {
    e->x[j] = ~value[j] & care[j];
    e->y[j] = value[j] & care[j];
  }
}

void row_set_field(struct row* r, unsigned at, unsigned width, uint64_t value, uint64_t care) {
  for (; width--; at++, value >>= 1, care >>= 1) {
    uint64_t bit = 1ull << at % 64, *v = &r->value.w[at / 64], *m = &r->care.w[at / 64];
    *m = care & 1 ? *m | bit : *m & ~bit;
    *v = value & care & 1 ? *v | bit : *v & ~bit;
  }
}

int row_order(const void* pa, const void* pb) {
  const struct row *a = pa, *b = pb;
  if (a->prio != b->prio) return a->prio > b->prio ? -1 : 1;
  for (int i = 0; i < W; i++) {
    uint64_t x = a->value.w[i] & a->care.w[i], y = b->value.w[i] & b->care.w[i];
    if (x != y) return x < y ? -1 : 1;
  }
  return 0;
}

int best_cut_bit(const struct row* r, int n) {
  int best = -1, score = 0;
  for (int b = 0; b < W * 64; b++) {
    int side[2] = {0, 0};
    for (int i = 0; i < n; i++)
      if (r[i].care.w[b / 64] >> b % 64 & 1) side[r[i].value.w[b / 64] >> b % 64 & 1]++;
    if (side[0] * side[1] > score) score = side[0] * side[1], best = b;
  }
  return best;
}

void ingress(struct cam* acl, struct exact* fdb, unsigned port, uint8_t* frame, size_t n) {
  bits k = {{0}};
  if (n < 32) return;
  int64_t action = cam_search_bytes(acl, frame, acl->words * 8);
  if (action >= 0 && action & 1) return;
  if (action >= 0 && action & 2) frame[15] = (frame[15] & 3) | (action >> 8 & 0xfc);
  memcpy(&k, frame, 6);
  const struct exact* e = exact_find(fdb, 4095, &k);
  for (unsigned p = 0; p < 8; p++)
    if (p != port && (!e || e->action == p)) emit(p, frame, n);
}
