/* What the replacements that `offramp rewrite` wrote have in common.
 *
 * This file includes nothing and all its names begin with offramp_, so it fits into any program.
 * Build with -DOFFRAMP_ORIGINAL to leave the replacements out. */

#ifndef OFFRAMP_H
#define OFFRAMP_H

typedef __UINT8_TYPE__ offramp_u8;
typedef __UINT16_TYPE__ offramp_u16;
typedef __UINT32_TYPE__ offramp_u32;
typedef __UINT64_TYPE__ offramp_u64;
typedef __SIZE_TYPE__ offramp_size;

#define OFFRAMP_INLINE static __inline__ __attribute__((unused))

/* Guards each replacement. The tests redefine it, to run a function both ways. */
#ifndef OFFRAMP_TRY
#define OFFRAMP_TRY(condition) (condition)
#endif

#define OFFRAMP_AT(pointer, offset) ((offramp_u8*)(offramp_size)(pointer) + (offset))

OFFRAMP_INLINE int offramp_given(const void* pointer) { return pointer != 0; }

/* Whether the data is of a kind for which the original was checked. Other data goes to it. */
OFFRAMP_INLINE int offramp_takes(const void* data, offramp_u64 size, offramp_u64 multiple,
                                 offramp_u64 longest) {
  return data != 0 && size > 0 && size <= longest && size % multiple == 0;
}

/* The low `width` bits in reverse order, in groups of `group` bits. */
OFFRAMP_INLINE offramp_u64 offramp_reverse(offramp_u64 value, int width, int group) {
  offramp_u64 result = 0;
  for (; width > 0; width -= group, value >>= group) {
    result = result << group | (value & ((1u << group) - 1));
  }
  return result;
}

OFFRAMP_INLINE offramp_u64 offramp_load(const void* from, offramp_size size) {
  offramp_u64 value = 0;
  __builtin_memcpy(&value, from, size);
  return value;
}

OFFRAMP_INLINE void offramp_store(void* to, offramp_size size, offramp_u64 value) {
  __builtin_memcpy(to, &value, size);
}

/* Copies bytes, reversing each word. The size of a word is a power of two. */
OFFRAMP_INLINE void offramp_copy_words(offramp_u8* to, const void* from, offramp_size size,
                                       offramp_size word) {
  offramp_size i;
  for (i = 0; i < size; i++) to[i] = ((const offramp_u8*)from)[i ^ (word - 1)];
}

OFFRAMP_INLINE void offramp_wipe(void* secret, offramp_size size) {
  __builtin_memset(secret, 0, size);
  __asm__ __volatile__("" : : "r"(secret) : "memory");
}

#endif
