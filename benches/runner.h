/* Takes each sample in a fresh process, and finds the medians. */
#ifndef BENCH_RUNNER_H
#define BENCH_RUNNER_H

#include "sample.h"

#include <stddef.h>

enum {
    MAX_SAMPLES = 99
};

/** The first argument of a process that takes a sample. */
#define RUNNER_CHILD_FLAG "--take-sample"

typedef enum cache_state {
    COLD,
    WARM
} cache_state;

/** A module to measure, with the speed-ups to its first kernel that we aim for. */
typedef struct workload {
    const char *name;
    const char *first_kernel;
    double first_target[2]; /* by cache_state */
} workload;

typedef struct measurement {
    const workload *workload;
    size_t kernel_count;
    sample median[CONTENDER_COUNT];
} measurement;

/** Measures FOLDER/NAME.ptx. The contenders take turns, and each sample is shown on stderr. */
measurement runner_measure(const workload *workload, const char *folder, cache_state cache,
                           size_t samples);

/** The main of a child. `arguments` are those after RUNNER_CHILD_FLAG. */
int runner_child_main(int count, char **arguments);

#endif
