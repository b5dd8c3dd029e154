/* CRCs and Adler-32 from ISA-L. Link with -lisal.
 *
 * Each CRC here takes the bare register and returns it, without the inversions that some of
 * ISA-L's functions add. They are declared under names of their own, which cannot clash. */

#ifndef OFFRAMP_ISAL_H
#define OFFRAMP_ISAL_H

#include "offramp.h"

#define OFFRAMP_ISAL(type, name, inversion)                                                        \
  extern type offramp_isal_##name(type, const void*, offramp_u64) __asm__(#name);                  \
  OFFRAMP_INLINE offramp_u64 offramp_##name(offramp_u64 crc, const void* data, offramp_u64 size) { \
    return (type)(offramp_isal_##name((type)(crc ^ (type)(inversion)), data, size) ^               \
                  (type)(inversion));                                                              \
  }

OFFRAMP_ISAL(offramp_u16, crc16_t10dif, 0)
OFFRAMP_ISAL(offramp_u32, crc32_ieee, -1)
OFFRAMP_ISAL(offramp_u32, crc32_gzip_refl, -1)
OFFRAMP_ISAL(offramp_u64, crc64_ecma_norm, -1)
OFFRAMP_ISAL(offramp_u64, crc64_ecma_refl, -1)
OFFRAMP_ISAL(offramp_u64, crc64_iso_norm, -1)
OFFRAMP_ISAL(offramp_u64, crc64_iso_refl, -1)
OFFRAMP_ISAL(offramp_u64, crc64_jones_norm, -1)
OFFRAMP_ISAL(offramp_u64, crc64_jones_refl, -1)
OFFRAMP_ISAL(offramp_u32, isal_adler32, 0)

extern unsigned offramp_isal_crc32_iscsi(const void*, int, unsigned) __asm__("crc32_iscsi");

OFFRAMP_INLINE offramp_u64 offramp_crc32_iscsi(offramp_u64 crc, const void* data,
                                               offramp_u64 size) {
  return offramp_isal_crc32_iscsi(data, (int)size, (unsigned)crc);
}

#endif
