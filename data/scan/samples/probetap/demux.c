// Pattern filters of a capture appliance: wake frames, table sections, channels and adverts.

#include <ctype.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define DEPTH 16
typedef struct Chunk {
  struct Chunk* more;
  const uint8_t* data;
  size_t size;
} Chunk;
typedef struct {
  uint16_t offset, length;
  uint8_t value[32], mask[32];
} Pattern;
typedef struct {
  int id;
  uint16_t length;
  uint8_t bytes[128], use[16];
} Wake;
typedef struct Section {
  struct Section* next;
  uint16_t pid;
  uint8_t value[DEPTH], must[DEPTH], mustNot[DEPTH];
  int hasNegative, version;
} Section;
typedef struct {
  int16_t offset;
  uint8_t fromPayload;
  uint32_t value, mask;
} Key;
typedef struct Channel {
  struct Channel *next, *sub;
  Key keys[6];
  int nkeys, handle;
  unsigned long taken;
} Channel;
typedef struct {
  const char* name;
  unsigned at, size;
  const char *magic, *mask;
} Format;
typedef struct {
  uint8_t adType;
  int8_t minRssi;
  Pattern body;
} Advert;
typedef struct {
  uint64_t level, care, edges;
  unsigned repeat;
} Stage;
typedef struct {
  Stage stage[4];
  unsigned count, at, run;
  uint64_t previous;
} Trigger;
typedef struct {
  uint8_t addr[6], kind, sid;
  uint32_t seen;
} Device;
typedef struct {
  uint16_t pid, extension;
  uint8_t table, version;
  uint32_t got[8];
} Table;

void Log(int level, const char* fmt, ...);
void Enqueue(int handle, const void* data, size_t n);
void Acquire(void);
void Release(void);
void WriteReg(unsigned reg, uint32_t v);
uint32_t Millis(void);

int PatternAt(const Pattern* p, const uint8_t* data, size_t n) {
  if ((size_t)p->offset + p->length > n) return 0;
  data += p->offset;
  for (int i = p->length; i--;)
    if ((data[i] & p->mask[i]) != p->value[i]) return 0;
  return 1;
}

int PatternAcross(const Pattern* p, const Chunk* c) {
  size_t at = p->offset;
  for (unsigned i = 0; i < p->length; i++, at++) {
    while (c && at >= c->size) {
      at -= c->size;
      c = c->more;
    }
    if (!c) return -1;
    if ((c->data[at] ^ p->value[i]) & p->mask[i]) return 1;
  }
  return 0;
}

int WakeReason(const Wake* w, int count, const uint8_t* frame, size_t n) {
  for (; count > 0; count--, w++) {
    unsigned i;
    if (w->length > n) continue;
    for (i = 0; i < w->length; i++)
      if ((w->use[i >> 3] >> (i & 7) & 1) && frame[i] != w->bytes[i]) break;
    if (i == w->length) {
      Log(2, "woken by pattern %d", w->id);
      return w->id;
    }
  }
  return 0;
}

static int SectionPasses(const Section* f, const uint8_t* s, size_t n) {
  int differs = !f->hasNegative;
  for (size_t i = 0; i < DEPTH; i++) {
    size_t at = i ? i + 2 : 0;
    if (!(f->must[i] | f->mustNot[i])) continue;
    if (at >= n || (s[at] & f->must[i]) != (f->value[i] & f->must[i])) return 0;
    if ((s[at] ^ f->value[i]) & f->mustNot[i]) differs = 1;
  }
  return differs;
}

int SectionFeeds(Section* list, uint16_t pid, const uint8_t* s, size_t n, Section** out, int room) {
  int found = 0;
  Acquire();
  for (; list && found < room; list = list->next)
    if (list->pid == pid && SectionPasses(list, s, n)) out[found++] = list;
  Release();
  return found;
}

static uint32_t Load32(const uint8_t* p) {
  return (uint32_t)p[0] << 24 | p[1] << 16 | p[2] << 8 | p[3];
}

