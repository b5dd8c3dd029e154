// Acceptance filtering in an emulator of a vehicle's bus controllers.

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ID_EXT 0x80000000u
#define ID_RTR 0x40000000u
#define ID_INV 0x20000000u
struct frame {
  uint32_t id;
  uint8_t dlc, bus, data[8];
};
struct mailbox {
  uint32_t ctrl, id;
  uint8_t data[8];
};
struct ctl {
  struct mailbox mb[32];
  uint32_t own_mask[32], global_mask, mode, pending, irq_enable;
  uint8_t code[4], dontcare[4];
  uint32_t ext[16][2];
  unsigned next;
};
struct idmask {
  uint32_t id, mask;
};
struct client {
  struct client* next;
  struct idmask* filters;
  int nfilters, fd;
  bool join;
};
struct subscription {
  uint32_t pgn, pgn_mask;
  uint64_t name, name_mask;
  uint8_t sa, sa_mask;
  void (*fn)(void*, const struct frame*);
  void* arg;
};
struct route {
  uint8_t from_buses, to;
  struct idmask sel;
  uint32_t keep, set;
};
struct trigger {
  struct idmask sel;
  uint8_t min_dlc, value[8], care[8];
  unsigned seen, every;
};
struct macslot {
  uint32_t hi, lo;
};
struct eth {
  struct macslot slot[8];
  bool promisc, inverse, no_broadcast;
};
struct pipe {
  uint8_t enabled, width, addr[5], ignore[5];
};
struct transfer {
  uint32_t pgn;
  uint8_t sa, da, bus, active;
};
struct reg {
  uint16_t at;
  uint32_t reset, writable, w1c;
};

void raise_irq(struct ctl*, bool);
int client_send(int fd, const struct frame*);
uint32_t bus_read(uint16_t at);
void complain(const char*, ...);

int mailbox_for(const struct ctl* c, const struct frame* f) {
  int full = -1;
  uint32_t id = f->id & ID_EXT ? f->id & 0x1fffffff : (f->id & 0x7ff) << 18;
  for (int i = 0; i < 32; i++) {
    unsigned code = c->mb[i].ctrl >> 24 & 15;
    if (code != 4 && code != 2) continue;
    if (!(c->mb[i].ctrl & 1 << 21) != !(f->id & ID_EXT)) continue;
    if ((c->mb[i].id ^ id) & (c->mode & 1 ? c->own_mask[i] : c->global_mask)) continue;
    if (code == 4) return i;
    full = i;
  }
  return full;
}

bool std_element_hit(uint32_t element, uint16_t id) {
  uint16_t a = element >> 16 & 0x7ff, b = element & 0x7ff;
  switch (element >> 30) {
    case 0:
      return id >= a && id <= b;
    case 1:
      return id == a || id == b;
    case 2:
      return (id & b) == (a & b);
    default:
      return false;
  }
}

unsigned ext_filter_action(const struct ctl* c, uint32_t id, unsigned* index) {
  id &= c->global_mask & 0x1fffffff;
  for (*index = 0; *index < c->next; ++*index) {
    uint32_t w0 = c->ext[*index][0], w1 = c->ext[*index][1], a = w0 & 0x1fffffff,
             b = w1 & 0x1fffffff;
    if (w0 >> 29 == 0) continue;
    if (w1 >> 31 ? !((id ^ a) & b) : a <= id && id <= b) return w0 >> 29;
  }
  return c->mode >> 2 & 3;
}

bool socket_wants(const struct client* k, uint32_t id) {
  int passed = 0;
  for (int i = 0; i < k->nfilters; i++) {
    const struct idmask* m = &k->filters[i];
    bool same = (id & m->mask & ~ID_INV) == (m->id & m->mask & ~ID_INV);
    if (same != !!(m->id & ID_INV))
      passed++;
    else if (k->join)
      return false;
  }
  return passed > 0;
}

int pgn_subscribers(const struct subscription* s, const struct frame* f, uint64_t name) {
  uint32_t pgn = f->id >> 8 & 0x3ffff;
  int n = 0;
  if ((pgn >> 8 & 0xff) < 240) pgn &= ~0xffu;
  for (; s->fn; s++) {
    if ((pgn & s->pgn_mask) != s->pgn || (f->id & s->sa_mask) != s->sa ||
        (name & s->name_mask) != s->name)
      continue;
    s->fn(s->arg, f);
    n++;
  }
  return n;
}

long route_frame_index(const struct route* r, long n, long after, const struct frame* f) {
  while (++after < n)
    if (r[after].from_buses >> f->bus & 1 && (f->id & r[after].sel.mask) == r[after].sel.id)
      return after;
  return -1;
}

bool payload_trigger(struct trigger* t, const struct frame* f) {
  uint64_t d, v, m;
  if (f->dlc < t->min_dlc || (f->id ^ t->sel.id) & t->sel.mask) return false;
  memcpy(&d, f->data, 8);
  memcpy(&v, t->value, 8);
  memcpy(&m, t->care, 8);
  return (d & m) == (v & m) && ++t->seen % t->every == 0;
}

