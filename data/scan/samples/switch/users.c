// A data path that uses the look-ups and matchers of the other files.

#include <stdint.h>
#include <stdio.h>
#include <string.h>

struct node;
int lpm_compressed(const struct node* n, uint32_t address);
int regex_stars(const char* pattern, const char* text);
int regex_by_table(const char* pattern, const char* text);

struct router {
  const struct node* routes;
  uint8_t neighbours[16][6];
  unsigned long forwarded, unrouted;
};

int lpm_of_router(const struct router* r, uint32_t address) {
  return lpm_compressed(r->routes, address);
}

void lpm_of_many(const struct node* routes, const uint32_t* addresses, int* hops, int count) {
  for (int i = 0; i < count; i++) hops[i] = lpm_compressed(routes, addresses[i]);
}

int route_frame(struct router* r, uint8_t* frame) {
  int hop = lpm_of_router(r, frame[30] << 24 | frame[31] << 16 | frame[32] << 8 | frame[33]);
  if (hop < 0) return r->unrouted++, -1;
  memcpy(frame, r->neighbours[hop], 6);
  r->forwarded++;
  return hop;
}

int came_the_right_way(const struct router* r, const uint32_t* header, int port) {
  return header[3] != 0 && lpm_compressed(r->routes, __builtin_bswap32(header[3])) == port;
}

void show_route(const struct router* r, uint32_t address) {
  printf("%08x via %d\n", address, lpm_of_router(r, address));
}

int regex_or_all(const char* pattern, const char* text) {
  return !pattern || regex_stars(pattern, text);
}

struct site {
  const char* pattern;
  unsigned visits, blocked;
  struct site* next;
};

int admit_request(struct site* s, const char* request) {
  const char* host = strstr(request, "Host: ");
  for (; host && s; s = s->next) {
    if (!regex_stars(s->pattern, host + 6)) continue;
    s->visits++;
    return !s->blocked;
  }
  return 1;
}

int print_matching_lines(FILE* file, const char* pattern) {
  int count = 0;
  for (char line[64]; fgets(line, sizeof line, file);) {
    if (regex_by_table(pattern, line)) count += puts(line) >= 0;
  }
  return count;
}

int drop_matching(const char** names, int count, const char* pattern) {
  int kept = 0;
  for (int i = 0; i < count; i++) {
    if (!regex_stars(pattern, names[i])) names[kept++] = names[i];
  }
  return kept;
}
