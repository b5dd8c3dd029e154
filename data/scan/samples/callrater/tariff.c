// Prices telephone calls from tariff sheets and picks carriers by the dialled number.

#include <ctype.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

struct rate {
  struct rate* next;
  char code[16];
  time_t from, until;
  unsigned days;
  long per_minute, setup;
  int step;
};
struct sheet {
  pthread_rwlock_t lock;
  struct rate* rates;
  const char* name;
  unsigned long hits, misses;
};
struct carrier {
  const char* name;
  const char** codes;
  int busy, lines, weight;
  struct sheet* sheet;
};
struct country {
  const char* code;
  const char* iso;
  int trunk_digit;
};
struct block {
  uint64_t lead;
  int digits, owner;
};
struct bcd_entry {
  uint8_t digits[6], count, point_code;
};
void billing_log(int level, const char* format, ...);
int ledger_debit(int account, long amount);

int number_clean(const char* in, char* out, size_t room) {
  size_t n = 0;
  if (*in == '+')
    in++;
  else if (in[0] == '0' && in[1] == '0')
    in += 2;
  for (; *in; in++) {
    if (strchr(" -().", *in)) continue;
    if (!isdigit((unsigned char)*in) || n + 1 >= room) return -1;
    out[n++] = *in;
  }
  out[n] = 0;
  return (int)n;
}

static int in_force(const struct rate* r, time_t when) {
  return when >= r->from && (!r->until || when < r->until) &&
         (r->days >> (when / 86400 + 4) % 7 & 1);
}

static struct rate* sheet_walk(struct sheet* s, const char* number, time_t when) {
  struct rate* chosen = NULL;
  size_t chosen_len = 0;
  for (struct rate* r = s->rates; r; r = r->next) {
    size_t len = strlen(r->code);
    if (strncmp(number, r->code, len) || !in_force(r, when)) continue;
    if (!chosen || len > chosen_len || (len == chosen_len && r->from > chosen->from)) {
      billing_log(7, "%s: %s fits %s", s->name, r->code, number);
      chosen = r;
      chosen_len = len;
    }
  }
  return chosen;
}

int sheet_rate(struct sheet* s, const char* dialled, time_t when, struct rate* copy) {
  char number[32];
  if (number_clean(dialled, number, sizeof number) <= 0) return -2;
  pthread_rwlock_rdlock(&s->lock);
  struct rate* r = sheet_walk(s, number, when);
  if (r) *copy = *r;
  pthread_rwlock_unlock(&s->lock);
  __atomic_fetch_add(r ? &s->hits : &s->misses, 1, __ATOMIC_RELAXED);
  return r ? 0 : -1;
}

long sheet_price_now(struct sheet* s, const char* dialled) {
  struct rate r;
  return sheet_rate(s, dialled, time(NULL), &r) ? -1 : r.per_minute;
}

static int digits_taken(const char* code, const char* number) {
  int n = 0;
  for (; code[n]; n++)
    if (code[n] != number[n]) return -1;
  return n;
}

struct carrier* carrier_for(struct carrier* all, int count, const char* number, int* strip) {
  struct carrier* winner = NULL;
  int top = -1;
  for (int i = 0; i < count; i++) {
    if (all[i].busy >= all[i].lines) continue;
    for (const char** code = all[i].codes; *code; code++) {
      int n = digits_taken(*code, number);
      if (n < 0) continue;
      int score = n * 256 + (all[i].weight & 255);
      if (score > top) {
        top = score;
        winner = &all[i];
      }
    }
  }
  if (winner && strip) *strip = top / 256;
  return winner;
}
static const struct country countries[] = {
    {"441624", "IM", 0}, {"1242", "BS", 1}, {"1876", "JM", 1}, {"353", "IE", 0}, {"44", "GB", 0},
    {"77", "KZ", 8},     {"1", "US", 1},    {"7", "RU", 8},    {"", "ZZ", -1}};

const struct country* country_of(const char* number) {
  for (const struct country* c = countries;; c++) {
    const char *p = c->code, *q = number;
    while (*p && *p == *q) p++, q++;
    if (!*p) return c;
  }
}

const char* country_iso(const char* number) { return country_of(number + (*number == '+'))->iso; }

int block_owner(const struct block* blocks, size_t n, uint64_t number, int digits) {
  static const uint64_t tens[] = {1,           10,           100,          1000,      10000,
                                  100000,      1000000,      10000000,     100000000, 1000000000,
                                  10000000000, 100000000000, 1000000000000};
  const struct block* hit = NULL;
  if (digits > 12) return -1;
  for (const struct block* b = blocks; b < blocks + n; b++) {
    if (b->digits > digits || (hit && b->digits <= hit->digits)) continue;
    if (number / tens[digits - b->digits] == b->lead) hit = b;
  }
  return hit ? hit->owner : -1;
}

