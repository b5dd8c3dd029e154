// LZW and Huffman's codes, and plain encodings beside them.

#include <stdint.h>
#include <string.h>

int compression_by_phrases(const uint8_t* in, int size, uint16_t* out) {
  static uint16_t longer[4096][256];
  int count = 0, unused = 256, phrase = in[0];
  for (int i = 1; i < size; i++) {
    if (longer[phrase][in[i]]) {
      phrase = longer[phrase][in[i]];
      continue;
    }
    out[count++] = phrase;
    if (unused < 4096) longer[phrase][in[i]] = unused++;
    phrase = in[i];
  }
  out[count++] = phrase;
  return count;
}

int compression_undo_phrases(const uint16_t* in, int count, uint8_t* out) {
  uint16_t prefix[4096];
  uint8_t last[4096], stack[4096], first = in[0];
  int written = 0, unused = 256;
  out[written++] = first;
  for (int i = 1; i < count; i++) {
    int code = in[i], depth = 0;
    if (code == unused) stack[depth++] = first, code = in[i - 1];
    for (; code > 255; code = prefix[code]) stack[depth++] = last[code];
    out[written++] = first = code;
    while (depth) out[written++] = stack[--depth];
    if (unused < 4096) prefix[unused] = in[i - 1], last[unused++] = first;
  }
  return written;
}

void compression_assign_codes(const uint8_t* lengths, int symbols, uint16_t* codes) {
  uint16_t count[16] = {0}, first[16];
  for (int i = 0; i < symbols; i++) count[lengths[i]]++;
  count[0] = 0;
  for (int bits = 1, code = 0; bits < 16; bits++)
    first[bits] = code = (code + count[bits - 1]) << 1;
  for (int i = 0; i < symbols; i++) codes[i] = lengths[i] ? first[lengths[i]]++ : 0;
}

struct input {
  const uint8_t* at;
  unsigned held, count;
};

static unsigned take_bits(struct input* in, unsigned wanted) {
  for (; in->count < wanted; in->count += 8) in->held |= *in->at++ << in->count;
  unsigned bits = in->held & ((1u << wanted) - 1);
  in->held >>= wanted, in->count -= wanted;
  return bits;
}

static int compression_symbol(struct input* in, const short* count, const short* symbols) {
  for (int length = 1, offset = 0; length < 16; length++) {
    offset = 2 * offset + take_bits(in, 1);
    if (offset < count[length]) return symbols[offset];
    symbols += count[length];
    offset -= count[length];
  }
  return -1;
}

int compression_block(struct input* in, const short* count, const short* symbols, uint8_t* out) {
  int written = 0;
  for (int symbol; (symbol = compression_symbol(in, count, symbols)) != 256;) {
    if (symbol < 256) {
      out[written++] = symbol;
      continue;
    }
    int distance = take_bits(in, 13) + 1;
    for (int n = symbol - 254; n > 0; n--, written++) out[written] = out[written - distance];
  }
  return written;
}

int to_base32(const uint8_t* in, int size, char* out) {
  unsigned held = 0;
  int count = 0, written = 0;
  while (size--) {
    held = held << 8 | *in++;
    for (count += 8; count >= 5; count -= 5)
      out[written++] = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"[held >> (count - 5) & 31];
  }
  return written;
}

uint64_t read_varint(const uint8_t* in) {
  uint64_t value = 0;
  for (int shift = 0;; shift += 7) {
    value |= (uint64_t)(*in & 127) << shift;
    if (*in++ < 128) return value;
  }
}

void counting_sort(uint8_t* bytes, int size) {
  int count[256] = {0};
  for (int i = 0; i < size; i++) count[bytes[i]]++;
  for (int value = 0; value < 256; bytes += count[value++]) memset(bytes, value, count[value]);
}

int root_of(int* parent, int item) {
  while (parent[item] != item) item = parent[item] = parent[parent[item]];
  return item;
}
