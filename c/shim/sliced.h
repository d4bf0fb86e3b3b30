/*
 * A module that the shim has taken over. Each unit is tied, when it is first asked for, to the one
 * driver library that will ever serve it: its own, or after trouble the whole module's. No kernel
 * reaches another unit's variables, so the program sees each variable once.
 */
#ifndef PTXJIT_SHIM_SLICED_H
#define PTXJIT_SHIM_SLICED_H

#include "base/refcount.h"
#include "shim/events.h"

typedef struct sliced_module {
    refcount owners;
    code_library *library;
    load_log log;
    /* For each unit, NULL until it is tied. */
    _Atomic cu_library *holders;

    os_mutex whole_lock;
    _Atomic cu_library whole;
    driver_options *whole_options;
    /* Why the whole module will never compile, or CU_OK. */
    cu_result whole_refusal;
    /* For each unit, whether its failure has been told. */
    atomic_bool *told;
} sliced_module;

/* Where to look a symbol up. */
typedef struct symbol_home {
    /* NULL if the module has no such symbol. */
    cu_library library;
    const char *symbol;
    text_buffer renamed;
} symbol_home;

/* Takes over the library, whatever the result. NULL if memory ran out. */
sliced_module *ptxjit_sliced_new(code_library *library, const load_log *log);
void ptxjit_sliced_release(sliced_module *self);

/* Compiles what that takes. `name` may be NULL. Free `out->renamed` whatever the result. */
cu_result ptxjit_sliced_find(sliced_module *self, cu_context context, const char *name,
                             symbol_home *out);
/* Compiles the units of a run of kernels on all cores. */
void ptxjit_sliced_prepare(sliced_module *self, cu_context context, size_t first, size_t count);

static inline const program *sliced_code(const sliced_module *self) {
    return &self->library->code;
}

/* The library of a module that is loaded in one piece, which answers every question. Else NULL. */
static inline cu_library sliced_only_library(const sliced_module *self) {
    return program_units(sliced_code(self))->whole_reason ? self->library->slots[0].unit->library
                                                          : NULL;
}

#endif
