/* A key server in the old manner: decimal digits by fours, and everything in globals. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define RADIX 10000
#define ND 100
typedef short NUM[ND];

NUM Mod, Root, Secret, Pub, Quot;
int nd, debug, nmults;
char* progname = "keyserv";
extern char* getpublic(char* who);
extern void fatal(char* msg), setdeskey(unsigned char* key);

void itom(int v, short* a) {
  int i;
  for (i = 0; i < ND; i++) {
    a[i] = v % RADIX;
    v /= RADIX;
  }
}
void move(short* from, short* to) {
  int i = ND;
  while (--i >= 0) *to++ = *from++;
}
int length(short* a) {
  short* p = a + ND;
  while (p > a && p[-1] == 0) p--;
  return p - a;
}
int mcmp(short* a, short* b) {
  int i;
  for (i = ND - 1; i > 0 && a[i] == b[i]; i--) continue;
  return a[i] - b[i];
}
int sdiv(short* a, int d) {
  long r = 0;
  int i;
  for (i = ND; i-- > 0;) {
    r = r * RADIX + a[i];
    a[i] = r / d;
    r %= d;
  }
  return r;
}
void smul(short* a, int k, long c) {
  int i;
  for (i = 0; i < ND; i++) {
    c += (long)a[i] * k;
    a[i] = c % RADIX;
    c /= RADIX;
  }
}
void msub(short* a, short* b) {
  int i, owe = 0;
  for (i = 0; i < ND; i++) {
    a[i] -= b[i] + owe;
    if ((owe = a[i] < 0)) a[i] += RADIX;
  }
}

void mult(short* a, short* b, short* c) {
  long t[2 * ND];
  int i, j, la = length(a), lb = length(b);
  memset(t, 0, sizeof t);
  nmults++;
  for (i = 0; i < la; i++)
    for (j = 0; j < lb; j++) t[i + j] += (long)a[i] * b[j];
  for (i = 0; i < ND; i++) {
    c[i] = t[i] % RADIX;
    t[i + 1] += t[i] / RADIX;
  }
}

void reduce(short* a) {
  NUM r, t;
  int i, q;
  long top = Mod[nd - 1] * (long)RADIX + Mod[nd - 2] + 1;
  itom(0, r);
  itom(0, Quot);
  for (i = length(a) - 1; i >= 0; i--) {
    smul(r, RADIX, a[i]);
    q = (((long)r[nd] * RADIX + r[nd - 1]) * RADIX + r[nd - 2]) / top;
    move(Mod, t);
    smul(t, q, 0);
    msub(r, t);
    while (mcmp(r, Mod) >= 0) {
      msub(r, Mod);
      q++;
    }
    Quot[i] = q;
  }
  move(r, a);
}

char* mread(char* s, short* a) {
  itom(0, a);
  while (*s == ' ' || *s == '\t') s++;
  while (*s >= '0' && *s <= '9') smul(a, 10, *s++ - '0');
  return s;
}
void mout(short* a, FILE* fp) {
  int i = length(a);
  fprintf(fp, "%d", i ? a[--i] : 0);
  while (i > 0) fprintf(fp, "%04d", a[--i]);
  putc('\n', fp);
}

void mpow(short* a, short* b, short* c) {
  NUM x, e;
  move(a, x);
  move(b, e);
  itom(1, c);
loop:
  if (sdiv(e, 2)) {
    mult(c, x, c);
    reduce(c);
  }
  if (length(e) == 0) goto done;
  mult(x, x, x);
  reduce(x);
  goto loop;
done:
  if (debug) fprintf(stderr, "%s: %d products\n", progname, nmults);
}

void spow(int g, short* b, short* c) {
  static char bits[ND * 14];
  char* bp = bits;
  NUM e;
  for (move(b, e); length(e);) *bp++ = sdiv(e, 2);
  itom(1, c);
  while (bp > bits) {
    mult(c, c, c);
    if (*--bp) smul(c, g, 0);
    reduce(c);
  }
}

void tpow(short* a, short* e, short* c) {
  int r;
  if (length(e) == 0) {
    itom(1, c);
    return;
  }
  r = sdiv(e, 3);
  tpow(a, e, c);
  {
    NUM sq;
    mult(c, c, sq);
    reduce(sq);
    mult(sq, c, c);
    reduce(c);
  }
  switch (r) {
    case 2:
      mult(c, a, c);
      reduce(c); /* FALLTHROUGH */
    case 1:
      mult(c, a, c);
      reduce(c);
  }
}

static NUM Squares[200];
static int nsquares;

int rootpow(short* b, short* c) {
  NUM e;
  int i;
  if (nsquares == 0) move(Root, Squares[nsquares++]);
  move(b, e);
  itom(1, c);
  for (i = 0; length(e); i++) {
    if (i >= 200) return -1;
    if (i == nsquares) {
      mult(Squares[i - 1], Squares[i - 1], Squares[i]);
      reduce(Squares[nsquares++]);
    }
    if (sdiv(e, 2) != 0) {
      mult(c, Squares[i], c);
      reduce(c);
    }
  }
  return 0;
}

int cube(short* m) {
  NUM t;
  if (mcmp(m, Mod) >= 0) return -1;
  mult(m, m, t);
  reduce(t);
  mult(t, m, m);
  reduce(m);
  return 0;
}

void mkpublic(void) {
  if (length(Root) == 1)
    spow(Root[0], Secret, Pub);
  else
    mpow(Root, Secret, Pub);
}

