// Small pattern matchers and compressors, their callers, and other code that walks text.

#include <stdint.h>
#include <stdio.h>
#include <string.h>

static int regex_here(const char* pattern, const char* text);

static int regex_repeat(char wanted, const char* pattern, const char* text) {
  for (;; text++) {
    if (regex_here(pattern, text)) return 1;
    if (!*text || (wanted != '.' && *text != wanted)) return 0;
  }
}

static int regex_here(const char* pattern, const char* text) {
  if (!pattern[0]) return 1;
  if (pattern[1] == '*') return regex_repeat(pattern[0], pattern + 2, text);
  if (pattern[0] == '$' && !pattern[1]) return !*text;
  return *text && (pattern[0] == '.' || pattern[0] == *text) && regex_here(pattern + 1, text + 1);
}

int regex_search(const char* pattern, const char* text) {
  if (*pattern == '^') return regex_here(pattern + 1, text);
  while (!regex_here(pattern, text)) {
    if (!*text++) return 0;
  }
  return 1;
}

int regex_wildcards(const char* pattern, const char* text) {
  const char *star = NULL, *resume = NULL;
  while (*text) {
    if (*pattern == '*') {
      star = ++pattern, resume = text;
    } else if (*pattern == '?' || *pattern == *text) {
      pattern++, text++;
    } else if (star) {
      pattern = star, text = ++resume;
    } else {
      return 0;
    }
  }
  while (*pattern == '*') pattern++;
  return !*pattern;
}

struct automaton {
  uint16_t next[512][256];
  uint8_t accepts[512];
};

int regex_automaton(const struct automaton* automaton, const uint8_t* text, size_t size) {
  unsigned state = 0;
  for (size_t i = 0; i < size; i++) {
    state = automaton->next[state][text[i]];
    if (automaton->accepts[state]) return 1;
  }
  return 0;
}

struct step {
  enum { LETTER, ANY, SPLIT, JUMP, DONE } code;
  char letter;
  int first, second;
};

int regex_program(const struct step* steps, int at, const char* text) {
  for (;; at++) {
    switch (steps[at].code) {
      case LETTER:
        if (*text++ != steps[at].letter) return 0;
        break;
      case ANY:
        if (!*text++) return 0;
        break;
      case SPLIT:
        if (regex_program(steps, steps[at].first, text)) return 1;
        at = steps[at].second - 1;
        break;
      case JUMP:
        at = steps[at].first - 1;
        break;
      case DONE:
        return 1;
    }
  }
}

void print_matching_lines(FILE* file, const char* pattern) {
  char line[256];
  while (fgets(line, sizeof line, file)) {
    if (regex_search(pattern, line)) fputs(line, stdout);
  }
}

int first_allowed(const char* const* patterns, int count, const char* name, int* denials) {
  for (int i = 0; i < count; i++) {
    if (regex_wildcards(patterns[i], name)) return i;
  }
  ++*denials;
  return -1;
}

size_t compression_by_search(const uint8_t* in, size_t size, uint8_t* out) {
  size_t written = 0;
  for (size_t at = 0; at < size;) {
    size_t longest = 0, distance = 0;
    for (size_t from = at > 255 ? at - 255 : 0; from < at; from++) {
      size_t length = 0;
      while (length < 255 && at + length + 1 < size && in[from + length] == in[at + length])
        length++;
      if (length > longest) longest = length, distance = at - from;
    }
    out[written++] = distance;
    out[written++] = longest;
    out[written++] = in[at + longest];
    at += longest + 1;
  }
  return written;
}

size_t compression_undo(const uint8_t* in, size_t size, uint8_t* out) {
  size_t written = 0;
  for (size_t at = 0; at + 3 <= size; at += 3) {
    for (int i = 0; i < in[at + 1]; i++, written++) out[written] = out[written - in[at]];
    out[written++] = in[at + 2];
  }
  return written;
}

size_t compression_by_hash(const uint8_t* in, size_t size, uint8_t* out) {
  uint32_t last[4096] = {0};
  uint8_t* next = out;
  for (size_t at = 0; at < size;) {
    size_t length = 0, from = 0;
    if (at + 3 < size) {
      uint32_t slot = (in[at] << 16 | in[at + 1] << 8 | in[at + 2]) * 2654435761u >> 20;
      from = last[slot];
      last[slot] = at;
    }
    while (from < at && length < 255 && at + length < size && in[from + length] == in[at + length])
      length++;
    if (length < 3 || at - from > 255) length = 0;
    *next++ = length;
    *next++ = length ? at - from : in[at];
    at += length ? length : 1;
  }
  return next - out;
}

int save_packed(const char* path, const uint8_t* data, size_t size) {
  static uint8_t packed[1 << 16];
  FILE* file = fopen(path, "wb");
  if (!file) return -1;
  fwrite(packed, 1, compression_by_hash(data, size, packed), file);
  return fclose(file);
}

int find_text(const char* text, const char* word, int* borders) {
  borders[0] = -1;
  for (int i = 0, k = -1; word[i]; borders[++i] = ++k) {
    while (k >= 0 && word[i] != word[k]) k = borders[k];
  }
  for (int i = 0, k = 0; text[i]; i++) {
    while (k >= 0 && text[i] != word[k]) k = borders[k];
    if (!word[++k]) return i + 1 - k;
  }
  return -1;
}

int is_palindrome(const char* text, size_t size) {
  for (size_t i = 0; i < size / 2; i++) {
    if (text[i] != text[size - 1 - i]) return 0;
  }
  return 1;
}

void sort_bytes(uint8_t* bytes, int count) {
  for (int gap = count / 2; gap > 0; gap /= 2) {
    for (int i = gap; i < count; i++) {
      uint8_t moving = bytes[i];
      int j = i;
      for (; j >= gap && bytes[j - gap] > moving; j -= gap) bytes[j] = bytes[j - gap];
      bytes[j] = moving;
    }
  }
}

long calculate(const char** text) {
  long value = 0;
  for (char sign = '+'; **text && **text != ')';) {
    char letter = *(*text)++;
    if (letter == '+' || letter == '-' || letter == '*' || letter == '/') {
      sign = letter;
      continue;
    }
    long term = letter == '(' ? calculate(text) : letter - '0';
    value = sign == '+'   ? value + term
            : sign == '-' ? value - term
            : sign == '*' ? value * term
                          : value / term;
  }
  return value;
}
