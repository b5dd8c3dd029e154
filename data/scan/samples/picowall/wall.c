/* Firewall of a serial-to-Ethernet converter on a 16-bit microcontroller. */

#include <string.h>

typedef unsigned char BYTE;
typedef unsigned short WORD;
typedef enum { FALSE, TRUE } BOOL;
typedef union {
  BYTE v[4];
  WORD w[2];
} IP_ADDR;
#define MAX_RULES 12
#define MAX_SOCKETS 6
#define RF_USED 0x01
#define RF_ANYPROTO 0x02
#define RF_NOTSRC 0x04
#define RF_SYNONLY 0x08
#define RF_ACCEPT 0x80

typedef struct {
  BYTE flags, proto;
  IP_ADDR src, mask;
  WORD portLo, portHi, hits;
} FW_RULE;
typedef struct {
  WORD net[8];
  BYTE len, next, icmpType, accept;
  WORD port;
} FW_RULE6;
typedef struct {
  IP_ADDR master, mask;
  BYTE unit, unitMask, functions;
  WORD firstReg, lastReg;
} MB_RULE;
typedef struct {
  IP_ADDR from;
  BYTE wild[4], proto, uart;
  WORD port;
} FORWARD;
typedef struct {
  BYTE state;
  IP_ADDR remote;
  WORD remotePort, localPort;
} SOCKET;
typedef struct {
  BYTE mac[6], age;
  IP_ADDR ip;
} ARP_ENTRY;
typedef struct {
  BYTE mac[6], macLen;
  IP_ADDR ip, mask;
} ARP_RULE;

FW_RULE fwRules[MAX_RULES];
FW_RULE6 fwRules6[4];
MB_RULE mbRules[8];
FORWARD forwards[4];
SOCKET sockets[MAX_SOCKETS];
ARP_ENTRY arpCache[8];
ARP_RULE arpRules[4];
struct {
  IP_ADDR src;
  BYTE proto, tcpFlags;
  WORD srcPort, dstPort;
} rx;
struct {
  IP_ADDR ip, mask;
  BYTE enabled, policy, rules6, mbCount, arpCount;
} cfg;
WORD fwDropped;
extern volatile BYTE PORT_DIR, PORT_OUT, IRQ_ENABLE;

BYTE EE_Read(WORD addr);
void EE_Write(WORD addr, BYTE b);
void WDT_Kick(void);
void UART_PutDec(WORD n);
void UART_Put(char c);
void TCP_Process(SOCKET* s);
void TCP_Reset(void);
WORD PHY_Read(BYTE reg);

static BOOL IP_MaskCmp(const IP_ADDR* a, const IP_ADDR* b, const IP_ADDR* m) {
  return (a->w[0] & m->w[0]) == (b->w[0] & m->w[0]) && (a->w[1] & m->w[1]) == (b->w[1] & m->w[1]);
}

static BYTE IP6_PrefixCmp(const WORD* a, const WORD* b, BYTE len) {
  while (len >= 16) {
    if (*a++ != *b++) return 1;
    len -= 16;
  }
  return len && ((*a ^ *b) & (WORD)(0xFFFFu << (16 - len))) ? 1 : 0;
}

static BOOL FW_RuleFits(BYTE i) {
  BOOL in;
  if (!(fwRules[i].flags & RF_ANYPROTO) && fwRules[i].proto != rx.proto) return FALSE;
  in = IP_MaskCmp(&rx.src, &fwRules[i].src, &fwRules[i].mask);
  if (fwRules[i].flags & RF_NOTSRC) in = !in;
  if (!in) return FALSE;
  if ((fwRules[i].flags & RF_SYNONLY) && (rx.tcpFlags & 0x12) != 0x02) return FALSE;
  return rx.dstPort >= fwRules[i].portLo && rx.dstPort <= fwRules[i].portHi;
}

BYTE FW_Decide(void) {
  BYTE i, result = 0xFF;
  for (i = 0; i < MAX_RULES && result == 0xFF; i++) {
    if ((fwRules[i].flags & RF_USED) && FW_RuleFits(i) == TRUE) {
      if (fwRules[i].hits != 0xFFFF) fwRules[i].hits++;
      result = i;
    }
  }
  return result;
}

