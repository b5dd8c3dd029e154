// An intrusion sensor: the compiler and the engines for its payload signatures.

#include <stdint.h>
#include <string.h>

#define MAX_OPS 256
enum opcode { CHAR, ANY, SPLIT, JUMP, ACCEPT };
struct op {
  enum opcode code;
  int arg, alt;
};  // Jumps are relative.
struct prog {
  struct op ops[MAX_OPS];
  int len, error;
  const char* src;
};
struct threads {
  int n, pc[MAX_OPS];
  uint8_t on[MAX_OPS];
};

static void put_op(struct prog* p, int at, enum opcode code, int arg, int alt) {
  if (p->len == MAX_OPS) {
    p->error = 1;
    return;
  }
  memmove(&p->ops[at + 1], &p->ops[at], (p->len++ - at) * sizeof(struct op));
  p->ops[at] = (struct op){code, arg, alt};
}

static void compile_choice(struct prog* p);

static void compile_piece(struct prog* p) {
  int start = p->len;
  unsigned char c = *p->src++;
  if (c == '(') {
    compile_choice(p);
    if (*p->src == ')')
      p->src++;
    else
      p->error = 1;
  } else if (c == '.') {
    put_op(p, start, ANY, 0, 0);
  } else {
    if (c == '\\' && *p->src) c = *p->src++;
    put_op(p, start, CHAR, c, 0);
  }
  int size = p->len - start;
  switch (*p->src) {
    case '*':
      put_op(p, start, SPLIT, 1, size + 2);
      put_op(p, p->len, JUMP, -size - 1, 0);
      break;
    case '+':
      put_op(p, p->len, SPLIT, -size, 1);
      break;
    case '?':
      put_op(p, start, SPLIT, 1, size + 1);
      break;
    default:
      return;
  }
  p->src++;
}

static void compile_choice(struct prog* p) {
  int start = p->len;
  while (*p->src && *p->src != '|' && *p->src != ')') compile_piece(p);
  if (*p->src != '|') return;
  p->src++;
  put_op(p, start, SPLIT, 1, p->len - start + 2);
  int end = p->len;
  compile_choice(p);
  put_op(p, end, JUMP, p->len - end + 1, 0);
}

int sig_compile(struct prog* p, const char* source) {
  p->len = p->error = 0;
  p->src = source;
  compile_choice(p);
  put_op(p, p->len, ACCEPT, 0, 0);
  return p->error || *p->src ? -1 : 0;
}

static void spawn(const struct prog* p, struct threads* t, int pc) {
  const struct op* op = &p->ops[pc];
  if (t->on[pc]) return;
  t->on[pc] = 1;
  if (op->code == JUMP || op->code == SPLIT)
    spawn(p, t, pc + op->arg);
  else
    t->pc[t->n++] = pc;
  if (op->code == SPLIT) spawn(p, t, pc + op->alt);
}

long sig_search(const struct prog* p, const uint8_t* data, long len) {
  struct threads sets[2] = {{0}}, *now = sets, *next = sets + 1;
  for (long at = 0; at <= len; at++) {
    spawn(p, now, 0);
    memset(next, 0, sizeof *next);
    for (int i = 0; i < now->n; i++) {
      const struct op* op = &p->ops[now->pc[i]];
      if (op->code == ACCEPT) return at;
      if (at < len && (op->code == ANY || op->arg == data[at])) spawn(p, next, now->pc[i] + 1);
    }
    struct threads* swap = now;
    now = next;
    next = swap;
  }
  return -1;
}

int sig_anchored(const struct prog* p, const uint8_t* s, const uint8_t* end, int budget) {
  struct {
    int pc;
    const uint8_t* s;
  } stack[128];
  int top = 0, pc = 0;
  while (budget-- > 0) {
    const struct op* op = &p->ops[pc];
    switch (op->code) {
      case ACCEPT:
        return 1;
      case JUMP:
        pc += op->arg;
        continue;
      case SPLIT:
        if (top == 128) return -1;
        stack[top].pc = pc + op->alt;
        stack[top++].s = s;
        pc += op->arg;
        continue;
      case CHAR:
      case ANY:
        if (s == end || (op->code == CHAR && *s != op->arg)) break;
        s++;
        pc++;
        continue;
    }
    if (top-- == 0) return 0;
    pc = stack[top].pc;
    s = stack[top].s;
  }
  return -1;
}

struct dfa {
  uint8_t class_of[256];
  int classes, start;
  const int16_t *moves, *accepts;
};

int dfa_identify(const struct dfa* d, const uint8_t* data, size_t len, size_t* end) {
  int state = d->start, id = -1;
  for (size_t i = 0; i < len; i++) {
    state = d->moves[state * d->classes + d->class_of[data[i]]];
    if (state < 0) break;
    if (d->accepts[state] >= 0) {
      id = d->accepts[state];
      *end = i + 1;
    }
  }
  return id;
}

const uint8_t* content_find(const uint8_t* hay, size_t n, const uint8_t* needle, size_t m) {
  size_t skip[256];
  if (m == 0) return hay;
  for (int c = 0; c < 256; c++) skip[c] = m;
  for (size_t i = 0; i + 1 < m; i++) skip[needle[i]] = m - 1 - i;
  for (size_t at = 0; at + m <= n; at += skip[hay[at + m - 1]])
    if (!memcmp(hay + at, needle, m)) return hay + at;
  return NULL;
}

int next_option(const char** cursor, char* out, int size) {
  const char* s = *cursor + strspn(*cursor, " \t");
  int n = 0, quoted = 0;
  for (; *s && (quoted || (*s != ';' && *s != ')')); s++) {
    if (*s == '"') {
      quoted = !quoted;
      continue;
    }
    if (*s == '\\' && s[1]) s++;
    if (n + 1 == size) return -1;
    out[n++] = *s;
  }
  out[n] = 0;
  *cursor = *s ? s + 1 : s;
  return quoted ? -1 : n;
}

void raise_alert(int sid, const uint8_t* excerpt, long len);

int inspect_request(const struct prog* p, int sid, const uint8_t* data, long len, unsigned* quota) {
  const uint8_t* end = content_find(data, len, (const uint8_t*)"\r\n\r\n", 4);
  if (!end) return 0;
  long at = sig_search(p, data, end - data);
  if (at >= 0 && *quota > 0) {
    --*quota;
    raise_alert(sid, data, at < 80 ? at : 80);
  }
  return end + 4 - data;
}
