/* One unit in the driver's hands. */
#ifndef PTXJIT_RUNTIME_UNIT_H
#define PTXJIT_RUNTIME_UNIT_H

#include "compile/options.h"
#include "ptx/source.h"
#include "runtime/context.h"

typedef struct loaded_unit {
    /* NULL if the compile failed, and then `failure` says why. */
    cu_library library;
    ptxjit_error *failure;

    index_list kernels;
    size_t ptx_size;
    double elapsed_ms;
    double wall_time_ms;
    uint32_t threads_per_block;
    char *info_log;
    char *error_log;

    /* The driver may use these until the library is unloaded. */
    unsigned option_names[JIT_OPTION_COUNT];
    void *option_values[JIT_OPTION_COUNT];
    char raw_logs[];
} loaded_unit;

/*
 * Compiles a unit. PTX that the compiler refuses still gives one, with its `failure` set, since
 * that is final. What may go better next time, like running out of memory, fails the call instead.
 */
ptxjit_status ptxjit_unit_load(const ptxjit_context *context, const ptxjit_source *source,
                               const jit_settings *jit, unit_key key, loaded_unit **out,
                               ptxjit_error **error);
void ptxjit_unit_free(const ptxjit_context *context, loaded_unit *self);

#endif
