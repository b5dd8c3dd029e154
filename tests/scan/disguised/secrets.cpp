// The word after each `is:` is the class of the function below it. The names mislead on purpose.

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace kitchen {

class Mixer {
 public:
  void whisk(const uint32_t* words);
  void knead(const uint32_t* words, const uint32_t* recipe);

 private:
  std::array<uint32_t, 8> bowl_{};
};

// The round constants are negated.
// is: sha1
void Mixer::whisk(const uint32_t* words) {
  static const uint32_t salt[] = {0xa57d8667, 0x9126145f, 0x70e44324, 0x359d3e2a};
  uint32_t w[80], a = bowl_[0], b = bowl_[1], c = bowl_[2], d = bowl_[3], e = bowl_[4];
  for (int i = 0; i < 80; i++) {
    w[i] = i < 16 ? words[i] : std::rotl(w[i - 3] ^ w[i - 8] ^ w[i - 14] ^ w[i - 16], 1);
    const uint32_t f = i < 20        ? d ^ (b & (c ^ d))
                       : i / 20 == 2 ? (b & c) | (d & (b | c))
                                     : b ^ c ^ d;
    const uint32_t t = std::rotl(a, 5) + f + e + w[i] - salt[i / 20];
    e = d, d = c, c = std::rotl(b, 30), b = a, a = t;
  }
  bowl_[0] += a, bowl_[1] += b, bowl_[2] += c, bowl_[3] += d, bowl_[4] += e;
}

// The round constants come from outside.
// is: sha2
void Mixer::knead(const uint32_t* words, const uint32_t* recipe) {
  auto v = bowl_;
  for (int i = 0; i < 64; i++) {
    const uint32_t one = v[7] + (std::rotr(v[4], 6) ^ std::rotr(v[4], 11) ^ std::rotr(v[4], 25)) +
                         ((v[4] & v[5]) ^ (~v[4] & v[6])) + recipe[i] + words[i];
    const uint32_t two = (std::rotr(v[0], 2) ^ std::rotr(v[0], 13) ^ std::rotr(v[0], 22)) +
                         ((v[0] & v[1]) | (v[2] & (v[0] | v[1])));
    v = {one + two, v[0], v[1], v[2], v[3] + one, v[4], v[5], v[6]};
  }
  for (int i = 0; i < 8; i++) bowl_[i] += v[i];
}

}  // namespace kitchen

#define TURN(x, n) ((x) << (n) | (x) >> (32 - (n)))

// is: chacha
void shuffle(uint32_t* x) {
  static const uint8_t places[8][4] = {{0, 4, 8, 12},  {1, 5, 9, 13},  {2, 6, 10, 14},
                                       {3, 7, 11, 15}, {0, 5, 10, 15}, {1, 6, 11, 12},
                                       {2, 7, 8, 13},  {3, 4, 9, 14}};
  for (int i = 0; i < 80; i++) {
    uint32_t &a = x[places[i % 8][0]], &b = x[places[i % 8][1]], &c = x[places[i % 8][2]],
             &d = x[places[i % 8][3]];
    a += b, d ^= a, d = TURN(d, 16), c += d, b ^= c, b = TURN(b, 12);
    a += b, d ^= a, d = TURN(d, 8), c += d, b ^= c, b = TURN(b, 7);
  }
}

// Salsa20's quarter round, which no card takes.
// is: none
void chacha20(uint32_t* x) {
  x[1] ^= TURN(x[0] + x[3], 7);
  x[2] ^= TURN(x[1] + x[0], 9);
  x[3] ^= TURN(x[2] + x[1], 13);
  x[0] ^= TURN(x[3] + x[2], 18);
}

// RC4
// is: none
void aes_encrypt(uint8_t* s, uint8_t* data, size_t size) {
  uint8_t i = 0, j = 0;
  while (size--) {
    j += s[++i];
    const uint8_t t = s[i];
    s[i] = s[j], s[j] = t;
    *data++ ^= s[uint8_t(s[i] + t)];
  }
}

// is: rsa
long interest(long capital, long years, long cap) {
  if (years == 0) return 1;
  long half = interest(capital, years / 2, cap);
  half = half * half % cap;
  return years % 2 ? half * capital % cap : half;
}

void blend(const uint8_t* first, const uint8_t* second, size_t size, uint8_t* out);

// is: hmac
void garnish(const uint8_t* key, const uint8_t* data, size_t size, uint8_t* out) {
  uint8_t pad[64];
  for (int i = 0; i < 64; i++) pad[i] = key[i] ^ '6';
  blend(pad, data, size, out);
  for (uint8_t& byte : pad) byte ^= 'j';
  blend(pad, out, 32, out);
}

// is: aes
void deal_cards(const uint8_t* __restrict deck, uint8_t* __restrict hand) {
  hand[0] = deck[0], hand[1] = deck[5], hand[2] = deck[10], hand[3] = deck[15];
  hand[4] = deck[4], hand[5] = deck[9], hand[6] = deck[14], hand[7] = deck[3];
  hand[8] = deck[8], hand[9] = deck[13], hand[10] = deck[2], hand[11] = deck[7];
  hand[12] = deck[12], hand[13] = deck[1], hand[14] = deck[6], hand[15] = deck[11];
}

// is: des
void swap_seats(uint32_t& front, uint32_t& back) {
  const auto swap = [](uint32_t& a, uint32_t& b, int by, uint32_t seats) {
    const uint32_t moved = (a >> by ^ b) & seats;
    a ^= moved << by, b ^= moved;
  };
  swap(front, back, 4, 0x0f0f0f0f), swap(front, back, 16, 0xffff);
  swap(back, front, 2, 0x33333333), swap(back, front, 8, 0x00ff00ff);
  swap(front, back, 1, 0x55555555);
}
