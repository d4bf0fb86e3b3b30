/* What the command line asks to be measured. */
#ifndef BENCH_PLAN_H
#define BENCH_PLAN_H

#include "runner.h"

enum {
    WORKLOAD_COUNT = 5
};

typedef enum section {
    SECTION_COLD,
    SECTION_WARM,
    SECTION_DISK,
    SECTION_WORST,
    SECTION_OUTLINE,
    SECTION_COUNT,
} section;

/** The sets have a bit for each section or workload. */
typedef struct plan {
    child_setup setup;
    unsigned sections, modules;
    size_t warm_samples, cold_samples, slow_samples;
} plan;

/** Ends the program on a wrong command line. */
plan plan_read(int argc, char **argv);
bool plan_has(const plan *self, section which);
/** Fills in up to WORKLOAD_COUNT rows to measure, and returns how many. */
size_t plan_rows(const plan *self, cache_state cache, measurement *rows);
/** The same for the real modules that were chosen, with no samples. */
size_t plan_real_modules(const plan *self, measurement *rows);

#endif