static int KeysPass(const Key* k, int count, const uint8_t* ip, int n) {
  for (int header = (ip[0] & 15) << 2; count; count--, k++) {
    int at = k->offset + (k->fromPayload ? header : 0);
    if (at < 0 || at + 4 > n || (Load32(ip + at) & k->mask) != k->value) return 0;
  }
  return 1;
}

Channel* FindChannel(Channel* c, const uint8_t* ip, int n) {
  for (; c; c = c->next) {
    if (!KeysPass(c->keys, c->nkeys, ip, n)) continue;
    Channel* inner = FindChannel(c->sub, ip, n);
    if (inner) return inner;
    if (c->handle >= 0) {
      c->taken++;
      return c;
    }
  }
  return NULL;
}

const char* Identify(const uint8_t* d, size_t n) {
  static const Format formats[] = {{"tls", 0, 3, "\x14\x03\x00", "\xfc\xff\xf8"},
                                   {"stun", 4, 4, "\x21\x12\xa4\x42", NULL},
                                   {"rtcp", 0, 2, "\x80\xc8", "\xc0\xf8"},
                                   {"adts", 0, 2, "\xff\xf0", "\xff\xf6"},
                                   {NULL, 0, 0, NULL, NULL}};
  const Format* f;
  for (f = formats; f->name; f++) {
    unsigned i = 0;
    if (n < f->at + f->size) continue;
    while (i < f->size &&
           (d[f->at + i] & (f->mask ? (uint8_t)f->mask[i] : 0xff)) == (uint8_t)f->magic[i])
      i++;
    if (i == f->size) break;
  }
  return f->name;
}

static int AdvertMatches(const Advert* a, int rssi, const uint8_t* p, size_t n) {
  if (rssi < a->minRssi) return 0;
  for (size_t i = 0; i + 1 < n && p[i] && i + 1 + p[i] <= n; i += 1 + p[i])
    if (p[i + 1] == a->adType && PatternAt(&a->body, p + i + 2, p[i] - 1)) return 1;
  return 0;
}

unsigned AdvertWanted(const Advert* filters, unsigned count, int needAll, int rssi,
                      const uint8_t* p, size_t n) {
  unsigned bits = 0;
  for (unsigned i = 0; i < count; i++) {
    if (AdvertMatches(filters + i, rssi, p, n))
      bits |= 1u << i;
    else if (needAll)
      return 0;
  }
  return bits;
}

long StageAdvance(Trigger* t, const uint64_t* samples, long n) {
  for (long i = 0; i < n; t->previous = samples[i++]) {
    const Stage* s = &t->stage[t->at];
    if (((samples[i] ^ s->level) & s->care) ||
        ((samples[i] ^ t->previous) & s->edges) != s->edges) {
      t->run = 0;
      continue;
    }
    if (++t->run < s->repeat) continue;
    t->run = 0;
    if (++t->at == t->count) {
      t->at = 0;
      return i;
    }
  }
  return -1;
}

int PatternParse(Pattern* p, const char* text) {
  unsigned n = 0;
  memset(p, 0, sizeof *p);
  for (; *text && n < 64; text++) {
    int c = tolower((unsigned char)*text), shift = n & 1 ? 0 : 4;
    if (c == ':') continue;
    if (isxdigit(c)) {
      p->value[n / 2] |= (c <= '9' ? c - '0' : c - 'a' + 10) << shift;
      p->mask[n / 2] |= 15 << shift;
    } else if (c != '?')
      return -1;
    n++;
  }
  p->length = n / 2;
  return *text || n & 1 ? -1 : 0;
}

int PatternEqual(const Pattern* a, const Pattern* b) {
  if (a->offset != b->offset || a->length != b->length) return 0;
  for (int i = 0; i < a->length; i++)
    if (a->mask[i] != b->mask[i] || a->value[i] != b->value[i]) return 0;
  return 1;
}

