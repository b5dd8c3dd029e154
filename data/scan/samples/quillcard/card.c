// Public-key commands of a contact card: big-endian bytes, one modulus in RAM, no multiplier.

#include <string.h>

typedef unsigned char u8;
typedef unsigned short u16;
#define MAXLEN 128
#define SW_OK 0x9000
#define SW_LENGTH 0x6700
#define SW_DENIED 0x6982
#define SW_DATA 0x6a80

extern void kick_watchdog(void);
extern void uart_put(u8 c);
extern u8 noise_byte(void);
extern u8 eeprom_get(u16 at);
extern void eeprom_put(u16 at, u8 v);

u8 klen, pin_ok, modn[MAXLEN], acc[MAXLEN], opnd[MAXLEN], secret[MAXLEN];
static u8 work[MAXLEN], spare[MAXLEN];

static u8 shl1(u8* p, u8 c) {
  u8 i = klen;
  do {
    u8 top = p[--i] >> 7;
    p[i] = p[i] << 1 | c;
    c = top;
  } while (i);
  return c;
}

u8 shr1(u8* p) {
  u8 c = 0, i;
  for (i = 0; i != klen; i++) {
    u8 low = p[i] & 1;
    p[i] = p[i] >> 1 | c << 7;
    c = low;
  }
  return c;
}

static u8 addto(u8* p, const u8* q) {
  u16 s = 0;
  u8 i = klen;
  while (i--) {
    s += p[i] + q[i];
    p[i] = (u8)s;
    s >>= 8;
  }
  return (u8)s;
}

static void trim(u8* p, u8 over) {
  u8 i = klen, b = 0;
  if (!over && memcmp(p, modn, klen) < 0) return;
  while (i--) {
    u16 d = p[i] - modn[i] - b;
    p[i] = (u8)d;
    b = d >> 8 & 1;
  }
}

static void mulmod(u8* p, const u8* q) {
  u8 i, m;
  memset(work, 0, klen);
  for (i = 0; i < klen; i++)
    for (m = 0x80; m; m >>= 1) {
      trim(work, shl1(work, 0));
      if (q[i] & m) trim(work, addto(work, p));
    }
  memcpy(p, work, klen);
}

static void set_small(u8* p, u8 v) {
  memset(p, 0, klen - 1);
  p[klen - 1] = v;
}

void reduce_stream(const u8* in, u16 n) {
  set_small(acc, 0);
  while (n--) {
    u8 v = *in++, k = 8;
    do {
      trim(acc, shl1(acc, v >> 7));
      v <<= 1;
    } while (--k);
  }
}

void raise_acc(const u8* e, u8 n) {
  u8 mask, started = 0;
  set_small(acc, 1);
  for (; n; n--, e++) {
    kick_watchdog();
    mask = 0x80;
    do {
      if (started) mulmod(acc, acc);
      if (*e & mask) {
        if (started)
          mulmod(acc, opnd);
        else
          memcpy(acc, opnd, klen);
        started = 1;
      }
    } while (mask >>= 1);
  }
}

void raise_from_eeprom(u16 at) {
  u16 bit;
  u8 cur = 0;
  set_small(acc, 1);
  for (bit = 0; bit < (u16)klen * 8; bit++) {
    if ((bit & 7) == 0) cur = eeprom_get(at + klen - 1 - (bit >> 3));
    if (cur & 1)
      mulmod(acc, opnd);
    else
      mulmod(spare, opnd);
    mulmod(opnd, opnd);
    cur >>= 1;
  }
  memset(spare, 0, sizeof spare);
}

u16 recover_block(u8* io, u8 f4) {
  u8 n = f4 ? 16 : 1;
  if (memcmp(io, modn, klen) >= 0) return SW_DATA;
  memcpy(acc, io, klen);
  while (n--) mulmod(acc, acc);
  mulmod(io, acc);
  return SW_OK;
}

void two_to_secret(void) {
  u16 i;
  set_small(acc, 1);
  for (i = 0; i < klen * 8u; i++) {
    mulmod(acc, acc);
    if (secret[i / 8] & 0x80 >> i % 8) trim(acc, shl1(acc, 0));
  }
}

static u8 all_zero(const u8* p) {
  u8 i, v = 0;
  for (i = 0; i < klen; i++) v |= p[i];
  return !v;
}

void raise_and_burn(u8* e) {
  set_small(acc, 1);
again:
  if (shr1(e)) mulmod(acc, opnd);
  if (all_zero(e)) return;
  mulmod(opnd, opnd);
  goto again;
}

void raise_by_pairs(u8* out, const u8* e) {
  static u8 tab[3][MAXLEN];
  u8 i, j, d;
  memcpy(tab[0], opnd, klen);
  for (i = 1; i < 3; i++) {
    memcpy(tab[i], tab[i - 1], klen);
    mulmod(tab[i], opnd);
  }
  set_small(out, 1);
  for (i = 0; i < klen; i++) {
    d = e[i];
    for (j = 4; j; j--, d <<= 2) {
      mulmod(out, out);
      mulmod(out, out);
      if (d & 0xc0) mulmod(out, tab[(d >> 6) - 1]);
    }
  }
}

u16 private_block(u8* io, u8 n) {
  if (!pin_ok) return SW_DENIED;
  if (n != klen) return SW_LENGTH;
  if (memcmp(io, modn, n) >= 0) return SW_DATA;
  memcpy(opnd, io, n);
  raise_from_eeprom(0x200);
  memcpy(io, acc, n);
  return SW_OK;
}

void agree_key(u8* peer) {
  reduce_stream(peer, klen);
  memcpy(opnd, acc, klen);
  raise_acc(secret, klen);
  memcpy(peer, acc, klen);
  memset(secret, 0, klen);
}

