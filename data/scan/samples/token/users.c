// Protocols around public-key and block algorithms, which are not those algorithms.

#include <stdint.h>
#include <stdio.h>
#include <string.h>

uint64_t rsa_ladder(uint64_t base, uint64_t exponent, uint64_t n);
uint64_t des_thrice(uint64_t block, const uint64_t* subkeys);
struct point {
  uint64_t x, y, z;
};
struct point ecc_times(uint64_t k, uint64_t x, uint64_t y);
uint64_t random_word(void);
void send_words(int peer, const uint64_t* words, int count);

struct pair {
  uint64_t exponent, modulus;
};

uint64_t rsa_decrypt(const struct pair* key, uint64_t sealed) {
  return rsa_ladder(sealed, key->exponent, key->modulus);
}

void rsa_each(const struct pair* key, const uint8_t* text, uint64_t* out, int size) {
  for (int i = 0; i < size; i++) out[i] = rsa_ladder(text[i], key->exponent, key->modulus);
}

struct point ecc_public_of(uint64_t secret) { return ecc_times(secret, 5, 7); }

struct session {
  int peer, step;
  uint64_t secret, sequence, subkeys[48];
};

void say_hello(struct session* s, const struct pair* group) {
  s->secret = random_word();
  s->step = 1;
  uint64_t hello[3] = {0x48454c4f, s->sequence++, rsa_ladder(2, s->secret, group->modulus)};
  send_words(s->peer, hello, 3);
}

void enrol(struct session* s, const char* owner) {
  s->secret = random_word();
  struct point key = ecc_public_of(s->secret);
  printf("%s %lx %lx\n", owner, key.x, key.y);
  s->step = 2;
}

int debit(struct session* s, uint32_t amount) {
  if (s->step != 2 || amount > 5000) return -1;
  uint64_t message[2] = {0xdeb17, des_thrice(s->sequence++ << 32 | amount, s->subkeys)};
  send_words(s->peer, message, 2);
  return 0;
}
