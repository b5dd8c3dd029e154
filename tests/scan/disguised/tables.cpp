// The word after each `is:` is the class of the function below it. These searches differ only in
// whose mask they use, and in how their entries are ordered.

#include <netinet/in.h>

#include <algorithm>
#include <cstdint>
#include <vector>

struct Shelf {
  Shelf* next;
  in_addr label;
  uint32_t cover;
  int door;
};

struct Guest {
  uint32_t from, from_cover, to, to_cover;
  uint16_t seat;
  bool is_welcome;
};

struct Twig {
  uint32_t label[4], cover[4];
  Twig *one, *other;
  int door;
};

bool leans(const uint32_t* cover, const uint32_t* word);

// is: none
void stack(Shelf** shelves, Shelf* fresh) {
  while (*shelves && ntohl((*shelves)->cover) > ntohl(fresh->cover)) shelves = &(*shelves)->next;
  fresh->next = *shelves;
  *shelves = fresh;
}

// is: lpm
const Shelf* fetch(const Shelf* shelf, in_addr word) {
  for (; shelf; shelf = shelf->next) {
    if ((word.s_addr & shelf->cover) == shelf->label.s_addr) return shelf;
  }
  return nullptr;
}

// is: ternary
bool greet(const std::vector<Guest>& guests, uint32_t from, uint32_t to, uint16_t seat) {
  const auto found = std::find_if(guests.begin(), guests.end(), [&](const Guest& guest) {
    return (from & guest.from_cover) == guest.from && (to & guest.to_cover) == guest.to &&
           seat == guest.seat;
  });
  return found != guests.end() && found->is_welcome;
}

// is: lpm
int climb(const Twig* twig, const uint32_t* word) {
  int door = -1;
  for (; twig; twig = leans(twig->cover, word) ? twig->one : twig->other) {
    for (int i = 0; i < 4; ++i) {
      if ((word[i] ^ twig->label[i]) & twig->cover[i]) return door;
    }
    if (twig->door >= 0) door = twig->door;
  }
  return door;
}
