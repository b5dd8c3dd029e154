/* Who may use the print spooler, and the tables of the hosts it talks to. */

#include <arpa/inet.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <syslog.h>

#define H_ANY 0
#define H_NET 1
#define H_NAME 2
#define H_GROUP 3
#define S_PRINT 01
#define S_REMOVE 02
#define NPEER 32

struct hent {
  struct hent* h_next;
  short h_kind, h_not;
  unsigned long h_net, h_mask;
  char* h_text;
};
struct perm {
  struct perm* p_next;
  int p_accept, p_services, p_line;
  char *p_user, *p_queue;
  struct hent* p_hosts;
  int p_lo, p_hi;
};
struct peer {
  unsigned long addr;
  int port, fd;
  long when;
  char queue[16];
} peers[NPEER];
struct quota {
  long net, mask;
  int pages;
  char* group;
}* quotas;
struct raw {
  unsigned char len, bits, addr[16];
} rawtab[24];
struct hent* equiv;
struct perm* perms;
unsigned long badnets[64], badmasks[64];
int nbad, nraw, debug, dflt, lastline, fromport;
struct in_addr from;
char *fromhost, *person, *printer;

extern int ingroup(char*, char*);
extern void fatal(char*, ...);
extern int recvjob(int), unspool(char*, int);
extern long now;

int onnet(unsigned long a, struct hent* h) { return ((a ^ h->h_net) & h->h_mask) == 0; }

int samebits(unsigned char* a, unsigned char* b, int n) {
  for (; n >= 8; n -= 8)
    if (*a++ != *b++) return 0;
  return n == 0 || (*a ^ *b) >> (8 - n) == 0;
}

int indomain(char* name, char* dom) {
  register int n = strlen(name), d = strlen(dom);
  if (*dom != '.') return strcasecmp(name, dom) == 0;
  return n > d && strcasecmp(name + n - d, dom) == 0;
}

int hostok(register struct hent* h, unsigned long a, char* name) {
  for (; h != NULL; h = h->h_next) {
    switch (h->h_kind) {
      case H_ANY:
        goto found;
      case H_NET:
        if (onnet(a, h)) goto found;
        break;
      case H_NAME:
        if (name && indomain(name, h->h_text)) goto found;
        break;
      case H_GROUP:
        if (name && ingroup(h->h_text, name)) goto found;
        break;
    }
  }
  return 0;
found:
  if (debug > 1) syslog(LOG_DEBUG, "%s listed as %s", name, h->h_text);
  return h->h_not ? -1 : 1;
}

int trusted(struct sockaddr_in* sin) {
  if (sin->sin_family != AF_INET || ntohs(sin->sin_port) >= 1024) return 0;
  return hostok(equiv, ntohl(sin->sin_addr.s_addr), fromhost) > 0;
}

int permline(struct perm* p, int service) {
  register struct hent* h;
  if (!(p->p_services & service)) return -1;
  if (p->p_user && strcmp(p->p_user, person)) return -1;
  if (p->p_queue && strcmp(p->p_queue, printer)) return -1;
  if (p->p_hi && (fromport < p->p_lo || fromport > p->p_hi)) return -1;
  if ((h = p->p_hosts) == NULL) return 0;
  do {
    if (h->h_kind == H_NET ? onnet(ntohl(from.s_addr), h) : indomain(fromhost, h->h_text))
      return -h->h_not;
  } while ((h = h->h_next) != NULL);
  return -1;
}

int permcheck(int service) {
  struct perm* p;
  int verdict = dflt;
  lastline = 0;
  for (p = perms; p; p = p->p_next)
    if (permline(p, service) == 0) {
      verdict = p->p_accept;
      lastline = p->p_line;
    }
  return verdict;
}

int mayprint(void) { return permcheck(S_PRINT); }

int mayremove(char* who) {
  char* save = person;
  int r;
  person = who;
  r = permcheck(S_REMOVE);
  person = save;
  if (!r) syslog(LOG_NOTICE, "%s: removal refused by line %d", who, lastline);
  return r;
}

int refused(void) {
  register int i = nbad;
  while (--i >= 0)
    if ((from.s_addr & badmasks[i]) == badnets[i]) return i + 1;
  return 0;
}

int quotaclass(long a, char* user) {
  register struct quota* q;
  for (q = quotas; q->pages != -1; q++) {
    if ((a & q->mask) != (q->net & q->mask)) continue;
    if (q->group == NULL || ingroup(q->group, user)) break;
  }
  return q->pages;
}

int anyaddrok(struct hostent* hp) {
  char** ap;
  struct hent* h;
  struct in_addr in;
  for (ap = hp->h_addr_list; *ap; ap++) {
    bcopy(*ap, &in, sizeof in);
    for (h = equiv; h; h = h->h_next)
      if (h->h_kind == H_NET && onnet(ntohl(in.s_addr), h)) return !h->h_not;
  }
  return 0;
}

int rawok(struct sockaddr* sa) {
  unsigned char* p;
  struct raw* r;
  int len = 4;
  if (sa->sa_family == AF_INET)
    p = (unsigned char*)&((struct sockaddr_in*)sa)->sin_addr;
  else
    p = ((struct sockaddr_in6*)sa)->sin6_addr.s6_addr, len = 16;
  for (r = rawtab; r < &rawtab[nraw]; r++)
    if (r->len == len && samebits(p, r->addr, r->bits)) return 1;
  syslog(LOG_WARNING, "raw connection refused");
  return 0;
}

