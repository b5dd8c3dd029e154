// Public-key arithmetic whose operations lie outside the scan, so only the flow of data shows.

#include <stdint.h>

typedef struct {
  uint32_t limbs[64];
} Big;
typedef struct {
  Big x, y;
} Pair;

void op1(Big* out, const Big* a, const Big* b);
void op2(Big* out, const Big* a, const Big* b);
void op3(Big* out, const Big* a, const Big* b);
void op4(Big* out, const Big* a, const Big* m);
void op5(Big* out, const Big* a, const Big* b, const Big* m);
void op6(Big* out, const Big* a, const Big* b, const Big* m);
void op7(Big* out, const Big* a, const Big* b, const Big* m);
void op8(Big* out, const Big* a, const Big* b, const Big* m);
void op9(Big* out, const Big* a, const Big* b, const Big* m);

// is: rsa
void by_windows(Big* out, const Big* table, const uint8_t* digits, int count, const Big* m) {
  *out = table[0];
  for (int i = 0; i < count; i++) {
    for (int j = 0; j < 4; j++) op5(out, out, out, m);
    op5(out, out, &table[digits[i]], m);
  }
}

// is: rsa
void by_two_primes(Big* out, const Big* in, const Big* p, const Big* q, const Big* dp,
                   const Big* dq, const Big* inverse) {
  Big one, other, h;
  op6(&one, in, dp, p);
  op6(&other, in, dq, q);
  op2(&h, &one, &other);
  op1(&h, &h, inverse);
  op4(&h, &h, p);
  op1(&h, &h, q);
  op3(out, &h, &other);
}

// is: ecc
void by_a_chord(Pair* out, const Pair* a, const Pair* b, const Big* m) {
  Big rise, run, slope, t;
  op7(&rise, &b->y, &a->y, m);
  op7(&run, &b->x, &a->x, m);
  op8(&slope, &rise, &run, m);
  op9(&t, &slope, &slope, m);
  op7(&t, &t, &a->x, m);
  op7(&out->x, &t, &b->x, m);
  op7(&t, &a->x, &out->x, m);
  op9(&t, &slope, &t, m);
  op7(&out->y, &t, &a->y, m);
}

long inverse_of(long a, long m);

// is: ecc
void by_a_chord_of_words(long* out, const long* a, const long* b, long m) {
  const long slope = (b[1] - a[1]) * inverse_of(b[0] - a[0], m) % m;
  const long x = (slope * slope - a[0] - b[0]) % m;
  out[1] = (slope * (a[0] - x) - a[1]) % m;
  out[0] = x;
}

// is: none
void without_a_modulus(Big* out, Big* base, unsigned exponent) {
  for (; exponent != 0; exponent >>= 1) {
    if (exponent & 1) op1(out, out, base);
    op1(base, base, base);
  }
}

// is: none
void sums_of_squares(Big* squares, Big* product, const Big* items, unsigned chosen, const Big* m) {
  for (int i = 0; i < 32; i++) {
    op5(&squares[i], &items[i], &items[i], m);
    if (chosen >> i & 1) op5(product, product, &items[i], m);
  }
}