BOOL FW_InputAllowed(void) {
  BYTE i;
  if (!cfg.enabled) return TRUE;
  i = FW_Decide();
  if (i == 0xFF ? cfg.policy : fwRules[i].flags & RF_ACCEPT) return TRUE;
  fwDropped++;
  return FALSE;
}

BYTE FW_RomRules(const BYTE* ip) {
  static const BYTE table[] = {12,   0xFF, 127, 0, 1,  12,   0xF0, 224, 0,    2,   9, 0xFF, 6, 6,
                               0x20, 0x20, 0,   3, 12, 0xFF, 169,  13,  0xFF, 254, 0, 4,    0};
  const BYTE* p = table;
  while (*p) {
    BYTE bad = 0;
    for (; *p; p += 3) bad |= (ip[p[0]] & p[1]) ^ p[2];
    if (!bad) return p[1];
    p += 2;
  }
  return 0;
}

static BOOL FW_Rule6Fits(const FW_RULE6* r, const WORD* src, BYTE next, const BYTE* l4) {
  if (IP6_PrefixCmp(src, r->net, r->len) != 0) return FALSE;
  if (r->next == 0xFF) return TRUE;
  if (r->next != next) return FALSE;
  if (next == 58) return r->icmpType == 0 || r->icmpType == l4[0];
  return r->port == 0 || r->port == (WORD)(l4[2] << 8 | l4[3]);
}

BYTE FW_Decide6(const BYTE* hdr) {
  WORD src[8];
  BYTE i;
  for (i = 0; i < 8; i++) src[i] = hdr[8 + 2 * i] << 8 | hdr[9 + 2 * i];
  for (i = 0; i < cfg.rules6; i++)
    if (FW_Rule6Fits(&fwRules6[i], src, hdr[6], hdr + 40)) return fwRules6[i].accept;
  return cfg.policy;
}

BYTE FW_ModbusAllowed(BYTE unit, BYTE function, WORD reg, WORD count) {
  const MB_RULE* r = mbRules;
  BYTE n = cfg.mbCount;
  if (n == 0) return 0;
  do {
    if (IP_MaskCmp(&r->master, &rx.src, &r->mask) && (unit & r->unitMask) == r->unit &&
        function < 8 && (r->functions & (1 << function)) && reg >= r->firstReg &&
        reg + count - 1L <= r->lastReg)
      return 0;
    r++;
  } while (--n);
  return 2;
}

signed char FW_ForwardFor(void) {
  BYTE i, k;
  for (i = 0; i < 4; i++) {
    if (forwards[i].port != rx.dstPort || forwards[i].proto != rx.proto) continue;
    for (k = 0; k < 4; k++)
      if ((rx.src.v[k] ^ forwards[i].from.v[k]) & ~forwards[i].wild[k]) break;
    if (k == 4) return forwards[i].uart;
  }
  return -1;
}

BYTE FW_ManagerLevel(const IP_ADDR* who) {
  WORD at;
  for (at = 0x100; at < 0x100 + 8 * 9; at += 9) {
    IP_ADDR net, mask;
    BYTE k, level = EE_Read(at + 8);
    if (level == 0xFF) break;
    for (k = 0; k < 4; k++) {
      net.v[k] = EE_Read(at + k);
      mask.v[k] = EE_Read(at + 4 + k);
    }
    WDT_Kick();
    if (IP_MaskCmp(who, &net, &mask)) return level;
  }
  return at == 0x100 ? 15 : 0;
}

BOOL FW_ArpAllowed(const BYTE* mac, const IP_ADDR* ip) {
  const ARP_RULE* r;
  for (r = arpRules; r != arpRules + cfg.arpCount; r++)
    if (IP_MaskCmp(ip, &r->ip, &r->mask) && memcmp(mac, r->mac, r->macLen) == 0) return TRUE;
  return cfg.arpCount == 0;
}

