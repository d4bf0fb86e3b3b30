/* Counts allocations. The linker sends ptxjit's here, but not the driver's, which is linked apart.
 */
#ifndef BENCH_ALLOCATIONS_H
#define BENCH_ALLOCATIONS_H

#include <stddef.h>

/** How many there have been so far, on any thread. */
size_t allocation_count(void);

#endif
