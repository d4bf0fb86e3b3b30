/* Has the contenders take turns, and finds the medians. */
#ifndef BENCH_RUNNER_H
#define BENCH_RUNNER_H

#include "child.h"

#include <limits.h>
#include <stddef.h>

enum {
    MAX_SAMPLES = 99
};

typedef struct workload {
    const char *name;
    const char *first_kernel;
    /** Slicing cannot help it. */
    bool worst_case;
    /** The speed-ups to its first kernel that we aim for, by cache_state. */
    double first_target[2];
} workload;

/** One module in one state of the driver's cache. */
typedef struct measurement {
    const workload *workload;
    char path[PATH_MAX];
    /** How many samples to take of each contender. */
    size_t samples[CONTENDER_COUNT];
    /** NaN for a contender that sat out or failed. */
    sample median[CONTENDER_COUNT];
} measurement;

/** Fills the driver's cache for all the rows at once. */
void runner_prime(const child_setup *setup, const measurement *rows, size_t count);
/** Sets the medians, and shows each sample on stderr. False if a contender failed. */
bool runner_measure(const child_setup *setup, cache_state cache, measurement *row);

#endif
