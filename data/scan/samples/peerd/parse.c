// A BSD-style routing daemon: its configuration and the prefixes on the wire.

#include <ctype.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

int lex_word(FILE* fp, char* buf, size_t size) {
  size_t n = 0;
  int c;
  while ((c = getc(fp)) == ' ' || c == '\t') continue;
  if (c == '#')
    while (c != '\n' && c != EOF) c = getc(fp);
  if (!isalnum(c)) return (c);
  do {
    buf[n++] = c;
  } while ((c = getc(fp)) != EOF && n + 1 < size && (isalnum(c) || c == '.' || c == ':'));
  ungetc(c, fp);
  buf[n] = '\0';
  return (256);
}

int keyword_abbrev(const char* const* table, const char* word) {
  int found = -1;
  for (int i = 0; table[i] != NULL; i++) {
    if (strncmp(word, table[i], strlen(word)) != 0) continue;
    if (found != -1) return (-2);
    found = i;
  }
  return (found);
}

int parse_community(const char* s, uint32_t* value, uint32_t* mask) {
  *value = *mask = 0;
  for (int shift = 16; shift >= 0; shift -= 16) {
    uint32_t n = 0;
    if (*s == '*') {
      s++;
    } else {
      while (isdigit((unsigned char)*s) && n <= 0xffff) n = n * 10 + (*s++ - '0');
      *mask |= 0xffffU << shift;
    }
    if (n > 0xffff || *s++ != (shift ? ':' : '\0')) return (-1);
    *value |= n << shift;
  }
  return (0);
}

int nlri_get(const uint8_t* p, int len, uint32_t* prefix, int* plen) {
  if (len < 1 || (*plen = *p++) > 32 || len < 1 + (*plen + 7) / 8) return (-1);
  *prefix = 0;
  for (int i = 0; i * 8 < *plen; i++) *prefix |= (uint32_t)p[i] << (24 - 8 * i);
  if (*plen != 0) *prefix &= 0xffffffffU << (32 - *plen);
  return (1 + (*plen + 7) / 8);
}

int aspath_contains(const uint32_t* path, int n, const uint32_t* run, int m) {
  for (int i = 0; i + m <= n; i++) {
    int j = 0;
    while (j < m && path[i + j] == run[j]) j++;
    if (j == m) return (1);
  }
  return (0);
}

struct path {
  struct path* next;
  unsigned flags, localpref, hops;
};

struct path* path_decide(struct path* p) {
  struct path* best = NULL;
  for (; p != NULL; p = p->next) {
    if ((p->flags & 0x11) != 0x01) continue;
    if (best == NULL || p->localpref > best->localpref ||
        (p->localpref == best->localpref && p->hops < best->hops))
      best = p;
  }
  return (best);
}
