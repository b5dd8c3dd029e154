// Number analysis in a telephone exchange: digit trees, and tables that are asked with ever fewer
// digits.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Dest {
  struct Dest* alternative;
  int trunk_group, strip, min_digits, barred;
  char insert[8];
} Dest;
typedef struct Digit {
  struct Digit* on[12];
  Dest* dest;
} Digit;
typedef struct Sparse {
  struct Sparse *brother, *son;
  char digit;
  short band;
} Sparse;
typedef struct Ported {
  struct Ported* chain;
  uint64_t number;
  int network;
} Ported;
typedef struct {
  char code[12];
  int zone;
} ZoneRow;
typedef struct {
  int group, busy;
  long idle_since;
} Circuit;
typedef struct {
  Digit* tree;
  int readers;
  long analysed, vacant;
} Plan;
typedef enum { NEED_MORE, COMPLETE, VACANT, BAD_DIGIT } Outcome;
void* StoreFetch(void* store, const char* key, size_t size);
void PlanEnter(Plan* p);
void PlanLeave(Plan* p);
void Trace(const char* format, ...);
int Seize(Circuit* c, const char* digits);
void Announce(int line, int cause);

static int KeyIndex(int c) {
  if (c >= '0' && c <= '9') return c - '0';
  return c == '*' ? 10 : c == '#' ? 11 : -1;
}

static Outcome Analyse(const Digit* node, const char* dialled, Dest** dest, int* used) {
  const char* s;
  *dest = node->dest;
  *used = 0;
  for (s = dialled; *s; s++) {
    int k = KeyIndex(*s);
    if (k < 0) return BAD_DIGIT;
    if ((node = node->on[k]) == NULL) break;
    if (node->dest) {
      *dest = node->dest;
      *used = (int)(s - dialled) + 1;
    }
  }
  if (*dest) return (int)strlen(dialled) < (*dest)->min_digits ? NEED_MORE : COMPLETE;
  return node ? NEED_MORE : VACANT;
}

Dest* PlanDestination(Plan* p, const char* dialled) {
  Dest* d;
  int used;
  PlanEnter(p);
  Outcome o = Analyse(p->tree, dialled, &d, &used);
  p->analysed++;
  if (o == VACANT) p->vacant++;
  PlanLeave(p);
  Trace("%s: outcome %d after %d digits", dialled, o, used);
  return o == COMPLETE ? d : NULL;
}

Dest* UnbarredDestination(const Digit* node, const char* s, int category) {
  if (node == NULL) return NULL;
  if (*s >= '0' && *s <= '9') {
    Dest* longer = UnbarredDestination(node->on[*s - '0'], s + 1, category);
    if (longer) return longer;
  }
  for (Dest* d = node->dest; d; d = d->alternative)
    if (!(d->barred & category)) return d;
  return NULL;
}

int ChargeBand(const Sparse* row, const char* s) {
  int band = -1;
  while (row && *s) {
    if (row->digit != *s) {
      row = row->brother;
      continue;
    }
    if (row->band >= 0) band = row->band;
    row = row->son;
    s++;
  }
  return band;
}

uint8_t RomRoute(const uint16_t (*rom)[16], const uint8_t* bcd, uint8_t count) {
  uint16_t page = 0;
  uint8_t route = 0;
  for (uint8_t i = 0; i < count; i++) {
    uint8_t d = bcd[i >> 1] >> ((i & 1) << 2) & 15;
    if (d > 9 || !(page = rom[page][d])) break;
    if (rom[page][15]) route = (uint8_t)rom[page][15];
  }
  return route;
}

void* StoreLongest(void* store, const char* number, size_t shortest) {
  char key[24];
  snprintf(key, sizeof key, "%s", number);
  for (size_t n = strlen(key); n >= shortest && n > 0; key[--n] = '\0') {
    void* row = StoreFetch(store, key, n);
    if (row) {
      Trace("%s found under %s", number, key);
      return row;
    }
  }
  return StoreFetch(store, "default", 7);
}

const Ported* PortedExact(Ported* const* buckets, uint64_t number) {
  const Ported* p = buckets[number % 10007];
  while (p && p->number != number) p = p->chain;
  return p;
}

int ServingNetwork(Ported* const* buckets, uint64_t number) {
  for (; number >= 100; number /= 10) {
    const Ported* p = PortedExact(buckets, number);
    if (p) return p->network;
  }
  return 0;
}

int ServingNetworkOfUri(Ported* const* buckets, const char* uri) {
  char* end;
  if (strncmp(uri, "tel:+", 5) != 0) return -1;
  uint64_t n = strtoull(uri + 5, &end, 10);
  return *end && *end != ';' ? -1 : ServingNetwork(buckets, n);
}

static int ZoneCompare(const void* a, const void* b) {
  return strcmp(((const ZoneRow*)a)->code, ((const ZoneRow*)b)->code);
}

