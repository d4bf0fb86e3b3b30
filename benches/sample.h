/* One measurement, which has a process to itself. */
#ifndef BENCH_SAMPLE_H
#define BENCH_SAMPLE_H

#include <stdbool.h>

typedef enum contender {
    /** cuModuleLoadDataEx and cuModuleGetFunction. */
    DRIVER,
    /** The same with CU_JIT_SPLIT_COMPILE on all cores. */
    DRIVER_SPLIT,
    /** cudarc's load_module and load_function, in a program of its own. */
    CUDARC,
    /** The first kernel's unit, cut out beforehand, through cuLibraryLoadData. */
    BARE_UNIT,
    /** ptxjit_module_load, and one kernel. */
    LAZY,
    /** ptxjit_module_load_borrowed, and one kernel. */
    LAZY_BORROWED,
    /** ptxjit_module_load, and every kernel in turn. */
    LAZY_ALL,
    /** ptxjit_module_load in eager mode, and every kernel. */
    EAGER,
    /** These take every unit from our disk cache. */
    DISK_LAZY,
    DISK_LAZY_BORROWED,
    DISK_EAGER,
    DISK_EAGER_BORROWED,
    CONTENDER_COUNT,
} contender;

typedef struct contender_traits {
    const char *name;
    bool raw, one_kernel, borrows, eager, from_disk;
} contender_traits;

extern const contender_traits contenders[CONTENDER_COUNT];

/* cudarc_sampler.rs writes these in the same order. */
typedef enum metric {
    /** From the start of the load until the first kernel is on the GPU. */
    FIRST_MS,
    /** From the same start until every kernel asked for is. */
    ALL_MS,
    /** How far the GPU's free memory has fallen by then. */
    DEVICE_MIB,
    /** How far the process's peak resident memory has risen. */
    HOST_MIB,
    METRIC_COUNT,
} metric;

typedef struct sample {
    double value[METRIC_COUNT];
} sample;

/** Loads the PTX at `path`, and gets the kernels in order. Their list ends with NULL. */
sample sample_take(contender who, const char *path, char *const *kernels);

#endif
