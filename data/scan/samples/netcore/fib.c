// A kernel-like network core: forwarding tables, policy rules and the memory map.

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define unlikely(x) __builtin_expect(!!(x), 0)
typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;

void rcu_read_lock(void);
void rcu_read_unlock(void);
void kfree(void* p);
int printk(const char* format, ...);

struct fib_info {
  u32 gateway;
  int oif, refcnt;
  bool dead;
};
struct fib_result {
  struct fib_info* fi;
  u8 prefixlen;
};
// `shorter` is the index of the next enclosing prefix, or -1.
struct lc_entry {
  u32 key;
  u8 plen;
  int shorter;
  struct fib_info* fi;
};
struct lc_node {
  u32 branch : 5, skip : 5, adr : 22;
};
struct fib_table {
  struct lc_node* nodes;
  struct lc_entry* entries;
  unsigned long gets, misses;
};
struct flowi4 {
  u32 saddr, daddr, mark;
  int iif;
  u8 tos;
};
struct fib_rule {
  struct fib_rule* next;
  u32 src, srcmask, dst, dstmask, mark, mark_mask;
  int iif;
  u8 tos;
  bool invert;
  struct fib_table* table;
};

static inline u32 extract(u32 key, int pos, int bits) { return (key << pos) >> (32 - bits); }

static inline void fib_info_hold(struct fib_info* fi) {
  __atomic_fetch_add(&fi->refcnt, 1, __ATOMIC_RELAXED);
}

int fib_table_lookup(struct fib_table* tb, u32 key, struct fib_result* res) {
  struct lc_node n = tb->nodes[0];
  int pos = n.skip;
  tb->gets++;
  while (n.branch) {
    int bits = n.branch;
    n = tb->nodes[n.adr + extract(key, pos, bits)];
    pos += bits + n.skip;
  }
  for (int i = n.adr; i >= 0; i = tb->entries[i].shorter) {
    const struct lc_entry* e = &tb->entries[i];
    if (e->plen && extract(e->key ^ key, 0, e->plen)) continue;
    if (unlikely(e->fi->dead)) continue;
    res->fi = e->fi;
    res->prefixlen = e->plen;
    return 0;
  }
  tb->misses++;
  return -ENETUNREACH;
}

int fib_lookup_rcu(struct fib_table* tb, const struct flowi4* fl, struct fib_result* res) {
  rcu_read_lock();
  int err = fib_table_lookup(tb, fl->daddr, res);
  rcu_read_unlock();
  return err;
}

static bool fib_rule_applies(const struct fib_rule* r, const struct flowi4* fl) {
  bool ret = false;
  if (r->iif && r->iif != fl->iif) goto out;
  if ((r->mark ^ fl->mark) & r->mark_mask) goto out;
  if (((r->src ^ fl->saddr) & r->srcmask) || ((r->dst ^ fl->daddr) & r->dstmask)) goto out;
  ret = !r->tos || r->tos == fl->tos;
out:
  return r->invert ? !ret : ret;
}

struct fib_table* fib_select_table(struct fib_rule* r, const struct flowi4* fl) {
  for (; r; r = r->next)
    if (fib_rule_applies(r, fl)) return r->table;
  return NULL;
}

struct sk_buff {
  struct flowi4 fl;
  u8 ttl;
  unsigned len, mtu;
  struct fib_info* dst;
};
int dev_queue_xmit(int oif, struct sk_buff* skb);
void icmp_send(struct sk_buff* skb, int type, int code);

int ip_forward(struct fib_rule* rules, struct sk_buff* skb) {
  struct fib_result res;
  if (skb->ttl <= 1) {
    icmp_send(skb, 11, 0);
    goto drop;
  }
  struct fib_table* tb = fib_select_table(rules, &skb->fl);
  if (!tb || fib_lookup_rcu(tb, &skb->fl, &res)) {
    icmp_send(skb, 3, 0);
    goto drop;
  }
  if (skb->len > skb->mtu) {
    icmp_send(skb, 3, 4);
    goto drop;
  }
  skb->ttl--;
  fib_info_hold(res.fi);
  skb->dst = res.fi;
  return dev_queue_xmit(res.fi->oif, skb);
drop:
  kfree(skb);
  return -EHOSTUNREACH;
}

struct in6 {
  u32 w[4];
};
struct fib6_node {
  struct fib6_node *parent, *left, *right;
  struct in6 key;
  u16 bit;
  struct fib_info* info;
};

static inline bool addr_bit_set(const struct in6* a, int bit) {
  return a->w[bit >> 5] & (0x80000000u >> (bit & 31));
}

static bool in6_same_prefix(const struct in6* a, const struct in6* b, int len) {
  int i;
  for (i = 0; len >= 32; i++, len -= 32)
    if (a->w[i] != b->w[i]) return false;
  return !len || !((a->w[i] ^ b->w[i]) >> (32 - len));
}

