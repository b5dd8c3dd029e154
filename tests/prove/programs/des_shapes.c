// Ways to offer the DES of des.c, which comes before this.

static uint64_t gather(const uint8_t* from, int count, int width) {
  uint64_t number = 0;
  while (count--) number = number << width | *from++;
  return number;
}

static void scatter(uint64_t number, uint8_t* to, int count, int width) {
  for (; count--; number >>= width) to[count] = number % (1 << width);
}

static uint64_t encrypt_once(uint64_t key, uint64_t block) {
  uint64_t keys[16];
  des_keys(key, keys);
  return des(block, keys, 'e');
}

void with_seven_bytes(uint8_t* out, const uint8_t* in, const uint8_t* key) {
  uint8_t spread[8];
  scatter(gather(key, 7, 8), spread, 8, 7);
  scatter(encrypt_once(gather(spread, 8, 8) << 1, gather(in, 8, 8)), out, 8, 8);
}

void with_mirrored_key(uint8_t* block, const uint8_t* key) {
  const uint64_t mirrored = __builtin_bswap64(__builtin_bitreverse64(gather(key, 8, 8)));
  scatter(encrypt_once(mirrored, gather(block, 8, 8)), block, 8, 8);
}

static uint64_t kept_keys[16];

void set_key_bits(const uint8_t* bits) { des_keys(gather(bits, 64, 1), kept_keys); }

void on_bits(uint8_t* bits, int decrypts) {
  scatter(des(gather(bits, 64, 1), kept_keys, decrypts ? 'd' : 'e'), bits, 64, 1);
}

uint64_t thrice(uint64_t block, const uint64_t* one, const uint64_t* two, const uint64_t* three) {
  return des(des(des(block, one, 'e'), two, 'd'), three, 'e');
}
