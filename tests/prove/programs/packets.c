// Internet checksums as network stacks have them: over chains of buffers, with a pseudo-header, in
// assembly.

#include <stddef.h>
#include <stdint.h>

static uint16_t fold(uint64_t sum) {
  while (sum >> 16) sum = (sum & 0xffff) + (sum >> 16);
  return sum;
}

static uint32_t add_bytes(const uint8_t* data, size_t length, size_t position) {
  uint32_t sum = 0;
  for (size_t i = 0; i < length; i++) sum += (position + i) % 2 ? data[i] : data[i] << 8;
  return sum;
}

struct segment {
  struct segment* next;
  uint8_t* data;
  uint16_t total, length;
};

uint16_t of_list(const struct segment* segment) {
  uint32_t sum = 0;
  for (size_t done = 0; segment; done += segment->length, segment = segment->next)
    sum += add_bytes(segment->data, segment->length, done);
  return ~fold(sum);
}

struct piece {
  uint8_t* data;
  size_t length;
};

uint16_t of_array(const struct piece* pieces, int count) {
  uint32_t sum = 0;
  for (int i = 0; i < count; i++) sum += add_bytes(pieces[i].data, pieces[i].length, 0);
  return ~fold(sum);
}

uint16_t of_udp(uint32_t from, uint32_t to, const uint8_t* data, uint16_t length) {
  return ~fold((uint64_t)from + to + 17 + length + add_bytes(data, length, 0));
}

uint16_t of_list_in_ip(const struct segment* segment, uint8_t protocol, uint16_t length,
                       const uint8_t* from, const uint8_t* to) {
  return ~fold((uint16_t)~of_list(segment) + add_bytes(from, 4, 0) + add_bytes(to, 4, 0) +
               protocol + length);
}

uint16_t of_tcp_at(const uint8_t* packet, int offset, size_t length) {
  return ~fold(add_bytes(packet + 12, 8, 0) + 6 + length + add_bytes(packet + offset, length, 0));
}

void seal_header(uint8_t* header) {
  header[10] = header[11] = 0;
  const uint16_t sum = ~fold(add_bytes(header, 4 * (header[0] & 15), 0));
  header[10] = sum >> 8;
  header[11] = sum;
}

uint16_t of_buffer(const uint8_t* data, size_t length) { return ~fold(add_bytes(data, length, 0)); }

uint32_t add_addresses(uint32_t sum, uint32_t from, uint32_t to) {
  __asm__("addl %1, %0; adcl %2, %0; adcl $0, %0" : "+r"(sum) : "r"(from), "r"(to));
  return sum;
}
