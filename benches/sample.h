/* One measurement, which has a process to itself. */
#ifndef BENCH_SAMPLE_H
#define BENCH_SAMPLE_H

typedef enum contender {
    /** cuModuleLoadDataEx and cuModuleGetFunction. */
    DRIVER,
    /** The same with CU_JIT_SPLIT_COMPILE on all cores. */
    DRIVER_SPLIT,
    /** ptxjit_module_load, and one kernel. */
    LAZY,
    /** ptxjit_module_load_borrowed, and one kernel. */
    LAZY_BORROWED,
    /** ptxjit_module_load in eager mode, and every kernel. */
    EAGER,
    CONTENDER_COUNT,
} contender;

typedef enum metric {
    /** From the start of the load until the first kernel is on the GPU. */
    FIRST_MS,
    /** From the same start until every kernel asked for is. */
    ALL_MS,
    /** How far the GPU's free memory has fallen by then. */
    DEVICE_MIB,
    METRIC_COUNT,
} metric;

typedef struct sample {
    double value[METRIC_COUNT];
} sample;

extern const char *const contender_names[CONTENDER_COUNT];

/** The cores that this process may use. */
unsigned core_count(void);

/** Loads the PTX at `path`, and gets the kernels in order. Their list ends with NULL. */
sample sample_take(contender who, const char *path, char *const *kernels);

#endif
