#ifndef TEST_SHIM_RUNTIME_H
#define TEST_SHIM_RUNTIME_H

#include <cstdio>
#include <cstdlib>

#define MUST(call)                                                                                 \
    do {                                                                                           \
        cudaError_t status = (call);                                                               \
        if (status != cudaSuccess) {                                                               \
            fprintf(stderr, "%s: %s\n", #call, cudaGetErrorName(status));                          \
            exit(1);                                                                               \
        }                                                                                          \
    } while (0)

/** Runs one thread of a kernel that takes a pointer to a number, and returns that number. */
unsigned run_kernel(const void *kernel, unsigned start);
/** The folder has a fatbin of each slicing trap. */
void register_traps(const char *folder);
/** Runs those that were registered. */
void show_traps();

#endif
