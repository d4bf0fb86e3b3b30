/* A module that the shim has taken over. */
#ifndef PTXJIT_SHIM_SLICED_H
#define PTXJIT_SHIM_SLICED_H

#include "base/refcount.h"
#include "shim/events.h"
#include "shim/helped_units.h"
#include "slice/module_data.h"

typedef struct unit_history {
    /* Its place in the order of first use, from 1, or 0. */
    atomic_uint first_use;
    atomic_bool has_failed;
} unit_history;

typedef struct sliced_module {
    refcount owners;
    code_library *library;
    load_log log;
    unit_history *history;
    atomic_uint uses;
    helped_units helped;
    /* The units that have to be on the GPU as soon as any part of the module is. */
    data_units with_state;
    uint64_t const_bank_size;
} sliced_module;

/* Where to look a symbol up. */
typedef struct symbol_home {
    /* NULL if the module has no such symbol. */
    cu_library library;
    const char *symbol;
    text_buffer renamed;
} symbol_home;

/*
 * Becomes the host of a library that has compiled nothing yet, and owns it unless `library` is
 * cleared. NULL if memory ran out.
 */
sliced_module *ptxjit_sliced_new(code_library *library, const load_log *log);
void ptxjit_sliced_release(sliced_module *self);

/* Compiles what that takes. `name` may be NULL. Free `out->renamed` whatever the result. */
cu_result ptxjit_sliced_find(sliced_module *self, cu_context context, const char *name,
                             symbol_home *out);
/* Compiles the units of a run of kernels on all cores. */
void ptxjit_sliced_prepare(sliced_module *self, cu_context context, size_t first, size_t count);
/* Compiles the units that hold state, and given a context puts their variables on the GPU. */
cu_result ptxjit_sliced_load_state(sliced_module *self, cu_context context);
/* Whether any module that was ever sliced has had .const variables. */
bool ptxjit_any_sliced_constants(void);
/* Whether CUDA_MODULE_DATA_LOADING wants every variable on the GPU from the load on. */
bool ptxjit_loads_data_eagerly(void);

static inline const program *sliced_code(const sliced_module *self) {
    return &self->library->code;
}

/* NULL until the unit has been asked for. */
static inline cu_library sliced_holder(const sliced_module *self, size_t number) {
    const loaded_unit *unit = self->library->slots[number].given;
    return unit ? unit->library : NULL;
}

/* The library of a module that is loaded in one piece, which answers every question. Else NULL. */
static inline cu_library sliced_only_library(const sliced_module *self) {
    return program_units(sliced_code(self))->whole_reason ? sliced_holder(self, 0) : NULL;
}

#endif
