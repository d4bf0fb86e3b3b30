/* The units that a load might ask the cache for. */
#ifndef PTXJIT_CACHE_WARM_PLAN_H
#define PTXJIT_CACHE_WARM_PLAN_H

#include "compile/program.h"

typedef struct warm_job {
    uint32_t program;
    uint32_t unit;
    ptxjit_arch arch;
    size_t size;
} warm_job;

/* Kernels and variables. `module_sizes` and `found` are NULL, or have a place for each. */
typedef struct wanted_symbols {
    const char *const *symbols;
    const uint64_t *module_sizes;
    size_t count;
    bool *found;
} wanted_symbols;

typedef struct warm_request {
    ptxjit_bundle *const *bundles;
    size_t bundle_count;
    const ptxjit_arch *targets;
    size_t target_count;
    /* Only their units are warmed. NULL stands for every unit. */
    const wanted_symbols *wanted;
    const ptxjit_options *options;
} warm_request;

/* A zeroed plan is empty. */
typedef struct warm_plan {
    VECTOR(program) programs;
    VECTOR(warm_job) jobs;
} warm_plan;

/* Adds the PTX that each target would load from each bundle. */
ptxjit_status ptxjit_warm_plan_make(warm_plan *self, const warm_request *request,
                                    ptxjit_error **error);
/* Puts the largest jobs first, so that no core is left with one at the end. */
void ptxjit_warm_plan_order(warm_plan *self);
void ptxjit_warm_plan_free(warm_plan *self);

#endif
