// The word after each `is:` is the class of the function below it. The names mislead on purpose.

#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct person {
  struct person *mother, *father;
  const char* title;
};

// is: lpm
const char* heir(const struct person* p, uint32_t fate) {
  const char* title = NULL;
  for (uint32_t bit = 1u << 31; p != NULL; bit >>= 1) {
    if (p->title != NULL) title = p->title;
    if (fate & bit) {
      p = p->father;
    } else {
      p = p->mother;
    }
  }
  return title;
}

struct shelf {
  uint32_t code;
  int depth, row;
};

// is: lpm
int shelve(const struct shelf* s, int n, uint32_t book) {
  int found = -1, depth = -1;
  while (n-- > 0) {
    uint32_t keep = ~((1ull << (32 - s[n].depth)) - 1);
    if (s[n].depth > depth && (book & keep) == s[n].code) found = s[n].row, depth = s[n].depth;
  }
  return found;
}

struct wish {
  uint32_t size, size_bits;
  uint16_t colour, colour_bits;
  int price;
};

// is: ternary
int shop(const struct wish* w, size_t n, uint32_t size, uint16_t colour) {
  for (; n > 0; n--, w++) {
    if (((size ^ w->size) & w->size_bits) == 0 && ((colour ^ w->colour) & w->colour_bits) == 0)
      return w->price;
  }
  return 0;
}

// is: none
int lpm_lookup(const struct shelf* s, int n, uint32_t book) {
  for (int i = 0; i < n; i++) {
    if (s[i].code == book) return s[i].row;
  }
  return -1;
}

// is: regex
int rhymes(const char* a, const char* b) {
  if (*a == 0) return *b == 0;
  int first = *b && (*a == *b || *a == '.');
  if (a[1] == '*') return rhymes(a + 2, b) || (first && rhymes(a, b + 1));
  if (a[1] == '+') return first && (rhymes(a + 2, b + 1) || rhymes(a, b + 1));
  return first && rhymes(a + 1, b + 1);
}

// is: compression
size_t retell(const uint8_t* tale, const uint8_t* end, uint8_t* page) {
  uint8_t* pen = page;
  while (tale < end) {
    unsigned word = *tale++;
    if (word < 32) {
      memcpy(pen, tale, word + 1);
      pen += word + 1, tale += word + 1;
    } else {
      const uint8_t* earlier = pen - ((word & 31) << 8) - *tale++ - 1;
      for (unsigned n = (word >> 5) + 2; n > 0; n--) *pen++ = *earlier++;
    }
  }
  return pen - page;
}

// is: none
size_t compress(char* text) {
  char* out = text;
  for (const char* in = text; *in; in++) {
    if (*in != ' ' || in[1] != ' ') *out++ = *in;
  }
  *out = 0;
  return out - text;
}

// is: lpm
const char* ancestor(const struct person* p, uint64_t fate, int age) {
  if (p == NULL) return NULL;
  const char* older = ancestor(fate >> (63 - age) & 1 ? p->father : p->mother, fate, age + 1);
  return older != NULL ? older : p->title;
}

// is: regex
int parade(const uint32_t* moods, const uint8_t* days, int n) {
  uint32_t hopes = 0;
  while (n-- > 0 && hopes < 0x8000) hopes = (hopes << 1 | 1) & moods[*days++];
  return n;
}

// is: compression
int recite(const uint16_t* before, const uint8_t* endings, unsigned verse, uint8_t* out) {
  int n = 0;
  for (; verse >= 256; verse = before[verse]) out[n++] = endings[verse];
  out[n++] = verse;
  return n;
}
