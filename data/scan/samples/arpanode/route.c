// Routing and interface choice in an old-style packet radio gateway.

#include <errno.h>
#include <stdio.h>
#include <string.h>

#define NROUTE 64
#define R_UP 1
#define R_HOST 2
#define R_GATE 4
#define R_REJECT 8
typedef unsigned long ipaddr;
struct iface {
  struct iface* next;
  char name[8];
  ipaddr addr, mask, peer;
  int up, ptp, mtu;
};
struct rt {
  struct rt* link;
  ipaddr dst, mask, gate;
  short flags, hops, refs;
  long used, stamp;
  struct iface* ifp;
};
struct arp {
  struct arp* next;
  ipaddr ip;
  char call[7];
  int ttl;
};
struct hole {
  struct hole* next;
  unsigned size;
};
struct rt rtab[NROUTE], *rtlist, *rtdefault, *lastrt;
struct iface* ifaces;
struct arp* arps[17];
struct hole* holes;
ipaddr lastdst, nexthop;
long noroutes, now;
int nrt, trace;
extern int intoff(void);
extern void inton(int);
extern int xmit(struct iface*, ipaddr, char*, int);
extern void unreach(char*, int);
extern int hostaddr(char*, ipaddr*);

int maskbits(ipaddr m) {
  register int n = 0;
  while (m & 0x80000000UL) {
    n++;
    m <<= 1;
  }
  return n;
}

ipaddr classmask(ipaddr a) {
  if ((a & 0x80000000UL) == 0) return 0xff000000UL;
  if ((a & 0xc0000000UL) == 0x80000000UL) return 0xffff0000UL;
  return 0xffffff00UL;
}

struct rt* rtscan(ipaddr dst) {
  register struct rt *rp, *win;
  int bits, most;
  if (lastrt && dst == lastdst && (lastrt->flags & R_UP)) return lastrt;
  win = 0;
  most = -1;
  for (rp = rtab; rp < &rtab[nrt]; rp++) {
    if (!(rp->flags & R_UP)) continue;
    if (rp->flags & R_HOST) {
      if (rp->dst != dst) continue;
      win = rp;
      goto got;
    }
    if ((dst ^ rp->dst) & rp->mask) continue;
    bits = maskbits(rp->mask);
    if (bits < most || (bits == most && rp->hops >= win->hops)) continue;
    most = bits;
    win = rp;
  }
  if (!win) {
    noroutes++;
    return rtdefault;
  }
got:
  lastdst = dst;
  return lastrt = win;
}

struct rt* rthold(ipaddr dst) {
  int s = intoff();
  struct rt* rp = rtscan(dst);
  if (rp) {
    rp->refs++;
    rp->used++;
  }
  inton(s);
  return rp;
}

int rtbyname(char* host, struct rt** rpp) {
  ipaddr a;
  if (hostaddr(host, &a) < 0) {
    errno = EINVAL;
    return -1;
  }
  if ((*rpp = rtscan(a)) == 0) {
    errno = ENETUNREACH;
    return -1;
  }
  return 0;
}

void rtlink(struct rt* rp) {
  register struct rt** pp;
  for (pp = &rtlist; *pp && (*pp)->mask >= rp->mask; pp = &(*pp)->link) continue;
  rp->link = *pp;
  *pp = rp;
  rp->stamp = now;
  lastrt = 0;
}

struct iface* rtordered(ipaddr dst, struct iface* notvia) {
  register struct rt* rp;
  for (rp = rtlist; rp; rp = rp->link) {
    if (rp->ifp == notvia || !rp->ifp->up) continue;
    if ((dst & rp->mask) == rp->dst) break;
  }
  if (rp == 0 || (rp->flags & R_REJECT)) {
    if (trace) printf("no way to %08lx\n", dst);
    noroutes++;
    return 0;
  }
  rp->used++;
  nexthop = (rp->flags & R_GATE) ? rp->gate : dst;
  return rp->ifp;
}

