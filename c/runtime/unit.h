/* One unit in the driver's hands. */
#ifndef PTXJIT_RUNTIME_UNIT_H
#define PTXJIT_RUNTIME_UNIT_H

#include "compile/program.h"
#include "compile/ptxas.h"
#include "ptxjit/report.h"
#include "runtime/context.h"
#include "runtime/driver_options.h"

/* Putting code on the GPU waits for running kernels, which a prefetch must not do. */
typedef enum unit_need {
    FOR_NOW,
    FOR_LATER
} unit_need;

typedef struct loaded_unit {
    /* NULL if the compile failed, and then `failure` says why. */
    cu_library library;
    driver_options *options;
    ptxjit_error *failure;
    /* A kernel of a prefetched cubin, which the driver may yet refuse. */
    cu_kernel unconfirmed;

    /* The first of the units that it holds. */
    unit_key key;
    index_list kernels;
    index_list renumbered;
    size_t ptx_size;
    ptxjit_origin origin;
    uint32_t lowered_version;
    char compiler[PTXAS_LABEL_SIZE];
    double elapsed_ms;
    double wall_time_ms;
    uint32_t threads_per_block;
    char *notes;
    char *info_log;
    char *error_log;
} loaded_unit;

/*
 * Compiles a unit. PTX that the compiler refuses still gives one, with its `failure` set, since
 * that is final. What may go better next time, like running out of memory, fails the call instead.
 */
ptxjit_status ptxjit_unit_load(const ptxjit_context *context, const program *code, unit_keys keys,
                               unit_need need, loaded_unit **out, ptxjit_error **error);
/* Whether the driver puts an unconfirmed unit on the GPU. */
bool ptxjit_unit_confirm(const ptxjit_context *context, loaded_unit *self);
void ptxjit_unit_free(const ptxjit_context *context, loaded_unit *self);

#endif