int confirmed(struct hostent* hp) {
  char** ap;
  for (ap = hp->h_addr_list; *ap; ap++)
    if (!bcmp(*ap, &from, hp->h_length)) return 1;
  syslog(LOG_WARNING, "%s does not resolve to %s", hp->h_name, inet_ntoa(from));
  return 0;
}

unsigned long classmask(unsigned long a) {
  if ((a & 0x80000000) == 0) return 0xff000000;
  if ((a & 0xc0000000) == 0x80000000) return 0xffff0000;
  return 0xffffff00;
}

struct hent* gethent(char* s) {
  struct hent* h = calloc(1, sizeof *h);
  char* slash;
  if (h == NULL) fatal("out of memory");
  if (*s == '-') h->h_not = 1, s++;
  h->h_text = strdup(s);
  if (*s == '+')
    h->h_kind = H_ANY;
  else if (*s == '@')
    h->h_kind = H_GROUP;
  else if (*s < '0' || *s > '9')
    h->h_kind = H_NAME;
  else {
    if ((slash = index(s, '/')) != NULL) *slash++ = 0;
    h->h_kind = H_NET;
    h->h_net = ntohl(inet_addr(s));
    h->h_mask = slash ? ntohl(inet_addr(slash)) : classmask(h->h_net);
    if (h->h_net & ~h->h_mask) fatal("%s: host bits set", s);
  }
  return h;
}

void prhents(FILE* f, struct hent* h) {
  for (; h; h = h->h_next) {
    if (h->h_not) putc('-', f);
    if (h->h_kind == H_NET)
      fprintf(f, "%08lx/%08lx ", h->h_net & h->h_mask, h->h_mask);
    else
      fprintf(f, "%s ", h->h_text);
  }
}

struct peer* findpeer(unsigned long a, int port, char* q) {
  register struct peer* p;
  for (p = peers; p < peers + NPEER; p++)
    if (p->fd >= 0 && p->addr == a && p->port == port && !strncmp(p->queue, q, 16)) {
      p->when = now;
      return p;
    }
  return NULL;
}

int addbad(unsigned long net, unsigned long mask) {
  int i;
  net &= mask;
  for (i = 0; i < nbad; i++)
    if (badnets[i] == net && badmasks[i] == mask) return i;
  if (nbad == 64) return -1;
  badnets[nbad] = net;
  badmasks[nbad] = mask;
  return nbad++;
}

int modeok(int mode, int owner, int group, int uid, int gid, int want) {
  if (uid == 0) return 1;
  if (uid == owner)
    want <<= 6;
  else if (gid == group)
    want <<= 3;
  return (mode & want) == want;
}

int nserving(int services) {
  struct perm* p;
  int n = 0;
  for (p = perms; p; p = p->p_next)
    if ((p->p_services & services) == services && p->p_accept) n++;
  return n;
}

void doit(int fd, struct sockaddr_in* sin, char* line) {
  from = sin->sin_addr;
  fromport = ntohs(sin->sin_port);
  if (refused() || !trusted(sin)) fatal("your host has no printer access");
  printer = strtok(line + 1, " \n");
  person = strtok(NULL, " \n");
  if (printer == NULL || person == NULL) fatal("short request");
  switch (*line) {
    case 2:
      if (!mayprint()) fatal("not allowed");
      while (recvjob(fd) > 0) dprintf(fd, "%c", 0);
      break;
    case 5:
      while ((line = strtok(NULL, " \n")) != NULL)
        if (mayremove(person) && unspool(printer, atoi(line)) == 0)
          dprintf(fd, "%s dequeued\n", line);
      break;
    default:
      fatal("illegal request");
  }
  exit(0);
}

struct job {
  char owner[16], host[64];
  int number, state;
};

int ownsjob(struct job* j, int n, int number) {
  for (; --n >= 0; j++) {
    if (j->number != number || (j->state & 06) == 04) continue;
    if (strcmp(j->owner, person) == 0 && strcasecmp(j->host, fromhost) == 0) return 1;
  }
  return 0;
}

int svcbits(char* s) {
  int bits = 0, not = 0;
  for (; *s; s++) {
    int b = *s == 'P' ? S_PRINT : *s == 'M' ? S_REMOVE : *s == '*' ? S_PRINT | S_REMOVE : 0;
    if (*s == '!')
      not = 1;
    else if (b == 0)
      fatal("unknown service %c", *s);
    else
      bits = not ? bits & ~b : bits | b;
  }
  return bits;
}

void freeperms(void) {
  register struct perm* p;
  register struct hent* h;
  while ((p = perms) != NULL) {
    perms = p->p_next;
    while ((h = p->p_hosts) != NULL) {
      p->p_hosts = h->h_next;
      free(h->h_text);
      free(h);
    }
    free(p);
  }
}

int stalled(int status, int* tries) {
  if ((status & 0270) == 0230) return *tries = 0;
  if (status & 040) syslog(LOG_INFO, "%s is out of paper", printer);
  return ++*tries > 10;
}
