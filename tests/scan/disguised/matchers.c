// The word after each `is:` is the class of the function below it. These matchers test for no *.

#include <stdint.h>

// is: regex
int aspen(const char* p, const char* s) {
  const char *pattern = 0, *text = 0;
  while (*s) {
    if (*p == '%') {
      pattern = ++p;
      text = s;
    } else if (*p == '_' || *p == *s) {
      ++p;
      ++s;
    } else if (pattern) {
      p = pattern;
      s = ++text;
    } else {
      return 0;
    }
  }
  return !*p;
}

// is: regex
int beech(const uint64_t* forbidden, const uint8_t* text, int n, uint64_t last) {
  uint64_t states = ~0ULL;
  for (int i = 0; i < n; ++i) {
    states = states << 1 | forbidden[text[i]];
    if (!(states & last)) return i;
  }
  return -1;
}

extern int steps[1024][256], links[1024], ends[1024];

// is: regex
void holly(int* queue, int tail) {
  for (int head = 0; head < tail; ++head) {
    const int from = queue[head];
    for (int c = 0; c < 256; ++c) {
      const int to = steps[from][c];
      if (to == 0) {
        steps[from][c] = steps[links[from]][c];
        continue;
      }
      links[to] = steps[links[from]][c];
      ends[to] |= ends[links[to]];
      queue[tail++] = to;
    }
  }
}

// is: regex
int olive(const uint8_t* text, int n) {
  int state = 0, found = 0;
  for (int i = 0; i < n; ++i) {
    while (steps[state][text[i]] < 0) state = links[state];
    state = steps[state][text[i]];
    found += ends[state];
  }
  return found;
}

struct step {
  int code, letter;
  const struct step *one, *other;
};

// is: regex
int rowan(const struct step* step, const char* text) {
  for (;;) {
    switch (step->code) {
      case 0:
        if (*text++ != step->letter) return 0;
        ++step;
        break;
      case 1:
        step = step->one;
        break;
      case 2:
        if (rowan(step->one, text)) return 1;
        step = step->other;
        break;
      default:
        return 1;
    }
  }
}