int dual_filter_pass(const struct ctl* c, const struct frame* f) {
  uint8_t b0 = f->id >> 3, b1 = f->id << 5 | (f->id & ID_RTR ? 0x10 : 0);
  for (int k = 0; k < 4; k += 2)
    if (((uint8_t)~(b0 ^ c->code[k]) | c->dontcare[k]) == 0xff &&
        ((uint8_t)~(b1 ^ c->code[k + 1]) | c->dontcare[k + 1] | 0x0f) == 0xff)
      return 1 + k / 2;
  return 0;
}

static bool mac_slot_hit(const struct macslot* s, const uint8_t* hdr) {
  const uint8_t* a = s->hi & 1u << 30 ? hdr + 6 : hdr;
  uint64_t want = (uint64_t)(s->hi & 0xffff) << 32 | s->lo;
  if (!(s->hi >> 31)) return false;
  for (int i = 0; i < 6; i++, want >>= 8)
    if (!(s->hi >> (24 + i) & 1) && a[i] != (uint8_t)want) return false;
  return true;
}

bool mac_accept(const struct eth* e, const uint8_t* hdr) {
  if (e->promisc) return true;
  if (!memcmp(hdr, "\xff\xff\xff\xff\xff\xff", 6)) return !e->no_broadcast;
  for (int i = 0; i < 8; i++)
    if (mac_slot_hit(&e->slot[i], hdr)) return !e->inverse;
  return e->inverse;
}

int radio_accept(const struct pipe p[6], const uint8_t* air, size_t n) {
  for (int i = 0; i < 6; i++) {
    uint8_t diff = !p[i].enabled || n < p[i].width;
    for (unsigned k = 0; !diff && k < p[i].width; k++)
      diff = (air[k] ^ p[i].addr[k]) & ~p[i].ignore[k];
    if (!diff) return i;
  }
  return -1;
}

struct idmask merge_ids(const uint32_t* ids, int n) {
  struct idmask m = {ids[0], 0x1fffffff};
  for (int i = 1; i < n; i++) m.mask &= ~(ids[i] ^ m.id);
  m.id &= m.mask;
  return m;
}

int filter_remove(struct client* k, struct idmask m) {
  for (int i = 0; i < k->nfilters; i++)
    if (k->filters[i].id == m.id && k->filters[i].mask == m.mask) {
      k->filters[i] = k->filters[--k->nfilters];
      return 0;
    }
  return -1;
}

int filter_parse(const char* s, struct idmask* m) {
  char* end;
  m->id = strtoul(s, &end, 16);
  if (end == s || (*end != ':' && *end != '~')) return -1;
  if (end - s == 8) m->id |= ID_EXT;
  if (*end == '~') m->id |= ID_INV;
  m->mask = strtoul(end + 1, &end, 16) & ~ID_INV;
  return *end ? -1 : 0;
}

int arbitration_winner(const struct ctl* c) {
  int best = -1;
  for (int i = 0; i < 32; i++)
    if ((c->mb[i].ctrl & 0x0f000000) == 0x0c000000 &&
        (best < 0 || (c->mb[i].id & 0x1fffffff) < (c->mb[best].id & 0x1fffffff)))
      best = i;
  return best;
}

struct transfer* transfer_find(struct transfer* t, int n, const struct frame* f) {
  for (; n--; t++)
    if (t->active && t->bus == f->bus && t->sa == (f->id & 0xff) && t->da == (f->id >> 8 & 0xff))
      return t;
  return NULL;
}

bool reg_write(const struct reg* map, uint32_t* file, uint16_t at, uint32_t v) {
  for (int i = 0; map[i].at != 0xffff; i++)
    if (map[i].at == at) {
      file[i] = ((file[i] & ~map[i].writable) | (v & map[i].writable)) & ~(v & map[i].w1c);
      return true;
    }
  return false;
}

int reg_verify_reset(const struct reg* r) {
  int bad = 0;
  for (; r->at != 0xffff; r++) {
    uint32_t v = bus_read(r->at);
    if ((v & r->writable) != (r->reset & r->writable)) {
      complain("register %x reads %x", r->at, v);
      bad++;
    }
  }
  return bad;
}

uint64_t signal_extract(const struct frame* f, unsigned start, unsigned bits, bool is_signed) {
  uint64_t raw = 0, mask = bits < 64 ? (1ull << bits) - 1 : ~0ull;
  for (int i = f->dlc; i--;) raw = raw << 8 | f->data[i];
  raw = raw >> start & mask;
  return is_signed && raw >> (bits - 1) ? raw | ~mask : raw;
}

void filter_text(const struct idmask* m, char* out) {
  for (uint32_t bit = m->id & ID_EXT ? 1u << 28 : 1u << 10; bit; bit >>= 1)
    *out++ = !(m->mask & bit) ? 'x' : m->id & bit ? '1' : '0';
  *out = 0;
}

void ctl_receive(struct ctl* c, const struct frame* f) {
  if ((c->mode & 0x300) != 0x100) return;
  int i = mailbox_for(c, f);
  if (i < 0) return;
  struct mailbox* m = &c->mb[i];
  m->ctrl = (m->ctrl & 0xf0f0ffff) | (c->pending >> i & 1 ? 6u : 2u) << 24 | f->dlc << 16;
  memcpy(m->data, f->data, f->dlc);
  c->pending |= 1u << i;
  raise_irq(c, c->pending & c->irq_enable);
}