int ZoneOf(const ZoneRow* rows, size_t count, const char* number) {
  ZoneRow probe = {{0}, 0};
  strncpy(probe.code, number, sizeof probe.code - 1);
  char* tail = probe.code + strlen(probe.code);
  while (tail > probe.code) {
    const ZoneRow* r = bsearch(&probe, rows, count, sizeof *rows, ZoneCompare);
    if (r) return r->zone;
    *--tail = 0;
  }
  return -1;
}

int PlanDefine(Plan* p, const char* code, Dest* d) {
  Digit* node = p->tree;
  for (; *code; code++) {
    int k = KeyIndex(*code);
    if (k < 0) return -1;
    if (!node->on[k] && !(node->on[k] = calloc(1, sizeof(Digit)))) return -1;
    node = node->on[k];
  }
  d->alternative = node->dest;
  node->dest = d;
  return 0;
}

Dest* FeatureCode(const Digit* node, const char* code) {
  while (*code) {
    int k = KeyIndex(*code++);
    if (k < 0 || !node->on[k]) return NULL;
    node = node->on[k];
  }
  return node->dest;
}

int NextDigitsPossible(const Sparse* row, const char* s) {
  int set = 0;
  for (; *s; s++) {
    while (row && row->digit != *s) row = row->brother;
    if (!row) return 0;
    row = row->son;
  }
  for (; row; row = row->brother) set |= 1 << (row->digit - '0');
  return set;
}

void PlanPrint(const Digit* node, char* code, int depth, FILE* out) {
  if (node->dest) fprintf(out, "%-16.*s group %d\n", depth, code, node->dest->trunk_group);
  for (int k = 0; k < 12; k++)
    if (node->on[k]) {
      code[depth] = "0123456789*#"[k];
      PlanPrint(node->on[k], code, depth + 1, out);
    }
}

int PlanLongestCode(const Digit* node) {
  int longest = 0;
  for (int k = 0; k < 12; k++) {
    int n = node->on[k] ? 1 + PlanLongestCode(node->on[k]) : 0;
    if (n > longest) longest = n;
  }
  return longest;
}

Circuit* Hunt(Circuit* c, int count, int group) {
  Circuit* rested = NULL;
  for (; count--; c++)
    if (c->group == group && !c->busy && (!rested || c->idle_since < rested->idle_since))
      rested = c;
  return rested;
}

int Rewrite(const Dest* d, const char* in, char* out, size_t room) {
  for (int n = d->strip; n > 0 && *in; n--) in++;
  return (size_t)snprintf(out, room, "%s%s", d->insert, in) < room;
}

size_t TrimFiller(char* digits) {
  size_t n = strlen(digits);
  while (n > 0 && strchr("#Ff ", digits[n - 1])) digits[--n] = 0;
  return n;
}

int CheckDigitValid(uint64_t serial) {
  int sum = 0;
  for (int twice = 0; serial; serial /= 10, twice ^= 1) {
    int d = (int)(serial % 10) << twice;
    sum += d > 9 ? d - 9 : d;
  }
  return sum % 10 == 0;
}

int SameCaller(const char* a, const char* b) {
  size_t i = strlen(a), j = strlen(b), same = 0;
  while (i && j && a[--i] == b[--j]) same++;
  return same >= 7 || !strcmp(a, b);
}

int SetUpCall(Plan* p, Circuit* circuits, int count, int line, char* dialled) {
  char sent[32];
  int cause = 1;
  TrimFiller(dialled);
  for (Dest* d = PlanDestination(p, dialled); d; d = d->alternative) {
    Circuit* c = Hunt(circuits, count, d->trunk_group);
    cause = 34;
    if (c && Rewrite(d, dialled, sent, sizeof sent) && Seize(c, sent) == 0) {
      c->busy = 1;
      return 0;
    }
  }
  Announce(line, cause);
  return -1;
}

void SparseFree(Sparse* row) {
  while (row) {
    Sparse* brother = row->brother;
    SparseFree(row->son);
    free(row);
    row = brother;
  }
}
typedef struct {
  uint32_t nibbles;
  uint8_t count, office;
} Office;

int OfficeOf(const Office* o, int rows, uint32_t leading) {
  int office = -1, known = -1;
  for (int i = 0; i < rows; i++) {
    uint32_t differ = o[i].nibbles ^ leading;
    int same = differ ? __builtin_clz(differ) / 4 : 8;
    if (same >= o[i].count && o[i].count > known) {
      known = o[i].count;
      office = o[i].office;
    }
  }
  return office;
}
typedef struct Run {
  struct Run* after[10];
  const char* digits;
  size_t size;
  int carrier;
} Run;

int CarrierOf(const Run* r, const char* s) {
  int carrier = 0;
  while (r && strncmp(s, r->digits, r->size) == 0) {
    s += r->size;
    if (r->carrier) carrier = r->carrier;
    unsigned d = (unsigned)(*s - '0');
    r = d < 10 ? r->after[d] : NULL;
  }
  return carrier;
}

uint32_t LeadingNibbles(const char* s) {
  uint32_t v = 0;
  for (int i = 0; i < 8; i++) v = v << 4 | (*s >= '0' && *s <= '9' ? *s++ - '0' : 15);
  return v;
}
