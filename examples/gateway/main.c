// Pushes made-up packets through the gateway, so that there is something to profile.

#include <stdio.h>

#include "gateway.h"

int main(void) {
  static const struct rule allow_all = {0, 0, 1};
  static const struct route default_route = {{NULL, NULL}, 1};
  static const uint8_t key[16], vector[16];
  struct tunnel tunnel = {.rules = &allow_all, .rule_count = 1, .routes = &default_route};
  expand_key(key, tunnel.round_keys);

  size_t total = 0;
  for (int i = 0; i < 20000; i++) {
    uint8_t packet[1400] = {0x45, [8] = 64}, frame[MOST_PAYLOAD + OVERHEAD];
    const uint16_t sum = header_sum(packet, 20);
    packet[10] = sum >> 8;
    packet[11] = sum;
    int port;
    total += encapsulate(&tunnel, packet, sizeof packet, vector, frame, &port);
  }
  printf("%zu bytes sent; status %04x\n", total, console_check((uint8_t*)&total, sizeof total));
}
