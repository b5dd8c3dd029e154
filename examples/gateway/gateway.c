#include "gateway.h"

#include <string.h>

static uint32_t read32(const uint8_t* bytes) {
  return (uint32_t)bytes[0] << 24 | bytes[1] << 16 | bytes[2] << 8 | bytes[3];
}

static void write32(uint8_t* bytes, uint32_t value) {
  for (int i = 0; i < 4; i++) bytes[i] = value >> (24 - 8 * i);
}

// Checks an IPv4 header, and counts this hop in it.
static int pass_header(uint8_t* packet, size_t size) {
  if (size < 20 || size > MOST_PAYLOAD || packet[0] != 0x45 || packet[8] <= 1) return 0;
  if (header_sum(packet, 20) != 0) return 0;
  packet[8]--;
  packet[10] = packet[11] = 0;
  const uint16_t sum = header_sum(packet, 20);
  packet[10] = sum >> 8;
  packet[11] = sum;
  return 1;
}

size_t encapsulate(struct tunnel* tunnel, uint8_t* packet, size_t size, const uint8_t* vector,
                   uint8_t* frame, int* port) {
  if (!pass_header(packet, size)) return 0;
  const uint32_t source = read32(packet + 12), destination = read32(packet + 16);
  if (!is_allowed(tunnel->rules, tunnel->rule_count, (uint64_t)source << 32 | destination))
    return 0;
  *port = next_hop(tunnel->routes, destination);
  if (*port < 0) return 0;

  const size_t padded = size / 16 * 16 + 16;
  write32(frame, tunnel->sequence++);
  memcpy(frame + 4, vector, 16);
  memcpy(frame + 20, packet, size);
  memset(frame + 20 + size, padded - size, padded - size);
  encrypt_chained(tunnel->round_keys, vector, frame + 20, padded);
  authenticate(tunnel->secret, sizeof tunnel->secret, frame, 20 + padded, frame + 20 + padded);
  write32(frame + 52 + padded, frame_check(frame, 52 + padded));
  return 56 + padded;
}
