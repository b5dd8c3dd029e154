// The word after each `is:` is the class of the function below it. Searches and coders as daemons
// write them: behind helpers, and with their results handed out through pointers.

#include <stddef.h>
#include <stdint.h>

struct floor {
  struct floor* doors[10];
  int tenant;
};

// is: lpm
int visit(const struct floor* f, const char* number, int* tenant) {
  int depth = 0;
  for (; f != NULL && number[depth] != 0; ++depth) {
    if (f->tenant != 0) *tenant = f->tenant;
    f = f->doors[number[depth] - '0'];
  }
  return depth;
}

struct guest {
  struct guest* next;
  uint32_t badge;
  uint8_t slack, is_welcome;
};

// is: ternary
int admit(const struct guest* g, uint32_t badge) {
  for (; g != NULL; g = g->next) {
    if (badge >> g->slack == g->badge >> g->slack) return g->is_welcome;
  }
  return 0;
}

// is: none
struct guest** queue(struct guest** lines, uint32_t badge) {
  struct guest** last = NULL;
  for (struct guest** g = &lines[badge % 61]; *g != NULL; g = &(*g)->next) {
    if ((*g)->badge == badge) last = g;
  }
  return last;
}

struct stitch {
  uint32_t pattern;
  uint8_t width;
};

// is: compression
size_t knit(const struct stitch* book, const uint8_t* in, size_t size, uint8_t* out) {
  uint64_t row = 0;
  int width = 0;
  size_t made = 0;
  for (size_t i = 0; i < size; ++i) {
    row = row << book[in[i]].width | book[in[i]].pattern;
    for (width += book[in[i]].width; width >= 8; width -= 8) out[made++] = row >> (width - 8);
  }
  return made;
}

struct fork {
  int16_t ways[2];
  uint8_t prize;
};

// is: compression
size_t wander(const struct fork* map, const uint8_t* in, size_t bits, uint8_t* out) {
  size_t made = 0;
  int at = 0;
  for (size_t i = 0; i < bits; ++i) {
    at = map[at].ways[in[i / 8] >> i % 8 & 1];
    if (map[at].ways[0] >= 0) continue;
    out[made++] = map[at].prize;
    at = 0;
  }
  return made;
}

struct kitchen {
  void (*fold)(uint64_t* out, const uint64_t* dough, const struct kitchen*);
  void (*blend)(uint64_t* out, const uint64_t* dough, const uint64_t* spice, const struct kitchen*);
};

// is: rsa
void bake(uint64_t* dough, const uint64_t* spice, const uint64_t* recipe, int steps,
          const struct kitchen* k) {
  for (int i = steps - 2; i >= 0; --i) {
    k->fold(dough, dough, k);
    if (recipe[i / 64] >> i % 64 & 1) k->blend(dough, dough, spice, k);
  }
}
