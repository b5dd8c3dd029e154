// Algorithms that are spread over several functions. The word after each `is:` is the class of the
// function below it, and the names mislead on purpose.

#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct guest {
  struct guest* next;
  uint8_t name[16], host[16];
  int letters, host_letters, table;
  uint16_t youngest, oldest;
};

static int rhyme(const uint8_t* one, const uint8_t* other, int letters) {
  int i = 0;
  for (; letters >= 8; letters -= 8, i++) {
    if (one[i] != other[i]) return 0;
  }
  return letters == 0 || ((one[i] ^ other[i]) & (uint8_t)(0xff00 >> letters)) == 0;
}

// is: lpm
const struct guest* namesake(const struct guest* list, const uint8_t* name) {
  const struct guest* nearest = NULL;
  for (; list != NULL; list = list->next) {
    if (!rhyme(list->name, name, list->letters)) continue;
    if (nearest == NULL || list->letters > nearest->letters) nearest = list;
  }
  return nearest;
}

// is: ternary
int seat(const struct guest* list, const uint8_t* name, const uint8_t* host, uint16_t age) {
  for (; list != NULL; list = list->next) {
    if (rhyme(list->name, name, list->letters) && rhyme(list->host, host, list->host_letters) &&
        age >= list->youngest && age <= list->oldest) {
      return list->table;
    }
  }
  return -1;
}

// is: none
const struct guest* find_rule(const struct guest* list, const uint8_t* name) {
  while (list != NULL && memcmp(list->name, name, sizeof list->name) != 0) list = list->next;
  return list;
}

struct pot {
  uint64_t contents[16];
};
void light(struct pot* pot);
void pour(struct pot* pot, const uint8_t* water, size_t litres);
void serve(struct pot* pot, uint8_t* cups);

struct kitchen {
  struct pot first, second;
};

// is: hmac
void prepare(struct kitchen* kitchen, const uint8_t* leaves) {
  uint8_t weak[64], strong[64];
  for (int i = 0; i < 64; i++) {
    weak[i] = leaves[i] ^ 0x36;
    strong[i] = leaves[i] ^ 0x5c;
  }
  light(&kitchen->first);
  pour(&kitchen->first, weak, sizeof weak);
  light(&kitchen->second);
  pour(&kitchen->second, strong, sizeof strong);
}

// is: hmac
void brew(struct kitchen* kitchen, uint8_t* cups) {
  uint8_t tea[32];
  serve(&kitchen->first, tea);
  pour(&kitchen->second, tea, sizeof tea);
  serve(&kitchen->second, cups);
}
