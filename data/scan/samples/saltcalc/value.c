// Integers of a scripting language: counted heap values; each operation consumes its arguments.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct val {
  int refs, len;
  unsigned short w[];
}* Val;
struct vm {
  Val stack[64];
  int sp;
  Val modulus;
};
struct keypair {
  Val n, e, p, q, d, u;
};
void vm_raise(const char* why) __attribute__((noreturn));

static Val fresh(int len) {
  Val v = calloc(1, sizeof *v + 2 * len);
  if (!v) abort();
  v->refs = 1;
  v->len = len;
  return v;
}
Val keep(Val v) {
  v->refs++;
  return v;
}
void lose(Val v) {
  if (--v->refs == 0) free(v);
}
static Val tidy(Val v) {
  while (v->len && v->w[v->len - 1] == 0) --v->len;
  return v;
}
Val small(unsigned n) {
  Val v = fresh(2);
  v->w[0] = n;
  v->w[1] = n >> 16;
  return tidy(v);
}
static int order(Val a, Val b) {
  int i, d = a->len - b->len;
  for (i = a->len - 1; !d && i >= 0; i--) d = a->w[i] - b->w[i];
  return d;
}

Val plus(Val a, Val b) {
  if (a->len < b->len) return plus(b, a);
  Val r = fresh(a->len + 1);
  unsigned c = 0;
  for (int i = 0; i < a->len; i++) {
    c += a->w[i] + (i < b->len ? b->w[i] : 0);
    r->w[i] = c;
    c >>= 16;
  }
  r->w[a->len] = c;
  lose(a);
  lose(b);
  return tidy(r);
}

static void take(Val r, Val b) {
  int c = 0;
  for (int i = 0; i < r->len; i++) {
    c += r->w[i];
    if (i < b->len) c -= b->w[i];
    r->w[i] = c;
    c >>= 16;
  }
  tidy(r);
}

Val minus(Val a, Val b) {
  Val r = fresh(a->len);
  memcpy(r->w, a->w, 2 * a->len);
  take(r, b);
  lose(a);
  lose(b);
  return r;
}

Val times(Val a, Val b) {
  Val r = fresh(a->len + b->len);
  for (int i = 0; i < a->len; i++) {
    unsigned short* p = r->w + i;
    unsigned c = 0;
    for (int j = 0; j < b->len; j++) {
      c += *p + (unsigned)a->w[i] * b->w[j];
      *p++ = c;
      c >>= 16;
    }
    *p = c;
  }
  lose(a);
  lose(b);
  return tidy(r);
}

Val divide(Val a, Val b, int want_rest) {
  Val q = fresh(a->len), r = fresh(b->len + 1);
  r->len = 0;
  for (int i = a->len * 16 - 1; i >= 0; i--) {
    unsigned c = a->w[i >> 4] >> (i & 15) & 1;
    for (int j = 0; j < r->len; j++) {
      c |= r->w[j] << 1;
      r->w[j] = c;
      c >>= 16;
    }
    if (c) r->w[r->len++] = c;
    if (order(r, b) >= 0) {
      take(r, b);
      q->w[i >> 4] |= 1 << (i & 15);
    }
  }
  lose(a);
  lose(b);
  lose(want_rest ? q : r);
  return want_rest ? r : tidy(q);
}
Val rest(Val a, Val b) { return divide(a, b, 1); }
Val half(Val a) { return divide(a, small(2), 0); }

Val expmod(Val b, Val e, Val m) {
  Val r = rest(small(1), keep(m));
  while (e->len) {
    if (e->w[0] & 1) r = rest(times(r, keep(b)), keep(m));
    e = half(e);
    b = rest(times(keep(b), b), keep(m));
  }
  lose(b);
  lose(e);
  lose(m);
  return r;
}

Val expmod_rec(Val b, Val e, Val m) {
  Val t;
  if (!e->len) {
    lose(b);
    lose(e);
    return rest(small(1), m);
  }
  if (e->w[0] % 2) {
    t = expmod_rec(keep(b), minus(e, small(1)), keep(m));
    return rest(times(t, b), m);
  }
  t = expmod_rec(b, half(e), keep(m));
  return rest(times(keep(t), t), m);
}

Val expmod_hex(struct vm* vm, Val b, Val e) {
  Val *tab = malloc(16 * sizeof *tab), r = small(1);
  int i, k;
  if (!tab) abort();
  tab[0] = keep(r);
  for (i = 1; i < 16; i++) tab[i] = rest(times(keep(tab[i - 1]), keep(b)), keep(vm->modulus));
  for (i = e->len * 4 - 1; i >= 0; i--) {
    for (k = 0; k < 4; k++) r = rest(times(keep(r), r), keep(vm->modulus));
    k = e->w[i / 4] >> i % 4 * 4 & 15;
    if (k) r = rest(times(r, keep(tab[k])), keep(vm->modulus));
  }
  for (i = 0; i < 16; i++) lose(tab[i]);
  free(tab);
  lose(b);
  lose(e);
  return r;
}

Val expmod_int(Val b, unsigned long e, Val m) {
  unsigned long top = 1;
  Val r;
  if (e == 0) {
    lose(b);
    return rest(small(1), m);
  }
  while (top <= e / 2) top *= 2;
  for (r = rest(keep(b), keep(m)); top /= 2;) {
    r = times(keep(r), r);
    if (e & top) r = times(r, keep(b));
    r = rest(r, keep(m));
  }
  lose(b);
  lose(m);
  return r;
}

