// Matchers of wildcards, which between them use most of the C library's functions for text.

#define _GNU_SOURCE
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

int recursive(const char* pattern, const char* text) {
  if (*pattern == '*')
    return recursive(pattern + 1, text) || (*text && recursive(pattern, text + 1));
  if (*text == 0) return *pattern == 0;
  const int suits = *pattern == '?' || (isalpha(*text) && tolower(*pattern) == tolower(*text));
  return suits && recursive(pattern + 1, text + 1);
}

// Gives 0 for a match.
int counted(const char* text, size_t size, const char* pattern, size_t length, int flags) {
  size_t at = 0, place = 0, star = 0, resume = 0;
  while (at < size) {
    if (place < length && pattern[place] == '%') {
      star = ++place, resume = at;
    } else if (place < length &&
               (pattern[place] == '_' || toupper(pattern[place]) == toupper(text[at]))) {
      ++place, ++at;
    } else if (star > 0) {
      place = star, at = ++resume;
    } else {
      return -1;
    }
  }
  while (place < length && pattern[place] == '%') ++place;
  return place == length && flags == 0 ? 0 : -1;
}

int by_pieces(const char* pattern, const char* text) {
  char* copy = strdup(pattern);
  char* star = strpbrk(copy, "*");
  int matches = star ? strncasecmp(copy, text, star - copy) == 0 : strcasecmp(copy, text) == 0;
  if (star && matches) text += star - copy;
  while (star && matches) {
    char* piece = star + 1;
    star = strchr(piece, '*');
    if (star) *star = 0;
    const size_t length = strlen(piece), left = strlen(text);
    const char* found = star ? strstr(text, piece) : NULL;
    matches = star ? found != NULL : left >= length && strcmp(text + left - length, piece) == 0;
    if (found) text = found + length;
  }
  free(copy);
  return matches;
}

int one_star(const char* text, const char* pattern) {
  const size_t length = strlen(pattern), size = strlen(text);
  const char* star = memchr(pattern, '*', length);
  if (!star) return strcmp(pattern, text) == 0;
  const size_t head = star - pattern, tail = length - head - 1;
  return size >= head + tail && strncmp(pattern, text, head) == 0 &&
         memcmp(star + 1, text + size - tail, tail) == 0;
}

// These two are right on many patterns.

int ends_at_a_star(const char* pattern, const char* text) {
  for (; *pattern != '*'; ++pattern, ++text) {
    if (*pattern != *text) return 0;
    if (*pattern == 0) break;
  }
  return 1;
}

int never_goes_back(const char* pattern, const char* text) {
  for (; *pattern; ++pattern) {
    if (*pattern == '*') {
      while (*text && *text != pattern[1]) ++text;
    } else if (*text++ != *pattern) {
      return 0;
    }
  }
  return *text == 0;
}