struct iface* ifonnet(ipaddr a) {
  register struct iface* ifp;
  struct iface* maybe = 0;
  ipaddr widest = 0;
  for (ifp = ifaces; ifp; ifp = ifp->next) {
    if (!ifp->up) continue;
    if (ifp->ptp) {
      if (ifp->peer == a) return ifp;
    } else if ((ifp->addr & ifp->mask) == (a & ifp->mask) &&
               (maybe == 0 || (ifp->mask & ~widest))) {
      maybe = ifp;
      widest = ifp->mask;
    }
  }
  return maybe;
}

ipaddr myaddrfor(ipaddr a) {
  struct iface* ifp = ifonnet(a);
  return ifp ? ifp->addr : 0;
}

int rtgateway(ipaddr dst, ipaddr* gw) {
  int i, k, depth = 0;
again:
  k = -1;
  for (i = nrt; --i >= 0;)
    if ((rtab[i].flags & R_UP) && (dst & rtab[i].mask) == rtab[i].dst)
      if (k < 0 || rtab[i].mask >= rtab[k].mask) k = i;
  if (k < 0) return ENETUNREACH;
  if (rtab[k].ifp == 0) {
    if (++depth > 4) return ELOOP;
    dst = rtab[k].gate;
    goto again;
  }
  *gw = (rtab[k].flags & R_GATE) ? rtab[k].gate : dst;
  return rtab[k].ifp->up ? 0 : ENETDOWN;
}
struct zone {
  unsigned char net[4];
  char octets;
  char cost;
} zones[] = {
    {{44, 131, 7, 1}, 4, 0}, {{44, 131, 7}, 3, 1}, {{44, 131}, 2, 3}, {{44}, 1, 6}, {{0}, 0, 15}};

int zonecost(unsigned char* a) {
  register struct zone* z = zones;
  while (memcmp(z->net, a, z->octets) != 0) z++;
  return z->cost;
}

struct rt* rtparent(struct rt* kid) {
  struct rt* up = 0;
  int i;
  for (i = 0; i < NROUTE; i++) {
    struct rt* rp = &rtab[i];
    if (rp->flags == 0 || rp->mask >= kid->mask) continue;
    if ((kid->dst & rp->mask) != rp->dst) continue;
    if (up && up->mask > rp->mask) continue;
    up = rp;
  }
  return up;
}

struct rt* rtsame(ipaddr dst, ipaddr mask, ipaddr gate) {
  register struct rt* rp;
  if (mask == 0 && dst != 0) mask = classmask(dst);
  dst &= mask;
  for (rp = rtab; rp < &rtab[nrt]; rp++)
    if (rp->flags && rp->dst == dst && rp->mask == mask && (gate == 0 || rp->gate == gate))
      return rp;
  return 0;
}

struct rt* rtvictim(void) {
  register struct rt *rp, *old = 0;
  for (rp = rtab; rp < &rtab[NROUTE]; rp++) {
    if (rp->flags == 0) return rp;
    if (rp->refs || (rp->flags & (R_HOST | R_GATE)) != (R_HOST | R_GATE)) continue;
    if (old == 0 || rp->stamp < old->stamp) old = rp;
  }
  if (old == lastrt) lastrt = 0;
  return old;
}

void ifdown(struct iface* ifp) {
  int i, s = intoff();
  ifp->up = 0;
  for (i = 0; i < nrt; i++)
    if (rtab[i].ifp == ifp) {
      rtab[i].flags &= ~R_UP;
      rtab[i].hops = 16;
      rtab[i].stamp = now;
    }
  lastrt = 0;
  inton(s);
}

int isbroadcast(ipaddr a) {
  struct iface* ifp;
  if (a == 0xffffffffUL || a == 0) return 1;
  for (ifp = ifaces; ifp; ifp = ifp->next)
    if (!ifp->ptp && a == ((ifp->addr | ~ifp->mask) & 0xffffffffUL)) return 1;
  return 0;
}

