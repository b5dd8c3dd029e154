/* Host lists of a file mirroring daemon, mostly read from text each time they are needed. */

#include <arpa/inet.h>
#include <ctype.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct caller {
  int family;
  unsigned char addr[16];
  const char *name, *user;
};
struct module {
  const char *name, *allow, *deny, *path;
  int users, max_users;
};
struct netspec {
  struct sockaddr_storage net;
  int bits;
};
struct class {
  struct class* next;
  struct netspec* nets;
  int nnets, every, id;
};
struct community {
  char secret[32];
  in_addr_t source, mask;
  int writable;
  struct community* next;
};
struct shaping {
  unsigned char net[16], mask[16];
  int family, from_hour, to_hour;
  long rate;
};
struct slot {
  int pid, family;
  unsigned char addr[16];
  const struct module* module;
};

void logmsg(const char*, ...);
int run_transfer(int, struct module*);
int read_line(int, char*, size_t);

static int bytes_agree(const unsigned char* a, const unsigned char* b, const unsigned char* m,
                       size_t n) {
  while (n--)
    if ((*a++ ^ *b++) & *m++) return 0;
  return 1;
}

static void fill_mask(unsigned char* m, int bits) {
  memset(m, 0, 16);
  memset(m, 0xff, bits >> 3);
  if (bits & 7) m[bits >> 3] = 0xff << (8 - (bits & 7));
}

static int spec_covers(char* spec, const struct caller* c) {
  unsigned char net[16], mask[16];
  int size = c->family == AF_INET ? 4 : 16, bits;
  char* p = strchr(spec, '/');
  if (p) *p++ = 0;
  if (inet_pton(c->family, spec, net) <= 0) return 0;
  if (!p || inet_pton(c->family, p, mask) <= 0) {
    bits = p ? atoi(p) : size * 8;
    if (bits < 0 || bits > size * 8) return 0;
    fill_mask(mask, bits);
  }
  return bytes_agree(net, c->addr, mask, size);
}

static int word_admits(char* word, const struct caller* c) {
  char* at = strchr(word, '@');
  if (at) {
    *at = 0;
    if (strcmp(word, "*") && (!c->user || strcmp(word, c->user))) return 0;
    word = at + 1;
  }
  if (!strcasecmp(word, "all")) return 1;
  if (isdigit((unsigned char)*word) || strchr(word, ':')) return spec_covers(word, c);
  return c->name && !strcasecmp(word, c->name);
}

static int list_admits(const char* list, const struct caller* c) {
  char *copy = strdup(list), *state, *w;
  int found = 0;
  if (!copy) return -1;
  for (w = strtok_r(copy, " ,\t", &state); w && !found; w = strtok_r(NULL, " ,\t", &state))
    found = word_admits(w, c);
  free(copy);
  return found;
}

int module_access(const struct module* m, const struct caller* c) {
  int has_allow = m->allow && *m->allow, has_deny = m->deny && *m->deny;
  if (has_allow) {
    if (list_admits(m->allow, c) > 0) return 1;
    if (!has_deny) return 0;
  }
  return !has_deny || list_admits(m->deny, c) == 0;
}

int file_access(const char* path, struct in_addr who) {
  FILE* f = fopen(path, "r");
  char line[200], verb[8];
  unsigned a, b, c, d, len;
  int ok = 0;
  if (!f) return 1;
  while (fgets(line, sizeof line, f)) {
    if (sscanf(line, "%7s %u.%u.%u.%u/%u", verb, &a, &b, &c, &d, &len) != 6 || *verb == '#' ||
        len > 32)
      continue;
    if (len == 0 || ((a << 24 | b << 16 | c << 8 | d) ^ ntohl(who.s_addr)) >> (32 - len) == 0)
      ok = !strcmp(verb, "allow");
  }
  fclose(f);
  return ok;
}

int env_access(const struct caller* c) {
  const char* p = getenv("MIRROR_NETS");
  char item[64];
  while (p && *p) {
    size_t n = strcspn(p, ";");
    int bang = *p == '!';
    snprintf(item, sizeof item, "%.*s", (int)n - bang, p + bang);
    if (spec_covers(item, c)) return bang ? -1 : 0;
    p += n + (p[n] != 0);
  }
  return -1;
}

static int sock_in_net(const struct sockaddr* sa, const struct netspec* n) {
  unsigned char m[16];
  if (sa->sa_family != n->net.ss_family) return 0;
  fill_mask(m, n->bits);
  if (sa->sa_family == AF_INET6)
    return bytes_agree(((struct sockaddr_in6*)sa)->sin6_addr.s6_addr,
                       ((struct sockaddr_in6*)&n->net)->sin6_addr.s6_addr, m, 16);
  return bytes_agree((void*)&((struct sockaddr_in*)sa)->sin_addr,
                     (void*)&((struct sockaddr_in*)&n->net)->sin_addr, m, 4);
}

