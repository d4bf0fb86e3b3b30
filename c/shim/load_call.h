/* One of the six calls that load, with its arguments, and what those mean. */
#ifndef PTXJIT_SHIM_LOAD_CALL_H
#define PTXJIT_SHIM_LOAD_CALL_H

#include "compile/options.h"
#include "shim/calls.h"

/* Leaves a load to the driver, for a reason. */
#define LEAVE(error, ...) FAIL(error, PTXJIT_STATUS_INVALID_INPUT, __VA_ARGS__)

typedef struct option_list {
    unsigned *names;
    void **values;
    unsigned count;
} option_list;

typedef struct load_call {
    const char *name;
    /* Makes the call that the program made. */
    cu_result (*forward)(const struct load_call *self);
    /* One of each pair is set, unless the program passed NULL. */
    cu_module *module;
    cu_library *library;
    const void *image;
    const char *path;
    option_list jit;
    option_list for_library;
} load_call;

enum {
    PLAIN_WRAPPER = 1,
    LINKED_WRAPPER = 2
};

/* __fatBinC_Wrapper_t, in which the CUDA runtime loads a fatbin of a host file's. */
typedef struct runtime_wrapper {
    uint32_t magic;
    uint32_t version;
    const char *fatbin;
    /* For device-linked code, the fatbins that went into it, and then NULL. */
    const char *const *pieces;
} runtime_wrapper;

typedef struct given_image {
    span bytes;
    bool is_mapped;
    /* Zeroed if it came in none. */
    runtime_wrapper wrapper;
} given_image;

/* These two refuse what is for the driver alone, and say why. Close an image whatever the result.
 */
ptxjit_status ptxjit_call_open_image(const load_call *self, given_image *out, ptxjit_error **error);
ptxjit_status ptxjit_call_read_options(const load_call *self, jit_settings *out,
                                       ptxjit_error **error);
void ptxjit_given_image_close(given_image *self);

/* The size that a cubin in memory declares. */
size_t ptxjit_cubin_size(const void *cubin);
bool ptxjit_call_preserves_image(const load_call *self);
bool ptxjit_call_wants_logs(const load_call *self);

/*
 * Loads an empty module with the call's options, which the driver thereby checks and answers.
 * `info_log` is NULL unless everything is compiled, which took `elapsed_ms`.
 */
cu_result ptxjit_call_load_stand_in(const load_call *self, const char *info_log, double elapsed_ms);

static inline void *call_handle(const load_call *self) {
    return self->module ? (void *)*self->module : (void *)*self->library;
}

#endif
