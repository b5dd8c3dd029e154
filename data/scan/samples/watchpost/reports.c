// An intrusion sensor: its own addresses, reassembly and the reports that it signs.

#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct site {
  struct site *inner, *beside;
  uint32_t net, mask;
  const char* name;
};

const char* site_name(const struct site* s, uint32_t ip) {
  const char* name = "outside";
  while (s) {
    if ((ip & s->mask) == s->net) {
      name = s->name;
      s = s->inner;
    } else {
      s = s->beside;
    }
  }
  return name;
}

struct mute {
  uint32_t ip, wildcard;
  int sid;
  long until;
};

int muted(const struct mute* m, int n, int sid, uint32_t ip, long now) {
  for (int i = 0; i < n; i++)
    if ((m[i].sid == 0 || m[i].sid == sid) && (ip | m[i].wildcard) == (m[i].ip | m[i].wildcard) &&
        now < m[i].until)
      return 1;
  return 0;
}

void log_line(const char* format, ...);

void report(const struct site* sites, const struct mute* mutes, int n, int sid, uint32_t ip,
            long now) {
  if (muted(mutes, n, sid, ip, now)) return;
  log_line("%ld sid=%d from %u.%u.%u.%u (%s)", now, sid, ip >> 24, ip >> 16 & 255, ip >> 8 & 255,
           ip & 255, site_name(sites, ip));
}

void list_sites(const struct site* s, int depth) {
  for (; s; s = s->beside) {
    log_line("%*s%08x/%d %s", depth, "", s->net, __builtin_popcount(s->mask), s->name);
    list_sites(s->inner, depth + 1);
  }
}

struct segment {
  struct segment* child[2];
  uint32_t seq, len;
};

struct segment* segment_at(struct segment* s, uint32_t seq) {
  while (s && s->seq != seq) s = s->child[(int32_t)(seq - s->seq) > 0];
  return s;
}

struct counter {
  struct counter* child[2];
  uint32_t key, count;
};

struct counter* counter_of(struct counter* c, uint32_t key) {
  for (uint32_t path = key; c && c->key != key; path <<= 1) c = c->child[path >> 31];
  return c;
}

size_t url_decode(uint8_t* s, size_t len) {
  size_t n = 0;
  for (size_t i = 0; i < len; i++) {
    uint8_t c = s[i] == '+' ? ' ' : s[i];
    if (c == '%' && i + 2 < len) {
      c = ((s[i + 1] & 15) + 9 * (s[i + 1] >> 6)) << 4 | ((s[i + 2] & 15) + 9 * (s[i + 2] >> 6));
      i += 2;
    }
    s[n++] = c;
  }
  return n;
}

struct signer {
  void (*hash2)(const uint8_t* a, size_t na, const uint8_t* b, size_t nb, uint8_t* out);
  uint8_t key[64];
};

void report_tag(const struct signer* s, const uint8_t* text, size_t len, uint8_t tag[32]) {
  uint8_t in[64], out[64], mid[32];
  for (int i = 64; i--;) {
    in[i] = s->key[i] ^ 0x36;
    out[i] = s->key[i] ^ 0x5c;
  }
  s->hash2(in, 64, text, len, mid);
  s->hash2(out, 64, mid, 32, tag);
}

void report_tag_text(const struct signer* s, const char* text, uint8_t tag[32]) {
  report_tag(s, (const uint8_t*)text, strlen(text), tag);
}

int tags_equal(const uint8_t* a, const uint8_t* b, size_t n) {
  unsigned diff = 0;
  while (n--) diff |= a[n] ^ b[n];
  return diff == 0;
}

unsigned deviation(uint64_t variance) {
  uint64_t x = variance, y = (x + 1) / 2;
  while (y < x) {
    x = y;
    y = (x + variance / x) / 2;
  }
  return x;
}
