// LZ77 in several styles, and other code that moves bytes within a buffer.

#include <stdint.h>
#include <stdio.h>
#include <string.h>

static int compression_longest(const uint8_t* in, int at, int size, int* distance) {
  int best = 0;
  for (int from = at > 4095 ? at - 4095 : 0; from < at; from++) {
    int n = 0;
    while (n < 18 && at + n < size && in[from + n] == in[at + n]) n++;
    if (n > best) best = n, *distance = at - from;
  }
  return best;
}

int compression_with_flags(const uint8_t* in, int size, uint8_t* out) {
  int written = 0;
  for (int at = 0; at < size;) {
    int flags = written++;
    out[flags] = 0;
    for (int bit = 0; bit < 8 && at < size; bit++) {
      int distance = 0, length = compression_longest(in, at, size, &distance);
      if (length < 3) {
        out[flags] |= 1 << bit;
        out[written++] = in[at++];
      } else {
        out[written++] = distance >> 4;
        out[written++] = distance << 4 | (length - 3);
        at += length;
      }
    }
  }
  return written;
}

int compression_undo_ring(const uint8_t* in, int size, uint8_t* out) {
  uint8_t ring[4096] = {0};
  int at = 0, written = 0;
  unsigned flags = 0;
  for (const uint8_t* end = in + size; in < end; flags >>= 1) {
    if (flags <= 1) flags = *in++ | 256;
    if (flags & 1) {
      out[written++] = ring[at++ & 4095] = *in++;
      continue;
    }
    int from = in[0] | (in[1] & 0xf0) << 4, length = (in[1] & 15) + 3;
    in += 2;
    while (length--) out[written++] = ring[at++ & 4095] = ring[from++ & 4095];
  }
  return written;
}

static size_t read_length(const uint8_t** in, size_t length) {
  if (length == 15) do
      length += **in;
    while (*(*in)++ == 255);
  return length;
}

static uint8_t* compression_repeat(uint8_t* out, size_t distance, size_t length) {
  for (const uint8_t* from = out - distance; length > 0; length--) *out++ = *from++;
  return out;
}

size_t compression_undo_tokens(const uint8_t* in, const uint8_t* end, uint8_t* start) {
  uint8_t* out = start;
  for (;;) {
    unsigned token = *in++;
    size_t plain = read_length(&in, token >> 4);
    memcpy(out, in, plain);
    out += plain, in += plain;
    if (in >= end) return out - start;
    size_t distance = in[0] | in[1] << 8;
    in += 2;
    out = compression_repeat(out, distance, read_length(&in, token & 15) + 4);
  }
}

struct triple {
  uint16_t distance;
  uint8_t length, next;
};

int compression_to_triples(const char* text, int size, struct triple* out) {
  int count = 0;
  for (int at = 0; at < size; at += out[count++].length + 1) {
    struct triple best = {0, 0, text[at]};
    for (int back = 1; back <= at && back < 1024; back++) {
      int n = 0;
      while (at + n + 1 < size && n < 255 && text[at + n - back] == text[at + n]) n++;
      if (n > best.length) best = (struct triple){back, n, text[at + n]};
    }
    out[count] = best;
  }
  return count;
}

int compression_from_triples(const struct triple* in, int count, char* text) {
  int size = 0;
  for (int i = 0; i < count; i++) {
    for (int n = 0; n < in[i].length; n++, size++) text[size] = text[size - in[i].distance];
    text[size++] = in[i].next;
  }
  return size;
}

int save_record(const char* path, const uint8_t* record, int size) {
  uint8_t packed[8192];
  FILE* file = fopen(path, "wb");
  if (!file) return -1;
  fprintf(file, "%d\n", size);
  fwrite(packed, 1, compression_with_flags(record, size, packed), file);
  return fclose(file);
}

void move_bytes(uint8_t* buffer, int to, int from, int size) {
  if (to < from) {
    for (int i = 0; i < size; i++) buffer[to + i] = buffer[from + i];
  } else {
    while (size--) buffer[to + size] = buffer[from + size];
  }
}

void undo_row_filter(uint8_t* row, int size, int pixel) {
  for (int i = pixel; i < size; i++) row[i] += row[i - pixel];
}

void borders_of(const char* word, int size, int* border) {
  border[0] = 0;
  for (int i = 1, k = 0; i < size; i++) {
    while (k && word[i] != word[k]) k = border[k - 1];
    border[i] = k += word[i] == word[k];
  }
}

int longest_palindrome(const char* text, int size) {
  int best = 0;
  for (int i = 0; i < size; i++) {
    int n = 0;
    while (n <= i && i + n < size && text[i - n] == text[i + n]) n++;
    if (n > best) best = n;
  }
  return 2 * best - 1;
}

int stuff_bytes(const uint8_t* in, int size, uint8_t* out) {
  int mark = 0, written = 1;
  for (int i = 0; i < size; i++) {
    if (in[i]) out[written++] = in[i];
    if (!in[i] || written - mark == 255) out[mark] = written - mark, mark = written++;
  }
  out[mark] = written - mark;
  return written;
}

void sort_bytes(uint8_t* a, int size) {
  for (int gap = size / 2; gap > 0; gap /= 2) {
    for (int i = gap, j; i < size; i++) {
      uint8_t held = a[i];
      for (j = i; j >= gap && a[j - gap] > held; j -= gap) a[j] = a[j - gap];
      a[j] = held;
    }
  }
}
