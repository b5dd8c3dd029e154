// Ciphers and a digest as small devices have them, with computed tables, and their callers.

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

static uint8_t box[256];

static uint8_t twice(uint8_t x) { return x << 1 ^ (x >> 7) * 0x1b; }
static uint8_t turn(uint8_t x, int n) { return x << n | x >> (8 - n); }
static uint32_t rotate(uint32_t x, int n) { return x << n | x >> (32 - n); }

void aes_fill_box(void) {
  uint8_t powers[256] = {1};
  for (int i = 1; i < 256; i++) powers[i] = powers[i - 1] ^ twice(powers[i - 1]);
  box[0] = 0x63;
  for (int i = 0; i < 255; i++) {
    uint8_t x = powers[255 - i];
    box[powers[i]] = x ^ turn(x, 1) ^ turn(x, 2) ^ turn(x, 3) ^ turn(x, 4) ^ 0x63;
  }
}

void aes_expand(uint8_t keys[176], const uint8_t key[16]) {
  memcpy(keys, key, 16);
  uint8_t round = 1;
  for (int i = 16; i < 176; i++) {
    keys[i] = keys[i - 16] ^ (i % 16 < 4 ? box[keys[i - i % 4 - 4 + (i + 1) % 4]] : keys[i - 4]);
    if (i % 16 != 0) continue;
    keys[i] ^= round;
    round = twice(round);
  }
}

static void aes_substitute(uint8_t* state) {
  uint8_t old[16];
  memcpy(old, state, 16);
  for (int i = 0; i < 16; i++) state[i] = box[old[i * 5 % 16]];
}

static void aes_mix(uint8_t* state) {
  for (uint8_t* c = state; c < state + 16; c += 4) {
    uint8_t all = c[0] ^ c[1] ^ c[2] ^ c[3], first = c[0];
    for (int i = 0; i < 4; i++) c[i] ^= all ^ twice(c[i] ^ (i < 3 ? c[i + 1] : first));
  }
}

void aes_block(const uint8_t* keys, uint8_t* state) {
  for (int round = 0; round <= 10; round++) {
    if (round > 0) aes_substitute(state);
    if (round > 0 && round < 10) aes_mix(state);
    for (int i = 0; i < 16; i++) state[i] ^= keys[16 * round + i];
  }
}

void aes_chained(const uint8_t* keys, const uint8_t* vector, uint8_t* data, size_t size) {
  for (; size >= 16; vector = data, data += 16, size -= 16) {
    for (int i = 0; i < 16; i++) data[i] ^= vector[i];
    aes_block(keys, data);
  }
}

void aes_counted(const uint8_t* keys, uint8_t* counter, uint8_t* data, size_t size) {
  uint8_t stream[16];
  for (size_t i = 0; i < size; i++) {
    if (i % 16 == 0) {
      aes_block(keys, memcpy(stream, counter, 16));
      for (int j = 15; j >= 0 && ++counter[j] == 0;) j--;
    }
    data[i] ^= stream[i % 16];
  }
}

static void chacha_quarter(uint32_t* x, int a, int b, int c, int d) {
  x[d] = rotate(x[d] ^ (x[a] += x[b]), 16);
  x[b] = rotate(x[b] ^ (x[c] += x[d]), 12);
  x[d] = rotate(x[d] ^ (x[a] += x[b]), 8);
  x[b] = rotate(x[b] ^ (x[c] += x[d]), 7);
}

void chacha_block(const uint32_t* state, uint32_t* out) {
  memcpy(out, state, 64);
  for (int i = 0; i < 80; i++) {
    int slant = i / 4 % 2;
    chacha_quarter(out, i % 4, 4 + (i + slant) % 4, 8 + (i + 2 * slant) % 4,
                   12 + (i + 3 * slant) % 4);
  }
  for (int i = 0; i < 16; i++) out[i] += state[i];
}

void chacha_stream(uint32_t* state, uint8_t* data, size_t size) {
  uint32_t stream[16];
  for (size_t i = 0; i < size; i++) {
    if (i % 64 == 0) chacha_block(state, stream), state[12]++;
    data[i] ^= ((uint8_t*)stream)[i % 64];
  }
}

void md5_block(uint32_t* state, const uint32_t* words) {
  static const uint8_t turns[4][4] = {
      {7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};
  uint32_t a = state[0], b = state[1], c = state[2], d = state[3];
  for (int i = 0; i < 64; i++) {
    uint32_t mixes[] = {(b & c) | (~b & d), (d & b) | (~d & c), b ^ c ^ d, c ^ (b | ~d)};
    int places[] = {i, 5 * i + 1, 3 * i + 5, 7 * i};
    uint32_t sum = a + mixes[i / 16] + words[places[i / 16] % 16];
    sum += (uint32_t)(fabs(sin(i + 1)) * 4294967296.0);
    a = d, d = c, c = b;
    b += rotate(sum, turns[i / 16][i % 4]);
  }
  state[0] += a, state[1] += b, state[2] += c, state[3] += d;
}

void md5_whole(const uint8_t* data, size_t size, uint8_t* digest) {
  uint32_t state[4] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476}, words[16];
  size_t padded = (size + 72) / 64 * 64;
  for (size_t i = 0; i < padded; i++) {
    uint8_t tail = i + 8 >= padded ? (uint64_t)size * 8 >> i % 8 * 8 : (i == size) << 7;
    ((uint8_t*)words)[i % 64] = i < size ? data[i] : tail;
    if (i % 64 == 63) md5_block(state, words);
  }
  memcpy(digest, state, 16);
}