void PatternStamp(const Pattern* p, uint8_t* data) {
  data += p->offset;
  for (int i = 0; i < p->length; i++) data[i] ^= (data[i] ^ p->value[i]) & p->mask[i];
}

void SectionSetup(Section* f, const uint8_t* value, const uint8_t* mask, const uint8_t* negate) {
  f->hasNegative = 0;
  for (int i = 0; i < DEPTH; i++) {
    f->value[i] = value[i];
    f->must[i] = mask[i] & ~negate[i];
    f->hasNegative |= f->mustNot[i] = mask[i] & negate[i];
  }
}

int KeyAdd(Channel* c, int offset, uint32_t value, uint32_t mask) {
  for (Key* k = c->keys; k < c->keys + c->nkeys; k++)
    if (k->offset == offset && !k->fromPayload) {
      if (k->mask & mask) return -1;
      k->value |= value & mask;
      k->mask |= mask;
      return 0;
    }
  if (c->nkeys == 6 || offset & 3) return -1;
  c->keys[c->nkeys++] = (Key){offset, 0, value & mask, mask};
  return 0;
}

void WakeProgram(const Wake* w, unsigned slot) {
  for (unsigned i = 0; i < w->length; i += 2)
    WriteReg(0x9000 + slot * 256 + i * 2,
             w->bytes[i] | w->bytes[i + 1] << 8 | (w->use[i / 8] >> i % 8 & 3) << 16);
  WriteReg(0x5800 + slot * 4, 0x80000000u | w->length);
}

int IsMagicPacket(const uint8_t* p, size_t n, const uint8_t* mac) {
  for (size_t i = 0, ones = 0; i + 96 <= n; ones = p[i++] == 0xff ? ones + 1 : 0) {
    int k = 0;
    while (ones >= 6 && k < 16 && !memcmp(p + i + 6 * k, mac, 6)) k++;
    if (k == 16) return 1;
  }
  return 0;
}

int SectionIsNew(Table* t, int count, uint16_t pid, const uint8_t* s) {
  for (; count--; t++) {
    if (t->pid != pid || t->table != s[0] || t->extension != (s[3] << 8 | s[4])) continue;
    if (t->version != (s[5] & 0x3e)) {
      memset(t->got, 0, sizeof t->got);
      t->version = s[5] & 0x3e;
    }
    if (t->got[s[6] >> 5] & 1u << (s[6] & 31)) return 0;
    t->got[s[6] >> 5] |= 1u << (s[6] & 31);
    break;
  }
  return 1;
}

int SeenLately(const Device* d, int count, const Device* x) {
  uint32_t now = Millis();
  for (int i = 0; i < count; i++)
    if (d[i].kind == x->kind && d[i].sid == x->sid && !memcmp(d[i].addr, x->addr, 6))
      return now - d[i].seen < 10000;
  return 0;
}

long FindSync(const uint8_t* p, long n) {
  for (long i = 0; i + 376 < n; i++)
    if (p[i] == 0x47 && p[i + 188] == 0x47 && p[i + 376] == 0x47 && !(p[i + 1] & 0x80) &&
        (p[i + 3] & 0x30))
      return i;
  return -1;
}

void OnFrame(Channel* root, const uint8_t* f, size_t n, size_t snap, unsigned long* lost) {
  size_t at = 12;
  while (at + 6 <= n && f[at] == 0x81 && f[at + 1] == 0) at += 4;
  if (n < at + 22 || f[at] != 8 || f[at + 1] != 0 || (f[at + 2] & 0xf0) != 0x40) return;
  Channel* c = FindChannel(root, f + at + 2, n - at - 2);
  if (!c) {
    ++*lost;
    return;
  }
  uint32_t record[3] = {Millis(), n, n < snap ? n : snap};
  Enqueue(c->handle, record, sizeof record);
  Enqueue(c->handle, f, record[2]);
}
