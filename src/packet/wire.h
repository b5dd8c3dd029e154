// The numbers that protocols put on the wire, and how to read them. This is C as well as C++.

#pragma once

#include <stdbool.h>
#include <stdint.h>

// The BPF verifier follows a pointer into a packet only within one function.
#define OFFRAMP_INLINE static inline __attribute__((always_inline))

enum EtherType {
  kTypeFirst = 0x0600,  // A smaller number is the length of an 802.3 frame.
  kTypeIpv4 = 0x0800,
  kTypeArp = 0x0806,
  kTypeVlan = 0x8100,
  kTypeIpv6 = 0x86dd,
  kTypeMpls = 0x8847,
  kTypeMplsMulticast = 0x8848,
  kTypePppoe = 0x8864,
  kTypeServiceVlan = 0x88a8,
  kTypeOldServiceVlan = 0x9100,
  kTypeNone = 0xffff,
};

enum IpProtocol {
  kProtocolHopByHop = 0,
  kProtocolIcmp = 1,
  kProtocolTcp = 6,
  kProtocolUdp = 17,
  kProtocolRouting = 43,
  kProtocolFragment = 44,
  kProtocolAuthentication = 51,
  kProtocolIcmpv6 = 58,
  kProtocolNone = 59,
  kProtocolDestination = 60,
};

enum PppProtocol { kPppIpv4 = 0x0021, kPppIpv6 = 0x0057 };

enum DnsPort { kPortDns = 53, kPortMdns = 5353, kPortLlmnr = 5355 };

// The LLC header that announces SNAP.
enum { kLlcSnap = 0xaaaa03 };

// For BPF, Clang splits a load into bytes unless it believes the address aligned. The kernel
// allows the wide load all the same.
#ifdef __bpf__
#define OFFRAMP_LOAD(word, at) \
  __builtin_memcpy(&(word), __builtin_assume_aligned(at, sizeof(word)), sizeof(word))
#else
#define OFFRAMP_LOAD(word, at) __builtin_memcpy(&(word), at, sizeof(word))
#endif

OFFRAMP_INLINE uint32_t load16(const uint8_t* at) {
  uint16_t word;
  OFFRAMP_LOAD(word, at);
  return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? word : __builtin_bswap16(word);
}

OFFRAMP_INLINE uint32_t load32(const uint8_t* at) {
  uint32_t word;
  OFFRAMP_LOAD(word, at);
  return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? word : __builtin_bswap32(word);
}

// `count` bits from `offset` bits into a header. With constants, this is a load, a shift and a
// mask.
OFFRAMP_INLINE uint32_t load_bits(const uint8_t* header, int offset, int count) {
  const uint8_t* at = header + offset / 8;
  const int reach = offset % 8 + count;
  const uint32_t mask = ~0U >> (32 - count);
  if (reach <= 8) return *at >> (8 - reach) & mask;
  if (reach <= 16) return load16(at) >> (16 - reach) & mask;
  return load32(at) >> (32 - reach) & mask;
}
