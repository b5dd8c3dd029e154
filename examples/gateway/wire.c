#include "gateway.h"

uint16_t header_sum(const uint8_t* data, size_t size) {
  uint64_t sum = 0;
  for (; size >= 2; size -= 2, data += 2) sum += data[0] << 8 | data[1];
  if (size > 0) sum += data[0] << 8;
  while (sum >> 16) sum = (sum & 0xffff) + (sum >> 16);
  return ~sum;
}

uint32_t frame_check(const uint8_t* data, size_t size) {
  uint32_t check = 0xffffffff;
  while (size--) {
    check ^= *data++;
    for (int bit = 0; bit < 8; bit++) check = check & 1 ? check >> 1 ^ 0x82f63b78 : check >> 1;
  }
  return ~check;
}

uint16_t console_check(const uint8_t* data, size_t size) {
  uint16_t check = 0xffff;
  while (size--) {
    check ^= *data++;
    for (int bit = 0; bit < 8; bit++) check = check & 1 ? check >> 1 ^ 0xa001 : check >> 1;
  }
  return check;
}
