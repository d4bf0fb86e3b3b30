/* A module of many units, which eager mode compiles in batches. */
#ifndef TEST_SUPPORT_MANY_KERNELS_H
#define TEST_SUPPORT_MANY_KERNELS_H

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

#endif
