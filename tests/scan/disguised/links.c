// The word after each `is:` is the class of the function below it. These searches follow links
// that are atomic, that lie inside their entries, or that lead back after a failure.

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

struct fork {
  _Atomic(struct fork*) ways[2];
  int door;
};

// is: lpm
int alder(const struct fork* at, uint32_t word) {
  int door = -1;
  for (int i = 31; at; --i) {
    if (at->door >= 0) door = at->door;
    if (i < 0) break;
    at = atomic_load(&at->ways[word >> i & 1]);
  }
  return door;
}

struct bough {
  const struct bough* ways[2];
  int place;
  int is_cover;
};

// is: lpm
const struct bough* birch(const struct bough* at, const uint8_t* word) {
  const struct bough* cover = NULL;
  while (at) {
    if (at->is_cover) {
      cover = at;
      at = at->ways[0];
      continue;
    }
    if (at->place < 0) break;
    at = at->ways[word[at->place >> 3] >> (7 - (at->place & 7)) & 1];
  }
  return cover;
}

struct ring {
  struct ring* next;
};

struct shelf {
  uint32_t label, cover;
  int size;
  struct ring ring;
};

#define SHELF(link) ((struct shelf*)((char*)(link) - offsetof(struct shelf, ring)))

// is: none
int cedar(struct ring* head, struct shelf* fresh) {
  if (fresh->size > 32) return -1;
  struct ring* at = head;
  while (at->next != head && SHELF(at->next)->size > fresh->size) at = at->next;
  fresh->ring.next = at->next;
  at->next = &fresh->ring;
  return 0;
}

// is: lpm
struct shelf* elm(struct ring* head, uint32_t word) {
  for (struct ring* at = head->next; at != head; at = at->next) {
    if ((word & SHELF(at)->cover) == SHELF(at)->label) return SHELF(at);
  }
  return NULL;
}

struct rack {
  uint32_t label[4], cover[4];
  int size;
  struct rack* next;
};

// is: none
int maple(struct rack** at, struct rack* fresh) {
  if (fresh->size > 128) return -1;
  while (*at && (*at)->size > fresh->size) at = &(*at)->next;
  fresh->next = *at;
  *at = fresh;
  return 0;
}

// is: lpm
const struct rack* oak(const struct rack* at, const uint32_t* word) {
  for (; at; at = at->next) {
    if ((word[0] & at->cover[0]) == at->label[0] && (word[1] & at->cover[1]) == at->label[1] &&
        (word[2] & at->cover[2]) == at->label[2] && (word[3] & at->cover[3]) == at->label[3])
      return at;
  }
  return NULL;
}

struct guest {
  uint32_t label, cover;
  int rank;
  struct guest* next;
};

// is: none
void fir(struct guest** at, struct guest* fresh) {
  while (*at && (*at)->rank > fresh->rank) at = &(*at)->next;
  fresh->next = *at;
  *at = fresh;
}

// is: ternary
const struct guest* hazel(const struct guest* guest, uint32_t word) {
  for (; guest; guest = guest->next) {
    if ((word & guest->cover) == guest->label) return guest;
  }
  return NULL;
}

struct state {
  const struct state* back;
  int ends;
};

const struct state* onward(const struct state* from, uint8_t letter);

// is: regex
int larch(const struct state* at, const uint8_t* text, size_t n) {
  int found = 0;
  for (size_t i = 0; i < n;) {
    const struct state* next = onward(at, text[i]);
    if (next) {
      at = next;
      found += at->ends;
      ++i;
    } else if (at->back) {
      at = at->back;
    } else {
      ++i;
    }
  }
  return found;
}