char* arpcall(ipaddr ip) {
  register struct arp* ap;
  for (ap = arps[ip % 17]; ap; ap = ap->next)
    if (ap->ip == ip && ap->ttl > 0) {
      ap->ttl = 900;
      return ap->call;
    }
  return 0;
}

char* getcore(unsigned n) {
  struct hole **pp, **fit = 0, *h;
  n = (n + 15) & ~15u;
  for (pp = &holes; (h = *pp) != 0; pp = &h->next) {
    if (h->size < n) continue;
    if (!fit || h->size < (*fit)->size) fit = pp;
    if (h->size == n) break;
  }
  if (!fit) return 0;
  h = *fit;
  if (h->size == n) {
    *fit = h->next;
    return (char*)h;
  }
  h->size -= n;
  return (char*)h + h->size;
}

int ipforward(char* pkt, int len, ipaddr dst) {
  struct rt* rp;
  int err;
  if (len < 20 || isbroadcast(dst)) return 0;
  if ((unsigned char)pkt[8] <= 1) {
    unreach(pkt, 11);
    return -1;
  }
  if ((rp = rthold(dst)) == 0) {
    unreach(pkt, 0);
    return -1;
  }
  if (len > rp->ifp->mtu) {
    unreach(pkt, 4);
    err = EMSGSIZE;
  } else {
    pkt[8]--;
    err = xmit(rp->ifp, (rp->flags & R_GATE) ? rp->gate : dst, pkt, len);
  }
  rp->refs--;
  return err;
}

void rtprint(FILE* fp) {
  struct rt* rp;
  for (rp = rtlist; rp; rp = rp->link)
    fprintf(fp, "%lu.%lu.%lu.%lu/%-2d %s %c%c %d\n", rp->dst >> 24, rp->dst >> 16 & 255,
            rp->dst >> 8 & 255, rp->dst & 255, maskbits(rp->mask), rp->ifp->name,
            rp->flags & R_UP ? 'U' : ' ', rp->flags & R_GATE ? 'G' : ' ', rp->hops);
}

int getnet(char* s, ipaddr* net, ipaddr* mask) {
  int shift = 24, n;
  *net = 0;
  for (;;) {
    if (*s < '0' || *s > '9') return -1;
    for (n = 0; *s >= '0' && *s <= '9'; s++)
      if ((n = n * 10 + *s - '0') > 255) return -1;
    *net |= (ipaddr)n << shift;
    if (*s != '.' || shift == 0) break;
    s++;
    shift -= 8;
  }
  *mask = (0xffffffffUL << shift) & 0xffffffffUL;
  return *s ? -1 : 0;
}

void ripheard(ipaddr dst, ipaddr mask, ipaddr from, int hops) {
  struct iface* ifp = ifonnet(from);
  struct rt* rp;
  if (ifp == 0 || ++hops > 16) return;
  if ((rp = rtsame(dst, mask, 0)) == 0) return;
  if (rp->gate == from || hops < rp->hops) {
    rp->gate = from;
    rp->hops = hops;
    rp->ifp = ifp;
    rp->stamp = now;
    lastrt = 0;
  }
}
struct subnet {
  ipaddr net;
  short width, channel;
};

int chanfor(struct subnet* tab, int n, ipaddr a) {
  register int i, w;
  for (w = 32; w > 0; w--)
    for (i = 0; i < n; i++)
      if (tab[i].width == w && tab[i].net >> (32 - w) == a >> (32 - w)) return tab[i].channel;
  return -1;
}

struct iface* ifunit(char* name) {
  register struct iface* ifp;
  for (ifp = ifaces; ifp; ifp = ifp->next)
    if (strncmp(ifp->name, name, sizeof ifp->name) == 0) break;
  return ifp;
}