u16 sign_digest(u8* io, u8 n) {
  if (n + 11 > klen) return SW_LENGTH;
  memmove(io + klen - n, io, n);
  memset(io, 0xff, klen - n);
  io[0] = io[klen - n - 1] = 0;
  io[1] = 1;
  return private_block(io, klen);
}

void halve_mod(u8* p) {
  u8 c = 0;
  if (p[klen - 1] & 1) c = addto(p, modn);
  shr1(p);
  if (c) p[0] |= 0x80;
}

u8 divide_small(u8* p, u8 d) {
  u16 r = 0;
  u8 i;
  for (i = 0; i < klen; i++) {
    r = r << 8 | p[i];
    p[i] = r / d;
    r %= d;
  }
  return r;
}

void show_decimal(const u8* p) {
  u8 digits[MAXLEN * 3];
  u16 n = 0;
  memcpy(spare, p, klen);
  do digits[n++] = divide_small(spare, 10);
  while (!all_zero(spare));
  while (n) uart_put('0' + digits[--n]);
}

u8 scale_purse(u8* amount, u16 factor) {
  u8 over = 0;
  u16 m;
  set_small(work, 0);
  for (m = 0x8000; m; m >>= 1) {
    over |= shl1(work, 0);
    if (factor & m) over |= addto(work, amount);
  }
  if (!over) memcpy(amount, work, klen);
  return over;
}

u16 decay_q15(u16 rate, u8 ticks) {
  unsigned long level = 0x8000;
  while (ticks) {
    if (ticks & 1) level = level * rate >> 15;
    rate = (unsigned long)rate * rate >> 15;
    ticks >>= 1;
  }
  return level;
}

u8 square_root(u8* root, const u8* n) {
  u8 bit[MAXLEN], i;
  memcpy(spare, n, klen);
  set_small(root, 0);
  set_small(bit, 0);
  bit[0] = 0x40;
  while (!all_zero(bit)) {
    memcpy(work, root, klen);
    addto(work, bit);
    shr1(root);
    if (memcmp(spare, work, klen) >= 0) {
      for (i = 0; i < klen; i++) work[i] = ~work[i];
      addto(spare, work);
      set_small(work, 1);
      addto(spare, work);
      addto(root, bit);
    }
    shr1(bit);
    shr1(bit);
  }
  return all_zero(spare);
}

u8 modulus_looks_prime(u8 rounds) {
  u8 e[MAXLEN], one[MAXLEN], d;
  for (d = 3; d < 250; d += 2) {
    memcpy(e, modn, klen);
    if (!divide_small(e, d)) return 0;
  }
  memcpy(e, modn, klen);
  e[klen - 1] &= 0xfe;
  set_small(one, 1);
  while (rounds) {
    set_small(opnd, 1 + rounds--);
    raise_acc(e, klen);
    if (memcmp(acc, one, klen)) return 0;
  }
  return 1;
}

void fold_tickets(u16 at, u8 count) {
  u8 i;
  set_small(acc, 1);
  while (count--) {
    for (i = 0; i < klen; i++) opnd[i] = eeprom_get(at++);
    mulmod(acc, opnd);
    kick_watchdog();
  }
}

u16 load_modulus(u8 slot) {
  u16 at = 0x400 + slot * (MAXLEN + 1);
  u8 i, n = eeprom_get(at);
  if (n < 2 || n > MAXLEN) return SW_LENGTH;
  for (i = 0; i < n; i++) modn[i] = eeprom_get(++at);
  klen = n;
  return modn[0] && (modn[n - 1] & 1) ? SW_OK : SW_DATA;
}

void draw_secret(void) {
  u8 i;
  do {
    for (i = 0; i < klen; i++) secret[i] = noise_byte();
    secret[0] &= modn[0];
  } while (all_zero(secret) || memcmp(secret, modn, klen) >= 0);
}

u16 check_pin(const u8* pin) {
  u8 i, diff = 0, left = eeprom_get(0);
  if (!left) return SW_DENIED;
  eeprom_put(0, --left);
  for (i = 0; i < 8; i++) diff |= pin[i] ^ eeprom_get(1 + i);
  if (diff) return 0x63c0 | left;
  eeprom_put(0, 3);
  pin_ok = 1;
  return SW_OK;
}

void run_apdu(u8* apdu) {
  u8 *body = apdu + 5, reply = 0;
  u16 sw = SW_OK;
  switch (apdu[1]) {
    case 0x20:
      sw = check_pin(body);
      break;
    case 0x2a:
      sw = sign_digest(body, apdu[4]);
      reply = klen;
      break;
    case 0x82:
      sw = recover_block(body, apdu[2]);
      reply = klen;
      break;
    case 0x84:
      draw_secret();
      two_to_secret();
      body = acc;
      reply = klen;
      break;
    case 0x86:
      agree_key(body);
      break;
    default:
      sw = 0x6d00;
  }
  if (sw == SW_OK)
    while (reply--) uart_put(*body++);
  uart_put(sw >> 8);
  uart_put(sw);
}

int card_selftest(void) {
  u8 e[2] = {0x0a, 0xc1}, a[2];
  klen = 2;
  modn[0] = 0x0c;
  modn[1] = 0xa1;
  set_small(opnd, 2);
  memcpy(secret, e, 2);
  raise_by_pairs(a, e);
  two_to_secret();
  if (memcmp(a, acc, 2)) return 1;
  raise_acc(e, 2);
  if (memcmp(a, acc, 2)) return 2;
  raise_and_burn(e);
  if (memcmp(a, acc, 2)) return 3;
  recover_block(a, 1);
  return a[0] || a[1] != 2;
}
