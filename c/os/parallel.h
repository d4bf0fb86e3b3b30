/* Spreading numbered jobs over the cores. */
#ifndef PTXJIT_OS_PARALLEL_H
#define PTXJIT_OS_PARALLEL_H

#include <stddef.h>
#include <stdint.h>

/*
 * Runs jobs 0 to `count` - 1, starting them in order, on this thread and as many others as can be
 * had. `threads` is the most to use, or 0 for one a core.
 */
void ptxjit_run_in_parallel(uint32_t threads, size_t count, void (*run)(void *owner, size_t job),
                            void *owner);

#endif
