/* Relay control of a mail server, over the containers of its utility library. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct Vec Vec;
typedef struct Iter Iter;
typedef enum { RES_NO, RES_YES, RES_LATER } Result;
typedef struct {
  int size;
  unsigned char octet[16];
} Addr;
typedef struct {
  Addr addr;
  int bits;
} Netblock;
typedef struct {
  Netblock* block;
  char *domain, *login;
  int needTls, deny, score;
} Entry;
typedef struct {
  Addr addr, mask;
  unsigned short lowPort, highPort;
  void* policy;
} Binding;
typedef struct {
  Addr peer, local;
  unsigned short port;
  char *rdns, *login, *sender;
  unsigned flags;
  Vec* rcpts;
} Session;
typedef struct {
  Addr addr;
  char *from, *to;
  long first;
} Triplet;
typedef struct {
  char qualifier;
  Netblock net;
} Term;
typedef struct {
  Vec *allow, *deny, *exempt, *bindings, *scores, *triplets, *domains, *plain;
} Config;
struct Probe {
  const Session* s;
  const Entry* hit;
};
enum { F_TLS = 1, F_DNSFAIL = 2, F_HELO = 4, F_MAIL = 8, F_DATA = 16 };

int VecSize(const Vec*);
void* VecAt(const Vec*, int);
int VecEach(const Vec*, int (*)(void*, void*), void*);
void VecAdd(Vec*, void*);
Iter* IterOpen(const Vec*);
void* IterNext(Iter*);
void IterClose(Iter*);
int AddrParse(const char*, Addr*);
const char* AddrText(const Addr*);
void Trace(const char*, ...);
void Reply(Session*, int, const char*);
Config* ConfigHold(void);
void ConfigRelease(Config*);

static int CommonBits(const Addr* a, const Addr* b) {
  int i, n = 0;
  for (i = 0; i < a->size; i++, n += 8) {
    unsigned d = a->octet[i] ^ b->octet[i];
    if (d != 0) {
      while (!(d & 0x80)) d <<= 1, n++;
      break;
    }
  }
  return n;
}

static int NetblockHolds(const Netblock* n, const Addr* a) {
  return n->addr.size == a->size && CommonBits(&n->addr, a) >= n->bits;
}

static int MaskedSame(const Addr* a, const Addr* b, const Addr* mask) {
  int i;
  if (a->size != b->size) return 0;
  for (i = a->size - 1; i >= 0; i--)
    if ((a->octet[i] & mask->octet[i]) != (b->octet[i] & mask->octet[i])) return 0;
  return 1;
}

static int UnderDomain(const char* host, const char* domain) {
  while (host != NULL) {
    if (strcasecmp(host, domain) == 0) return 1;
    if ((host = strchr(host, '.')) != NULL) host++;
  }
  return 0;
}

static Result ClientEntryTest(const Entry* e, const Session* s) {
  if (e->block != NULL && !NetblockHolds(e->block, &s->peer)) return RES_NO;
  if (e->needTls && !(s->flags & F_TLS)) return RES_NO;
  if (e->login != NULL && (s->login == NULL || strcmp(e->login, s->login) != 0)) return RES_NO;
  if (e->domain != NULL) {
    if (s->flags & F_DNSFAIL) return RES_LATER;
    if (!UnderDomain(s->rdns, e->domain)) return RES_NO;
  }
  return RES_YES;
}

static Result ClientListSearch(const Vec* list, const Session* s, int* where) {
  Result r = RES_NO;
  int i;
  for (i = 0; i < VecSize(list) && r == RES_NO; i++) r = ClientEntryTest(VecAt(list, i), s);
  if (r == RES_YES) Trace("%s matches entry %d", AddrText(&s->peer), i);
  if (where) *where = i;
  return r;
}

int RelayPermitted(const Session* s) {
  Config* c = ConfigHold();
  int line, code = 550;
  Result r = ClientListSearch(c->deny, s, &line);
  if (r == RES_NO && (r = ClientListSearch(c->allow, s, NULL)) == RES_YES) code = 250;
  if (r == RES_LATER) code = 451;
  ConfigRelease(c);
  return code;
}

int RelayPermittedFor(const char* address, char* login) {
  Session s;
  memset(&s, 0, sizeof s);
  if (AddrParse(address, &s.peer) != 0) return 501;
  s.login = login;
  return RelayPermitted(&s);
}

static int ExemptVisit(void* item, void* arg) {
  struct Probe* p = arg;
  const Entry* e = item;
  if (ClientEntryTest(e, p->s) != RES_YES) return 0;
  p->hit = e;
  return 1;
}

int GreylistExempt(const Config* c, const Session* s) {
  struct Probe p = {s, NULL};
  VecEach(c->exempt, ExemptVisit, &p);
  return p.hit != NULL && !p.hit->deny;
}

void* ListenerPolicy(const Config* c, const Session* s) {
  Iter* it = IterOpen(c->bindings);
  Binding* b;
  while ((b = IterNext(it)) != NULL) {
    if (s->port < b->lowPort || s->port > b->highPort) continue;
    if (b->addr.size == 0 || MaskedSame(&s->local, &b->addr, &b->mask)) break;
  }
  IterClose(it);
  return b ? b->policy : NULL;
}

int ScoreReceived(const Config* c, const Vec* hops) {
  int h, k, total = 0, n = VecSize(c->scores);
  for (h = 0; h < VecSize(hops); h++) {
    const Addr* a = VecAt(hops, h);
    for (k = 0; k < n; k++) {
      const Entry* e = VecAt(c->scores, k);
      if (e->block && NetblockHolds(e->block, a)) {
        total += e->score;
        break;
      }
    }
  }
  return total;
}

const char* SenderAuthorised(const Term* t, const Addr* a) {
  for (; t->qualifier != '\0'; t++) {
    if (t->net.addr.size &&
        (t->net.addr.size != a->size || CommonBits(a, &t->net.addr) < t->net.bits))
      continue;
    switch (t->qualifier) {
      case '+':
        return "pass";
      case '-':
        return "fail";
      case '~':
        return "softfail";
    }
    break;
  }
  return "neutral";
}

int MaySkipTls(const Config* c, const char* text) {
  Addr a;
  Iter* it;
  Netblock* n;
  int ok = 0;
  if (c->plain == NULL || AddrParse(text, &a)) return 0;
  for (it = IterOpen(c->plain); !ok && (n = IterNext(it));) ok = NetblockHolds(n, &a);
  IterClose(it);
  Trace("cleartext %s for %s", ok ? "allowed" : "refused", text);
  return ok;
}

static int AddrSame(const Addr* a, const Addr* b) {
  return a->size == b->size && !memcmp(a->octet, b->octet, a->size);
}

Triplet* TripletFind(const Config* c, const Session* s, const char* to) {
  Iter* it = IterOpen(c->triplets);
  Triplet* t;
  while ((t = IterNext(it)) != NULL)
    if (AddrSame(&t->addr, &s->peer) && !strcasecmp(t->from, s->sender) && !strcasecmp(t->to, to))
      break;
  IterClose(it);
  return t;
}

int IsLocalDomain(const Config* c, const char* rcpt) {
  const char* at = strrchr(rcpt, '@');
  int i;
  if (at == NULL) return 1;
  for (i = 0; i < VecSize(c->domains); i++)
    if (UnderDomain(at + 1, VecAt(c->domains, i))) return 1;
  return 0;
}

int MaskLength(const Addr* m) {
  int i, n = 0, ended = 0;
  for (i = 0; i < m->size * 8; i++) {
    if (!(m->octet[i >> 3] & (0x80 >> (i & 7))))
      ended = 1;
    else if (ended)
      return -1;
    else
      n++;
  }
  return n;
}

int EntrySame(const Entry* a, const Entry* b) {
  if (a->deny != b->deny || a->needTls != b->needTls || !a->block != !b->block ||
      !a->domain != !b->domain)
    return 0;
  if (a->block && (a->block->bits != b->block->bits || !AddrSame(&a->block->addr, &b->block->addr)))
    return 0;
  return a->domain == NULL || strcasecmp(a->domain, b->domain) == 0;
}

int NetblockParse(char* text, Netblock* n) {
  char* slash = strchr(text, '/');
  Addr m;
  if (slash) *slash++ = '\0';
  if (AddrParse(text, &n->addr)) return -1;
  if (!slash)
    n->bits = n->addr.size * 8;
  else
    n->bits = AddrParse(slash, &m) == 0 ? MaskLength(&m) : atoi(slash);
  return n->bits < 0 || n->bits > n->addr.size * 8 ? -1 : 0;
}

void BlocklistName(const Addr* a, const char* zone, char* out) {
  int i;
  for (i = a->size - 1; i >= 0; i--)
    out += a->size == 4 ? sprintf(out, "%d.", a->octet[i])
                        : sprintf(out, "%x.%x.", a->octet[i] & 15, a->octet[i] >> 4);
  strcpy(out, zone);
}

void OnRcpt(Config* c, Session* s, const char* to) {
  int code;
  if ((s->flags & (F_HELO | F_MAIL | F_DATA)) != (F_HELO | F_MAIL)) {
    Reply(s, 503, "bad sequence");
    return;
  }
  if (VecSize(s->rcpts) >= 100) {
    Reply(s, 452, "too many recipients");
    return;
  }
  if (!IsLocalDomain(c, to) && (code = RelayPermitted(s)) != 250) {
    Reply(s, code, "relaying denied");
    return;
  }
  if (!GreylistExempt(c, s) && !TripletFind(c, s, to)) {
    Reply(s, 451, "try again");
    return;
  }
  VecAdd(s->rcpts, strdup(to));
  Reply(s, 250, "ok");
}

int AlreadyRecipient(const Session* s, const char* to) {
  int i = VecSize(s->rcpts);
  while (i-- > 0)
    if (strcasecmp(VecAt(s->rcpts, i), to) == 0) return 1;
  return 0;
}

int BindingClash(const Config* c, const Binding* n) {
  int i;
  for (i = 0; i < VecSize(c->bindings); i++) {
    const Binding* b = VecAt(c->bindings, i);
    if (AddrSame(&b->addr, &n->addr) && AddrSame(&b->mask, &n->mask) && b->lowPort == n->lowPort &&
        b->highPort == n->highPort)
      return i + 1;
  }
  return 0;
}