void hmac_whole(const uint8_t key[64], const uint8_t* data, size_t size, uint8_t* tag) {
  uint8_t buffer[64 + 1500];
  for (int i = 0; i < 64; i++) buffer[i] = key[i] ^ 0x36;
  memcpy(buffer + 64, data, size);
  md5_whole(buffer, 64 + size, tag);
  for (int i = 0; i < 64; i++) buffer[i] = key[i] ^ 0x5c;
  memcpy(buffer + 64, tag, 16);
  md5_whole(buffer, 80, tag);
}

struct link {
  uint8_t keys[176], counter[16], secret[64], frame[1600];
  uint32_t sequence, errors;
};

int radio_send(const uint8_t* frame, size_t size);

int send_message(struct link* link, const uint8_t* message, size_t size) {
  if (size > 1400) return -1;
  link->frame[0] = 1;
  link->frame[1] = link->sequence++;
  memcpy(link->frame + 2, message, size);
  aes_counted(link->keys, link->counter, link->frame + 2, size);
  return radio_send(link->frame, size + 2);
}

int open_message(struct link* link, size_t size) {
  uint8_t tag[16];
  if (size < 18 || link->frame[0] != 1) return -1;
  hmac_whole(link->secret, link->frame, size - 16, tag);
  if (memcmp(tag, link->frame + size - 16, 16) != 0) return -(int)++link->errors;
  aes_counted(link->keys, link->counter, link->frame + 2, size - 18);
  return size - 18;
}

size_t seal_message(struct link* link, uint8_t* frame, size_t size) {
  frame[0] = 1;
  frame[1] = link->sequence++;
  aes_counted(link->keys, link->counter, frame + 2, size);
  hmac_whole(link->secret, frame, size + 2, frame + size + 2);
  return size + 18;
}

int is_right_password(const char* password, const uint8_t* stored) {
  uint8_t digest[16];
  md5_whole((const uint8_t*)password, strlen(password), digest);
  return memcmp(digest, stored, 16) == 0;
}

void start_link(struct link* link, const uint8_t* key) {
  memset(link->counter, 0, 16);
  link->sequence = 1;
  link->errors = 0;
  aes_expand(link->keys, key);
}

int store_write(uint32_t place, const void* data, size_t size);
int store_read(uint32_t place, void* data, size_t size);
void report(const char* event, unsigned number);

int save_secret(struct link* link, uint32_t place, uint8_t* secret, size_t size) {
  aes_chained(link->keys, link->counter, secret, size);
  return store_write(place, secret, size);
}

int load_secret(struct link* link, uint32_t place, uint8_t* secret, size_t size) {
  if (store_read(place, secret, size) < 0) return -1;
  aes_counted(link->keys, link->counter, secret, size);
  return secret[0] == 'S';
}

int check_image(const uint8_t* image, size_t size) {
  uint8_t digest[16];
  if (size < 20 || image[0] != 0x7f) return -1;
  md5_whole(image + 20, size - 20, digest);
  return memcmp(digest, image + 4, 16) != 0;
}

int has_changed(const uint8_t* settings, size_t size, uint8_t* last) {
  uint8_t digest[16];
  md5_whole(settings, size, digest);
  if (memcmp(digest, last, 16) == 0) return 0;
  memcpy(last, digest, 16);
  report("settings changed", size);
  return 1;
}

size_t answer_challenge(const uint8_t* secret, const uint8_t* request, uint8_t* reply) {
  reply[0] = 2;
  reply[1] = request[1];
  hmac_whole(secret, request + 2, 16, reply + 2);
  return 18;
}

int is_signed(const uint8_t* secret, const uint8_t* message, size_t size, const uint8_t* claimed) {
  uint8_t tag[16];
  hmac_whole(secret, message, size, tag);
  if (memcmp(tag, claimed, 16) == 0) return 1;
  report("bad signature", size);
  return 0;
}

int tunnel_packet(uint32_t* state, uint8_t* packet, size_t size, uint32_t* sent) {
  if (size < 8) return -1;
  packet[0] = 4;
  packet[1] = *sent;
  chacha_stream(state, packet + 8, size - 8);
  ++*sent;
  return radio_send(packet, size);
}

void drain_queue(uint32_t* state, uint8_t** packets, const size_t* sizes, int count) {
  for (int i = 0; i < count; i++) {
    chacha_stream(state, packets[i], sizes[i]);
    if (radio_send(packets[i], sizes[i]) < 0) report("not sent", i);
  }
}

int receive_record(const uint8_t* keys, uint8_t* record, size_t size) {
  if (size < 21 || record[0] != 23) return -1;
  aes_counted(keys, record + 5, record + 21, size - 21);
  return record[3] << 8 | record[4];
}

void protect_then_tag(const uint8_t* keys, const uint8_t* secret, uint8_t* counter, uint8_t* data,
                      size_t size) {
  aes_counted(keys, counter, data, size);
  hmac_whole(secret, data, size, data + size);
}

void count_duplicate(const uint8_t* packet, size_t size, uint32_t* counts) {
  uint8_t digest[16];
  md5_whole(packet, size, digest);
  if (++counts[digest[0]] > 100) report("flood", digest[0]);
}