int common(char* theirs, unsigned char* key) {
  NUM y, k;
  int i;
  mread(theirs, y);
  if (length(y) < 2 || mcmp(y, Mod) >= 0) return -1;
  mpow(y, Secret, k);
  for (i = 0; i < 8; i++) key[i] = sdiv(k, 256);
  return 0;
}

void decipher(FILE* in, FILE* out) {
  char line[ND * 2];
  NUM c, m;
  while (fgets(line, sizeof line, in) != NULL) {
    mread(line, c);
    mpow(c, Secret, m);
    while (length(m)) putc(sdiv(m, 256), out);
  }
}

void rpow(short* a, int n, short* c) {
  NUM x;
  move(a, x);
  itom(1, c);
  for (;;) {
    if (n & 01) mult(c, x, c);
    if ((n >>= 1) == 0) break;
    if (2 * length(x) > ND) fatal("overflow");
    mult(x, x, x);
  }
}

void fixpow(short* rate, int periods, short* c) {
  NUM x;
  move(rate, x);
  itom(RADIX, c);
  for (; periods > 0; periods /= 2) {
    if (periods % 2) {
      mult(c, x, c);
      sdiv(c, RADIX);
    }
    mult(x, x, x);
    sdiv(x, RADIX);
  }
}

void mgcd(short* a, short* b) {
  int twos = 0;
  NUM t;
  if (!length(a) || !length(b)) fatal("gcd of zero");
  while (((*a | *b) & 1) == 0) {
    sdiv(a, 2);
    sdiv(b, 2);
    twos++;
  }
  do {
    while (!(*a & 1)) sdiv(a, 2);
    while (!(*b & 1)) sdiv(b, 2);
    if (mcmp(a, b) > 0) {
      move(a, t);
      move(b, a);
      move(t, b);
    }
    msub(b, a);
  } while (length(b));
  while (twos--) smul(a, 2, 0);
}

void madd(short* a, short* b) {
  int n = ND, c = 0;
  while (n--) {
    c += *a + *b++;
    *a++ = c % RADIX;
    c /= RADIX;
  }
}

void msqrt(short* a, short* r) {
  NUM lo, hi, sq;
  int i;
  itom(0, lo);
  itom(0, hi);
  hi[(length(a) + 1) / 2] = 1;
  for (i = 0; i < 7 * ND; i++) {
    move(lo, r);
    madd(r, hi);
    sdiv(r, 2);
    mult(r, r, sq);
    move(r, mcmp(sq, a) > 0 ? hi : lo);
  }
  move(lo, r);
}

long period(short* a, long limit) {
  NUM x;
  long n;
  move(a, x);
  for (n = 1; n <= limit; n++) {
    if (length(x) == 1 && x[0] == 1) return n;
    mult(x, a, x);
    reduce(x);
  }
  return 0;
}

void edigits(int places, FILE* fp) {
  NUM sum, term;
  int k;
  itom(0, sum);
  itom(0, term);
  term[places / 4] = 1;
  for (k = 1; length(term); k++) {
    madd(sum, term);
    sdiv(term, k);
  }
  mout(sum, fp);
}

int hassmall(short* a) {
  NUM t;
  int d;
  for (d = 3; d < 2000; d += 2) {
    move(a, t);
    if (sdiv(t, d) == 0) return d;
  }
  return 0;
}

void nextmod(void) {
  NUM e, r, one;
  int g;
  itom(1, one);
  Mod[0] |= 1;
again:
  smul(Mod, 1, 2);
  nd = length(Mod);
  if (hassmall(Mod)) goto again;
  move(Mod, e);
  e[0]--;
  for (g = 2; g < 8; g++) {
    spow(g, e, r);
    if (mcmp(r, one)) goto again;
  }
  nsquares = 0;
}

void nextrand(short* state, int count, FILE* fp) {
  while (count-- > 0) {
    mult(state, Root, state);
    smul(state, 1, 12345);
    reduce(state);
    fprintf(fp, "%d\n", state[nd / 2]);
  }
}

int readparams(char* file) {
  FILE* fp;
  char buf[BUFSIZ];
  if ((fp = fopen(file, "r")) == NULL) {
    perror(file);
    return -1;
  }
  while (fgets(buf, sizeof buf, fp)) switch (buf[0]) {
      case 'm':
        mread(buf + 1, Mod);
        nd = length(Mod);
        break;
      case 'r':
        mread(buf + 1, Root);
        nsquares = 0;
        break;
      case 's':
        mread(buf + 1, Secret);
        break;
    }
  fclose(fp);
  return nd >= 2 && nd < ND / 2 ? 0 : -1;
}

int greet(char* who) {
  unsigned char key[8];
  char* pk;
  if ((pk = getpublic(who)) == NULL) {
    fprintf(stderr, "%s: no key for %s\n", progname, who);
    return 1;
  }
  mkpublic();
  printf("HELO %s ", who);
  mout(Pub, stdout);
  fflush(stdout);
  if (common(pk, key) < 0) {
    puts("550 bad key");
    return 1;
  }
  setdeskey(key);
  return 0;
}

int serv_selftest(void) {
  NUM a, b;
  mread("2305843009213693951", Mod);
  nd = length(Mod);
  itom(3, Root);
  mread("2305843009213693952", Secret);
  mkpublic();
  mpow(Root, Secret, a);
  rootpow(Secret, b);
  if (mcmp(a, Pub) || mcmp(a, b)) return 1;
  tpow(Root, Secret, a);
  itom(9, b);
  return mcmp(a, b) || mcmp(b, Pub);
}