int title_translate(const struct bcd_entry* table, const uint8_t* title, unsigned count,
                    uint8_t* point_code) {
  unsigned most = 0;
  for (; table->count; table++) {
    unsigned i;
    if (table->count > count || table->count <= most) continue;
    for (i = 0; i < table->count; i++)
      if ((table->digits[i / 2] ^ title[i / 2]) & (i & 1 ? 0xf0 : 0x0f)) break;
    if (i == table->count) {
      most = i;
      *point_code = table->point_code;
    }
  }
  return (int)most;
}

int area_from_file(const char* path, const char* number, char* place, size_t room) {
  char line[160];
  size_t longest = 0;
  FILE* f = fopen(path, "r");
  if (!f) {
    billing_log(3, "cannot read %s", path);
    return -1;
  }
  while (fgets(line, sizeof line, f)) {
    size_t len = strspn(line, "0123456789");
    if (len <= longest || line[len] != '\t' || strncmp(line, number, len) != 0) continue;
    longest = len;
    line[strcspn(line, "\n")] = 0;
    snprintf(place, room, "%s", line + len + 1);
  }
  fclose(f);
  return (int)longest;
}

struct rate* sheet_row(struct sheet* s, const char* code, time_t when) {
  struct rate* newest = NULL;
  for (struct rate* r = s->rates; r; r = r->next)
    if (!strcmp(r->code, code) && r->from <= when && (!newest || r->from > newest->from))
      newest = r;
  return newest;
}

size_t sheet_widest_code(const struct sheet* s) {
  size_t width = 4;
  for (const struct rate* r = s->rates; r; r = r->next) {
    size_t n = strlen(r->code);
    if (n > width) width = n;
  }
  return width;
}

void sheet_list(const struct sheet* s, const char* under, FILE* out) {
  int width = (int)sheet_widest_code(s);
  size_t n = strlen(under);
  for (const struct rate* r = s->rates; r; r = r->next)
    if (!strncmp(r->code, under, n))
      fprintf(out, "%-*s %ld.%04ld\n", width, r->code, r->per_minute / 10000,
              r->per_minute % 10000);
}

struct carrier* carrier_idlest(struct carrier* all, int count) {
  struct carrier* best = NULL;
  int most = 0;
  while (count-- > 0) {
    int spare = (all->lines - all->busy) * all->weight;
    if (spare > most) {
      most = spare;
      best = all;
    }
    all++;
  }
  return best;
}

int is_emergency(const char* number) {
  static const char* const list[] = {"112", "911", "999", NULL};
  for (int i = 0; list[i]; i++)
    if (!strcmp(list[i], number)) return 1;
  return 0;
}

long call_charge(struct sheet* s, int account, const char* number, time_t start, int seconds) {
  struct rate r;
  if (seconds <= 0 || is_emergency(number)) return 0;
  if (sheet_rate(s, number, start, &r) < 0) {
    billing_log(4, "unrated call to %s", number);
    return -1;
  }
  if (r.step > 1) seconds += (r.step - seconds % r.step) % r.step;
  long due = r.setup + (r.per_minute * seconds + 59) / 60;
  return ledger_debit(account, due) ? -1 : due;
}

int bcd_pack(const char* text, struct bcd_entry* e) {
  memset(e, 0, sizeof *e);
  for (; isdigit((unsigned char)*text); text++) {
    if (e->count == 12) return -1;
    e->digits[e->count / 2] |= (*text - '0') << (e->count & 1) * 4;
    e->count++;
  }
  return *text ? -1 : 0;
}

int rate_order(const void* a, const void* b) {
  const struct rate *x = a, *y = b;
  size_t m = strlen(x->code), n = strlen(y->code);
  return m != n ? (m < n ? 1 : -1) : strcmp(x->code, y->code);
}

void number_national(const char* number, char* out, size_t room) {
  const struct country* c = country_of(number);
  if (c->trunk_digit < 0)
    snprintf(out, room, "+%s", number);
  else
    snprintf(out, room, "%d %s (%s)", c->trunk_digit, number + strlen(c->code), c->iso);
}

void sheet_expire(struct sheet* s, time_t before) {
  pthread_rwlock_wrlock(&s->lock);
  for (struct rate **p = &s->rates, *r; (r = *p);) {
    if (r->until && r->until < before) {
      *p = r->next;
      free(r);
    } else
      p = &r->next;
  }
  pthread_rwlock_unlock(&s->lock);
}