Val key_seal(const struct keypair* k, Val msg) { return expmod(msg, keep(k->e), keep(k->n)); }

Val key_open(const struct keypair* k, Val c) {
  Val dp = rest(keep(k->d), minus(keep(k->p), small(1)));
  Val dq = rest(keep(k->d), minus(keep(k->q), small(1)));
  Val mp = expmod(rest(keep(c), keep(k->p)), dp, keep(k->p));
  Val mq = expmod(rest(c, keep(k->q)), dq, keep(k->q));
  Val h = minus(plus(mq, keep(k->q)), rest(keep(mp), keep(k->q)));
  return plus(mp, times(rest(times(h, keep(k->u)), keep(k->q)), keep(k->p)));
}

Val from_bytes(const unsigned char* s, int n) {
  Val v = fresh((n + 1) / 2);
  for (int i = 0; i < n; i++) v->w[i / 2] |= s[n - 1 - i] << i % 2 * 8;
  return tidy(v);
}
void to_bytes(Val v, unsigned char* s, int n) {
  for (int i = 0; n--; i++) s[n] = i / 2 < v->len ? v->w[i >> 1] >> (i & 1 ? 8 : 0) : 0;
  lose(v);
}

void dh_bytes(unsigned char* out, const unsigned char* peer, const unsigned char* x,
              const unsigned char* prime, int n) {
  Val base = peer ? from_bytes(peer, n) : small(5);
  to_bytes(expmod(base, from_bytes(x, 32), from_bytes(prime, n)), out, n);
}

Val expt(Val b, unsigned e) {
  if (e == 0) {
    lose(b);
    return small(1);
  }
  Val t = expt(keep(b), e / 2);
  t = times(keep(t), t);
  if (e & 1) return times(t, b);
  lose(b);
  return t;
}

Val gcd(Val a, Val b) {
  while (b->len) {
    Val t = rest(a, keep(b));
    a = b;
    b = t;
  }
  lose(b);
  return a;
}

Val inverse(Val a, Val m) {
  Val b = keep(m), x = small(1), y = small(0);
  int flip = 0;
  while (b->len) {
    Val q = divide(keep(a), keep(b), 0), t = rest(a, keep(b));
    a = b;
    b = t;
    t = plus(x, times(q, keep(y)));
    x = y;
    y = t;
    flip ^= 1;
  }
  lose(a);
  lose(b);
  lose(y);
  if (flip) return minus(m, x);
  lose(m);
  return x;
}

Val fibonacci(unsigned n) {
  Val a = small(0), b = small(1);
  for (int i = 31; i >= 0; i--) {
    Val even = times(keep(a), minus(plus(keep(b), keep(b)), keep(a)));
    Val odd = plus(times(keep(a), a), times(keep(b), b));
    if (n >> i & 1) {
      b = plus(even, keep(odd));
      a = odd;
    } else {
      a = even;
      b = odd;
    }
  }
  lose(b);
  return a;
}

Val factorial_mod(unsigned n, Val m) {
  Val r = small(1);
  for (; n > 1 && r->len; n--) r = rest(times(r, small(n)), keep(m));
  lose(m);
  return r;
}

Val binomial(unsigned n, unsigned k) {
  Val r = small(k <= n);
  for (unsigned i = 0; i < k && i < n; i++) r = divide(times(r, small(n - i)), small(i + 1), 0);
  return r;
}

void key_derive(struct keypair* k, Val p, Val q) {
  Val phi = times(minus(keep(p), small(1)), minus(keep(q), small(1)));
  for (k->e = small(17);; k->e = plus(k->e, small(2))) {
    Val g = gcd(keep(phi), keep(k->e));
    int ok = g->len == 1 && g->w[0] == 1;
    lose(g);
    if (ok) break;
  }
  k->d = inverse(keep(k->e), phi);
  k->u = inverse(keep(p), keep(q));
  k->n = times(keep(p), keep(q));
  k->p = p;
  k->q = q;
}

void show(Val v, FILE* f) {
  Val low = rest(keep(v), small(10)), up = divide(v, small(10), 0);
  if (up->len)
    show(up, f);
  else
    lose(up);
  putc('0' + (low->len ? low->w[0] : 0), f);
  lose(low);
}

void vm_binary(struct vm* vm, int op) {
  if (vm->sp < 2) vm_raise("stack empty");
  Val b = vm->stack[--vm->sp], *a = &vm->stack[vm->sp - 1];
  switch (op) {
    case '+':
      *a = plus(*a, b);
      break;
    case '*':
      *a = times(*a, b);
      break;
    case '/':
    case '%':
      if (!b->len) vm_raise("zero divisor");
      *a = divide(*a, b, op == '%');
      break;
    case '|':
      *a = expmod_hex(vm, *a, b);
      break;
    case 'g':
      *a = gcd(*a, b);
      break;
    default:
      vm_raise("no such operator");
  }
}

int value_selftest(void) {
  struct keypair k;
  struct vm vm;
  int bad;
  key_derive(&k, small(1000003), small(999983));
  vm.modulus = k.n;
  Val m = small(424242), got[3];
  got[0] = key_open(&k, key_seal(&k, keep(m)));
  got[1] = expmod_hex(&vm, expmod_int(keep(m), k.e->w[0], keep(k.n)), keep(k.d));
  got[2] = key_seal(&k, expmod_rec(keep(m), keep(k.d), keep(k.n)));
  for (int i = bad = 0; i < 3; i++) {
    bad += order(got[i], m) != 0;
    lose(got[i]);
  }
  return bad;
}
