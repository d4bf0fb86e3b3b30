/* A module of many units, which eager mode compiles in batches. */
#ifndef TEST_SUPPORT_MANY_KERNELS_H
#define TEST_SUPPORT_MANY_KERNELS_H

#include <stdint.h>

#include "images.h"

/**
 * Kernels k0, k1 and so on, each of which takes a pointer to one uint32_t. The text is owned.
 * With n a multiple of 4:
 *   k<n>    adds 1 to the variable v<n>, which starts as 1000 + n, and writes the sum
 *   k<n+1>  writes v<n>
 *   k<n+2>  writes the first byte of a string of its own, (n + 2) % 100, and prints that string
 *   k<n+3>  writes n + 3, through shared memory and a function that all of its sort call
 * The variable `spare` is 77, and no kernel names it. Kernel number `broken` does not compile.
 */
const char *ptx_of_many_kernels(unsigned count, unsigned broken);

enum {
    NONE_BROKEN = 1 << 30
};

/** Kernels k0, k1, ... without variables, so that each is a unit. A run of them may be slow. */
typedef struct plain_kernels {
    unsigned count;
    /** How long each takes a real compiler, in pairs of instructions, and the test driver's. */
    unsigned steps, ms;
    unsigned first_slow, slow_count, slow_steps, slow_ms;
    /** It makes the text differ from another's. */
    unsigned added;
} plain_kernels;

const char *ptx_of_plain_kernels(plain_kernels shape);
/** What kernel n makes of a 0. */
uint32_t result_of_plain_kernel(plain_kernels shape, unsigned n);

#endif
