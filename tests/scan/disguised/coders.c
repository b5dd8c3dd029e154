// The word after each `is:` is the class of the function below it. These are the steps of
// compressors that are cut into small functions, and what looks like them.

#include <stdint.h>

struct node {
  struct node *left, *right;
  int symbol;
};

struct stream {
  const uint8_t* in;
  uint8_t* out;
  uint32_t bits, count, low, high;
};

struct entry {
  uint32_t code;
  uint8_t length, symbol;
};

int next(struct stream* s);
void emit(struct stream* s, int bit);

// is: compression
int alder(struct stream* s, const struct node* n) {
  while (n->left) {
    if (s->count == 0) {
      s->bits = *s->in++;
      s->count = 8;
    }
    n = s->bits >> --s->count & 1 ? n->right : n->left;
  }
  return n->symbol;
}

// is: compression
int birch(struct stream* s, const int* last, const int* offset, const uint8_t* symbols) {
  int length = 1;
  int code = next(s);
  while (code > last[length]) {
    code = code << 1 | next(s);
    ++length;
  }
  return symbols[code + offset[length]];
}

// is: compression
void cedar(const uint8_t* in, uint8_t* out, int n, const struct entry* table) {
  uint32_t bits = 0;
  int count = 0;
  while (n--) {
    for (; count < 16; count += 8) bits |= *in++ << count;
    const struct entry* e = &table[bits & 1023];
    *out++ = e->symbol;
    bits >>= e->length;
    count -= e->length;
  }
}

// is: compression
uint8_t* elder(uint8_t* out, const uint8_t* in, int n, const struct entry* table) {
  uint64_t bits = 0;
  int room = 40;
  while (n--) {
    const struct entry* e = &table[*in++];
    room -= e->length;
    bits |= (uint64_t)e->code << room;
    for (; room <= 32; room += 8, bits <<= 8) *out++ = bits >> 32;
  }
  return out;
}

// is: compression
void hazel(struct stream* s, unsigned from, unsigned to, unsigned total) {
  const uint32_t range = s->high - s->low + 1;
  s->high = s->low + range * to / total - 1;
  s->low += range * from / total;
  while (((s->low ^ s->high) & 0x8000) == 0) {
    emit(s, s->low >> 15 & 1);
    s->low = 2 * s->low;
    s->high = 2 * s->high + 1;
  }
}

// is: compression
int larch(const uint8_t* window, int size, const uint8_t* ahead, int most, int* distance) {
  int best = 0;
  for (int i = 0; i < size; ++i) {
    int n = 0;
    while (n < most && i + n < size && window[i + n] == ahead[n]) ++n;
    if (n > best) {
      best = n;
      *distance = size - i;
    }
  }
  return best;
}

extern const uint8_t folded[256];

// is: none
int maple(const uint8_t* a, const uint8_t* b) {
  for (; folded[*a] == folded[*b]; ++a, ++b) {
    if (*a == 0) return 0;
  }
  return *a - *b;
}