struct fib6_node* fib6_descend(struct fib6_node* fn, const struct in6* addr) {
  while (fn->bit < 128) {
    struct fib6_node* next = addr_bit_set(addr, fn->bit) ? fn->right : fn->left;
    if (!next) break;
    fn = next;
  }
  while (fn) {
    if (fn->info && in6_same_prefix(&fn->key, addr, fn->bit)) return fn;
    fn = fn->parent;
  }
  return NULL;
}

struct fib_info* fib6_get(struct fib6_node* root, const struct in6* addr) {
  struct fib6_node* fn = fib6_descend(root, addr);
  return fn ? fn->info : NULL;
}

void fib6_free_tree(struct fib6_node* fn) {
  if (!fn) return;
  fib6_free_tree(fn->left);
  fib6_free_tree(fn->right);
  if (fn->info && --fn->info->refcnt == 0) kfree(fn->info);
  kfree(fn);
}

struct addr_label {
  struct addr_label* next;
  struct in6 prefix;
  int len, ifindex;
  u32 label;
};

u32 in6_addr_label(const struct addr_label* p, const struct in6* addr, int ifindex) {
  u32 label = ~0u;
  int longest = -1;
  rcu_read_lock();
  for (; p; p = p->next) {
    if (p->ifindex && p->ifindex != ifindex) continue;
    if (p->len > longest && in6_same_prefix(&p->prefix, addr, p->len)) {
      longest = p->len;
      label = p->label;
    }
  }
  rcu_read_unlock();
  return label;
}

struct sel_key {
  u32 val, mask;
  unsigned word;
};
struct knode {
  struct knode* next;
  int nkeys;
  u32 classid;
  u64 hits;
  struct sel_key keys[8];
};

int cls_words_classify(struct knode* n, const u32* data, unsigned words, u32* classid) {
next_knode:
  if (!n) return -ENOENT;
  const struct sel_key* key = n->keys;
  for (int i = n->nkeys; i > 0; i--, key++) {
    if (key->word >= words || ((data[key->word] ^ key->val) & key->mask)) {
      n = n->next;
      goto next_knode;
    }
  }
  n->hits++;
  *classid = n->classid;
  return 0;
}

struct policy_sel {
  struct in6 src, dst;
  u8 slen, dlen, proto;
  u16 sport, sport_mask, dport, dport_mask;
  u32 priority;
};
struct flowi6 {
  struct in6 src, dst;
  u16 sport, dport;
  u8 proto;
};

static bool selector6_match(const struct policy_sel* s, const struct flowi6* fl) {
  return in6_same_prefix(&fl->dst, &s->dst, s->dlen) &&
         in6_same_prefix(&fl->src, &s->src, s->slen) && !((fl->dport ^ s->dport) & s->dport_mask) &&
         !((fl->sport ^ s->sport) & s->sport_mask) && (!s->proto || s->proto == fl->proto);
}

const struct policy_sel* policy_lookup(const struct policy_sel* pol, int n,
                                       const struct flowi6* fl) {
  const struct policy_sel* ret = NULL;
  u32 priority = ~0u;
  for (; n--; pol++) {
    if (pol->priority >= priority || !selector6_match(pol, fl)) continue;
    ret = pol;
    priority = pol->priority;
  }
  return ret;
}

#define PTE_PRESENT 1
#define PTE_HUGE 0x80
#define PTE_FRAME 0xffffffffff000
u64* phys_to_virt(u64 phys);

int walk_page_table(u64* table, u64 va, u64* pa) {
  for (int shift = 39;; shift -= 9) {
    u64 pte = table[(va >> shift) & 511];
    if (!(pte & PTE_PRESENT)) return -EFAULT;
    if (shift == 12 || (pte & PTE_HUGE)) {
      *pa = (pte & PTE_FRAME) + (va & ((1ull << shift) - 1));
      return 0;
    }
    table = phys_to_virt(pte & PTE_FRAME);
  }
}

struct xnode {
  u8 shift;
  void* slots[64];
};

void* index_tree_load(struct xnode* node, unsigned long index) {
  if (!node || (index >> node->shift) > 63) return NULL;
  for (;;) {
    void* entry = node->slots[(index >> node->shift) & 63];
    if (!entry || !node->shift) return entry;
    node = entry;
  }
}

struct vm_area {
  u64 start, end;
  struct vm_area *left, *right;
};

struct vm_area* find_area_above(struct vm_area* n, u64 addr) {
  struct vm_area* found = NULL;
  while (n) {
    if (n->end > addr) {
      found = n;
      if (n->start <= addr) break;
      n = n->left;
    } else {
      n = n->right;
    }
  }
  return found;
}

int check_mode(unsigned mode, bool owner, bool in_group, unsigned want) {
  if (owner)
    mode >>= 6;
  else if (in_group)
    mode >>= 3;
  return (want & ~mode & 7) ? -EACCES : 0;
}

void fib_seq_show(const struct fib_table* tb, int n) {
  for (const struct lc_entry* e = tb->entries; e < tb->entries + n; e++) {
    u32 mask = e->plen ? ~0u << (32 - e->plen) : 0;
    if (!e->fi->dead) printk("%08X\t%08X\t%08X\n", e->key & mask, e->fi->gateway, mask);
  }
}