int callback_target_ok(const struct addrinfo* ai, const struct netspec* forbidden, size_t n) {
  for (; ai; ai = ai->ai_next)
    for (size_t i = 0; i < n; i++)
      if (sock_in_net(ai->ai_addr, &forbidden[i])) {
        logmsg("callback falls in forbidden net %zu", i);
        return 0;
      }
  return 1;
}

int class_of(const struct class* k, const struct sockaddr* sa) {
  for (; k; k = k->next) {
    int hits = 0;
    for (int i = 0; i < k->nnets; i++) hits += sock_in_net(sa, k->nets + i);
    if (k->every ? hits == k->nnets : hits > 0) return k->id;
  }
  return 0;
}

int community_ok(const struct community* c, const struct sockaddr_in* from, const char* secret,
                 size_t len, int* writable) {
  for (; c; c = c->next)
    if (strlen(c->secret) == len && !memcmp(c->secret, secret, len) &&
        (from->sin_addr.s_addr & c->mask) == c->source) {
      *writable = c->writable;
      return 0;
    }
  return -1;
}

int private_peer(const struct caller* c) {
  static const struct {
    int family;
    unsigned char net[2], mask[2];
  } nets[] = {{AF_INET, {10, 0}, {255, 0}},
              {AF_INET, {172, 16}, {255, 240}},
              {AF_INET, {192, 168}, {255, 255}},
              {AF_INET, {100, 64}, {255, 192}},
              {AF_INET6, {0xfc, 0}, {0xfe, 0}}};
  for (size_t i = 0; i < sizeof nets / sizeof *nets; i++)
    if (nets[i].family == c->family && bytes_agree(c->addr, nets[i].net, nets[i].mask, 2)) return 1;
  return 0;
}

long bandwidth_for(const struct shaping* s, int n, const struct caller* c, int hour) {
  long rate = -1;
  for (; n > 0; n--, s++) {
    if (hour < s->from_hour || hour >= s->to_hour) continue;
    if (s->family && (s->family != c->family ||
                      !bytes_agree(s->net, c->addr, s->mask, s->family == AF_INET ? 4 : 16)))
      continue;
    if (rate < 0 || s->rate < rate) rate = s->rate;
  }
  return rate;
}

int user_listed(const char* list, const char* user) {
  size_t want = strlen(user);
  while (*(list += strspn(list, " ,"))) {
    size_t n = strcspn(list, " ,");
    if ((n == 1 && *list == '*') || (n == want && !strncmp(list, user, n))) return 1;
    list += n;
  }
  return 0;
}

int secret_equal(const unsigned char* a, const unsigned char* b, size_t n) {
  unsigned char d = 0;
  while (n--) d |= *a++ ^ *b++;
  return d == 0;
}

int sessions_from(const struct slot* s, int n, const struct caller* c, const struct module* m) {
  int count = 0;
  for (int i = 0; i < n; i++)
    if (s[i].pid && s[i].module == m && s[i].family == c->family &&
        !memcmp(s[i].addr, c->addr, c->family == AF_INET ? 4 : 16))
      count++;
  return count;
}

int attrs_differ(unsigned mode_a, unsigned mode_b, long size_a, long size_b, unsigned keep) {
  if ((mode_a ^ mode_b) & 0170000) return 2;
  return size_a != size_b || (mode_a & keep) != (mode_b & keep);
}

int lint_communities(const struct community* c) {
  int bad = 0;
  for (; c; c = c->next) {
    in_addr_t host = ~ntohl(c->mask);
    if (host & (host + 1)) bad++, logmsg("mask has holes");
    if ((c->source & c->mask) != c->source) bad++, logmsg("source has host bits");
  }
  return bad;
}

int start_session(int fd, struct module* mods, const struct caller* c) {
  char want[128];
  dprintf(fd, "MIRROR 3\n");
  if (read_line(fd, want, sizeof want) < 0) return -1;
  while (mods->name && strcmp(mods->name, want)) mods++;
  if (!mods->name || !module_access(mods, c)) {
    dprintf(fd, "ERR unknown module\n");
    return -1;
  }
  if (mods->users >= mods->max_users) {
    dprintf(fd, "ERR full\n");
    return -1;
  }
  mods->users++;
  int rc = run_transfer(fd, mods);
  mods->users--;
  logmsg("%s finished with %d", want, rc);
  return rc;
}

int name_confirmed(const struct caller* c) {
  struct addrinfo hints = {.ai_family = c->family}, *all, *ai;
  if (!c->name || getaddrinfo(c->name, NULL, &hints, &all)) return 0;
  for (ai = all; ai; ai = ai->ai_next) {
    if (c->family == AF_INET
            ? !memcmp(&((struct sockaddr_in*)ai->ai_addr)->sin_addr, c->addr, 4)
            : !memcmp(&((struct sockaddr_in6*)ai->ai_addr)->sin6_addr, c->addr, 16))
      break;
  }
  int found = ai != NULL;
  freeaddrinfo(all);
  return found;
}
