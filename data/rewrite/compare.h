/* Runs a rewritten function with and without its replacement, on the same random inputs. A test
 * includes this after the source file that it tests. */

#ifndef OFFRAMP_COMPARE_H
#define OFFRAMP_COMPARE_H

#include <stdio.h>
#include <string.h>
#include <time.h>

#include "offramp.h"

#ifdef __cplusplus
struct offramp_any_pointer {
  void* address;
  template <typename Type>
  operator Type*() const {
    return static_cast<Type*>(address);
  }
};
#define OFFRAMP_POINTER(bytes) (offramp_any_pointer{bytes})
#else
#define OFFRAMP_POINTER(bytes) ((void*)(bytes))
#endif

/* All that a call may read or write. */
struct offramp_case {
  offramp_u8 data[4096], output[4096], context[20480], spare[1024], key[128], iv[32];
  offramp_u64 seed, size, key_size, returned;
} __attribute__((aligned(64)));

typedef void (*offramp_call)(struct offramp_case*);

static void offramp_randomise(struct offramp_case* one) {
  static offramp_u64 state = 1;
  offramp_size i;
  for (i = 0; i < sizeof *one; i++) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    ((offramp_u8*)one)[i] = (offramp_u8)(state >> 56);
  }
  one->key_size = 1 + one->key_size % 64;
}

/* The least processor time that a call took, in nanoseconds. */
static double offramp_time(offramp_call call, struct offramp_case* one, long calls, int replaced) {
  double best = 1e18;
  int batch, i;
  offramp_test_replaces = replaced;
  for (batch = 0; batch < 5; batch++) {
    const clock_t start = clock();
    double each;
    for (i = 0; i < 500 * calls; i++) {
      call(one);
      __asm__ __volatile__("" : : "r"(one) : "memory");
    }
    each = (double)(clock() - start) * 1e9 / CLOCKS_PER_SEC / 500;
    if (each < best) best = each;
  }
  return best;
}

/* Returns 1 on failure. The function takes multiples of `unit` bytes, up to `longest`. */
static int offramp_compare(const char* name, offramp_call prepare, offramp_call call,
                           offramp_u64 unit, offramp_u64 longest, int expects_replacement) {
  static struct offramp_case original, replaced;
  offramp_u64 trial, size;
  offramp_test_count = 0;
  for (trial = 0; trial < 300; trial++) {
    offramp_randomise(&original);
    size = trial < 100 ? trial * unit : original.size % 2000 / unit * unit;
    original.size = size % longest + unit;
    prepare(&original);
    replaced = original;
    offramp_test_replaces = 0;
    call(&original);
    offramp_test_replaces = 1;
    call(&replaced);
    if (memcmp(&original, &replaced, sizeof original) != 0) {
      printf("FAILED %s: the two differ on %lu bytes\n", name, (unsigned long)original.size);
      return 1;
    }
  }
  if (offramp_test_count == 0) {
    printf("%s %s: only the original ran\n", expects_replacement ? "FAILED" : "ok", name);
    return expects_replacement;
  }

  printf("ok %s", name);
  for (size = 64; size <= 1500; size += 1500 - 64) {
    /* A function for one block is called once for each. */
    const offramp_u64 whole = (size + unit - 1) / unit * unit;
    const long calls = (long)((whole + longest - 1) / longest);
    original.size = whole < longest ? whole : longest;
    printf("; %lu bytes: %.0f ns", (unsigned long)whole, offramp_time(call, &original, calls, 0));
    printf(" before, %.0f ns after", offramp_time(call, &original, calls, 1));
  }
  printf("\n");
  return 0;
}

#endif