SOCKET* TCP_FindSocket(void) {
  SOCKET *s, *listener = 0;
  for (s = sockets; s < sockets + MAX_SOCKETS; s++) {
    if (s->state == 0 || s->localPort != rx.dstPort) continue;
    if (s->state == 1)
      listener = s;
    else if (s->remotePort == rx.srcPort && s->remote.w[0] == rx.src.w[0] &&
             s->remote.w[1] == rx.src.w[1])
      return s;
  }
  return listener;
}

void ARP_Learn(const BYTE* mac, const IP_ADDR* ip) {
  BYTE i, old = 0;
  for (i = 0; i < 8; i++) {
    if (arpCache[i].ip.w[0] == ip->w[0] && arpCache[i].ip.w[1] == ip->w[1]) {
      old = i;
      break;
    }
    if (arpCache[i].age > arpCache[old].age) old = i;
  }
  memcpy(arpCache[old].mac, mac, 6);
  arpCache[old].ip = *ip;
  arpCache[old].age = 0;
}

BOOL CFG_MaskValid(const IP_ADDR* m) {
  BYTE i = 0, inv;
  while (i < 4 && m->v[i] == 0xFF) i++;
  if (i == 4) return TRUE;
  inv = ~m->v[i];
  if (inv & (inv + 1)) return FALSE;
  while (++i < 4)
    if (m->v[i]) return FALSE;
  return TRUE;
}

BYTE FW_AddRule(const FW_RULE* n) {
  BYTE i, k;
  if (!CFG_MaskValid(&n->mask) || n->portLo > n->portHi) return 0xFE;
  for (i = 0; i < MAX_RULES; i++)
    if ((fwRules[i].flags & RF_USED) == 0) {
      fwRules[i] = *n;
      for (k = 0; k < 4; k++) fwRules[i].src.v[k] &= n->mask.v[k];
      fwRules[i].flags |= RF_USED;
      return i;
    }
  return 0xFF;
}

BYTE FW_Save(void) {
  const BYTE* p = (const BYTE*)fwRules;
  WORD i;
  for (i = 0; i < sizeof fwRules; i++) {
    if (EE_Read(0x200 + i) == p[i]) continue;
    EE_Write(0x200 + i, p[i]);
    if (EE_Read(0x200 + i) != p[i]) return 1;
  }
  return 0;
}

void FW_List(void) {
  BYTE i, k;
  for (i = 0; i < MAX_RULES; i++) {
    if (!(fwRules[i].flags & RF_USED)) continue;
    UART_Put(fwRules[i].flags & RF_ACCEPT ? '+' : '-');
    for (k = 0; k < 4; k++) {
      UART_PutDec(fwRules[i].src.v[k] & fwRules[i].mask.v[k]);
      UART_Put(k < 3 ? '.' : ':');
    }
    UART_PutDec(fwRules[i].portLo);
    UART_Put('\n');
  }
}

BOOL PHY_Wait(BYTE reg, WORD mask, WORD want) {
  WORD tries = 5000;
  while ((PHY_Read(reg) & mask) != want) {
    if (--tries == 0) return FALSE;
    WDT_Kick();
  }
  return TRUE;
}

void PIN_Apply(const BYTE (*steps)[3], BYTE n) {
  BYTE saved = IRQ_ENABLE;
  IRQ_ENABLE = 0;
  for (; n; n--, steps++) {
    BYTE mask = (*steps)[0];
    if ((PORT_DIR & mask) != (*steps)[1]) PORT_DIR = (PORT_DIR & ~mask) | (*steps)[1];
    PORT_OUT = (PORT_OUT & ~mask) | ((*steps)[2] & mask);
  }
  IRQ_ENABLE = saved;
}

void TCP_Input(const BYTE* ip) {
  const BYTE* t = ip + (ip[0] & 15) * 4;
  SOCKET* s;
  memcpy(rx.src.v, ip + 12, 4);
  rx.proto = ip[9];
  rx.srcPort = t[0] << 8 | t[1];
  rx.dstPort = t[2] << 8 | t[3];
  rx.tcpFlags = t[13];
  if (FW_RomRules(ip) || !FW_InputAllowed()) return;
  if ((s = TCP_FindSocket()) != 0)
    TCP_Process(s);
  else if (!(rx.tcpFlags & 4))
    TCP_Reset();
}
