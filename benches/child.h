/* The process that takes one sample, and the caches that it sees. */
#ifndef BENCH_CHILD_H
#define BENCH_CHILD_H

#include "sample.h"

#include <sys/types.h>

/** The first argument of such a process. */
#define CHILD_FLAG "--take-sample"

typedef enum cache_state {
    COLD,
    WARM
} cache_state;

typedef struct child_setup {
    /** Holds real/, worst/ and real-cache/. */
    const char *folder;
    /** The cudarc-sampler program, or NULL. */
    const char *cudarc;
    /** A folder for the driver's cache that outlasts the run, or NULL. */
    const char *driver_cache;
} child_setup;

typedef struct child {
    pid_t process;
    int output;
} child;

child child_start(const child_setup *setup, contender who, cache_state cache, const char *path,
                  const char *first_kernel);
/** Waits for the sample, and says whether there was one. */
bool child_finish(child self, sample *result);

/** The main of a child. `arguments` are those after CHILD_FLAG. */
int child_main(int count, char **arguments);

#endif
