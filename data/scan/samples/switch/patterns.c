// Matchers of several kinds, and other readers of text.

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { SPLIT = 256, ANY, DONE };

struct state {
  int symbol, seen;
  struct state *next, *other;
};

static void regex_follow(struct state** list, int* count, struct state* s, int round) {
  if (!s || s->seen == round) return;
  s->seen = round;
  if (s->symbol == SPLIT) {
    regex_follow(list, count, s->next, round);
    regex_follow(list, count, s->other, round);
  } else {
    list[(*count)++] = s;
  }
}

int regex_in_lockstep(struct state* start, const unsigned char* text) {
  struct state* lists[2][128];
  int counts[2] = {0, 0}, now = 0, round = 1;
  regex_follow(lists[0], &counts[0], start, round);
  for (; *text; text++, now ^= 1) {
    counts[!now] = 0;
    round++;
    for (int i = 0; i < counts[now]; i++) {
      struct state* s = lists[now][i];
      if (s->symbol == *text || s->symbol == ANY)
        regex_follow(lists[!now], &counts[!now], s->next, round);
    }
  }
  for (int i = 0; i < counts[now]; i++) {
    if (lists[now][i]->symbol == DONE) return 1;
  }
  return 0;
}

int regex_by_bits(const uint64_t* allowed, uint64_t loops, uint64_t last, const uint8_t* text,
                  int n) {
  uint64_t active = 0;
  for (int i = 0; i < n; i++) {
    active = ((active << 1 | 1) | (active & loops)) & allowed[text[i]];
    if (active & last) return i;
  }
  return -1;
}

struct machine {
  uint8_t group[256];
  int groups;
  const uint16_t* next;
  const uint8_t* accepts;
};

int regex_by_groups(const struct machine* m, const uint8_t* text, size_t size) {
  unsigned state = 1;
  while (size-- && state) state = m->next[state * m->groups + m->group[*text++]];
  return m->accepts[state];
}

struct keyword {
  int next[256], fallback, ends;
};

int regex_keywords(const struct keyword* nodes, const uint8_t* text, int size) {
  int at = 0, found = 0;
  for (int i = 0; i < size; i++) {
    while (at && nodes[at].next[text[i]] < 0) at = nodes[at].fallback;
    at = nodes[at].next[text[i]];
    found += nodes[at].ends;
  }
  return found;
}

int regex_by_table(const char* pattern, const char* text) {
  size_t n = strlen(text), m = strlen(pattern);
  char fits[64][64] = {{1}};
  for (size_t i = 0; i <= n; i++) {
    for (size_t j = 1; j <= m; j++) {
      if (pattern[j - 1] == '*') {
        fits[i][j] = fits[i][j - 2] || (i && fits[i - 1][j] &&
                                        (pattern[j - 2] == '.' || pattern[j - 2] == text[i - 1]));
      } else {
        fits[i][j] =
            i && fits[i - 1][j - 1] && (pattern[j - 1] == '.' || pattern[j - 1] == text[i - 1]);
      }
    }
  }
  return fits[n][m];
}

int regex_stars(const char* pattern, const char* text) {
  const char *star = NULL, *retry = NULL;
  while (*text) {
    if (*pattern == '*') {
      star = ++pattern;
      retry = text;
    } else if (tolower(*pattern) == tolower(*text)) {
      pattern++, text++;
    } else if (star) {
      pattern = star;
      text = ++retry;
    } else {
      return 0;
    }
  }
  while (*pattern == '*') pattern++;
  return !*pattern;
}

int edit_distance(const char* a, const char* b) {
  int row[64], m = strlen(b);
  for (int j = 0; j <= m; j++) row[j] = j;
  for (; *a; a++) {
    int corner = row[0]++;
    for (int j = 1; j <= m; j++) {
      int best = corner + (*a != b[j - 1]);
      corner = row[j];
      if (row[j] + 1 < best) best = row[j] + 1;
      row[j] = row[j - 1] + 1 < best ? row[j - 1] + 1 : best;
    }
  }
  return row[m];
}

long calculate(const char** at, int level) {
  long value;
  if (level == 2) {
    if (**at != '(') return strtol(*at, (char**)at, 10);
    ++*at;
    value = calculate(at, 0);
    *at += **at == ')';
    return value;
  }
  value = calculate(at, level + 1);
  while (level ? **at == '*' || **at == '/' : **at == '+' || **at == '-') {
    char sign = *(*at)++;
    long right = calculate(at, level + 1);
    value = sign == '*'   ? value * right
            : sign == '/' ? value / right
            : sign == '+' ? value + right
                          : value - right;
  }
  return value;
}

int run_stack_program(const uint8_t* code, int* stack) {
  for (int* top = stack;;) {
    switch (*code++) {
      case 0:
        return *top;
      case 1:
        *++top = *code++;
        break;
      case 2:
        top--, *top += top[1];
        break;
      case 3:
        top--, *top = *top == top[1];
        break;
      case 4:
        code += *top-- ? (int8_t)*code : 1;
        break;
    }
  }
}

void strip_comments(char* out, const char* in) {
  for (int inside = 0; *in; in++) {
    if (in[0] == (inside ? '*' : '/') && in[1] == (inside ? '/' : '*')) {
      inside = !inside, in++;
    } else if (!inside) {
      *out++ = *in;
    }
  }
  *out = 0;
}

struct signature {
  struct machine machine;
  unsigned alerts, port;
};

void inspect(struct signature* all, int count, const uint8_t* segment, size_t size) {
  size_t header = (segment[12] >> 4) * 4;
  for (int i = 0; i < count; i++) {
    if (all[i].port != (unsigned)(segment[2] << 8 | segment[3])) continue;
    if (regex_by_groups(&all[i].machine, segment + header, size - header)) all[i].alerts++;
  }
}
