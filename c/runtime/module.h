/* The inside of a module and of its kernels. */
#ifndef PTXJIT_RUNTIME_MODULE_H
#define PTXJIT_RUNTIME_MODULE_H

#include "ptxjit/kernel.h"
#include "runtime/unit.h"
#include "runtime/workers.h"

typedef struct unit_slot {
    /* Never changes once it is set and confirmed. */
    loaded_unit *unit;
    bool compiling;
} unit_slot;

struct ptxjit_module {
    refcount owners;
    ptxjit_context *context;
    program code;
    /* The images that the code was chosen from, a line each. */
    char *selection;
    ptxjit_load_mode asked_mode;
    /* Why the module was loaded whole from the start, or NULL. */
    const char *whole_reason;
    text_buffer own_reason;
    double outline_ms;
    workers prefetchers;

    os_mutex lock;
    os_condition compiled;
    /* One for each unit_key. */
    unit_slot *slots;
    name_map kernel_places;
    VECTOR(ptxjit_kernel *) kernels;
    /* Holds the signatures that only the driver could tell. */
    arena told_signatures;
};

/* Compiles what the mode asks for. Takes over `code` and `selection`, unless it fails first. */
ptxjit_status ptxjit_module_new(ptxjit_context *context, program *code, text_buffer *selection,
                                const ptxjit_options *options, double outline_ms,
                                ptxjit_module **out, ptxjit_error **error);
/* Drops a child's count. Takes NULL. */
void ptxjit_module_release(ptxjit_module *self);
/* A unit that compiled, compiling it here unless another thread already is. */
ptxjit_status ptxjit_module_unit(ptxjit_module *self, unit_key key, const loaded_unit **out,
                                 ptxjit_error **error);
/* The unit of a kernel, by its place in the program. */
ptxjit_status ptxjit_module_kernel_unit(ptxjit_module *self, uint32_t kernel, unit_need need,
                                        const loaded_unit **out, ptxjit_error **error);
/* Like ptxjit_module_get_kernel, but takes no count. */
ptxjit_status ptxjit_module_find_kernel(ptxjit_module *self, const char *name, ptxjit_kernel **out,
                                        ptxjit_error **error);
/* Compiles every unit and puts every kernel on the GPU. No other thread has the module yet. */
ptxjit_status ptxjit_module_load_eagerly(ptxjit_module *self, uint32_t threads,
                                         ptxjit_error **error);
/* Refuses a call in a forked child, before it takes a lock that no thread there will release. */
ptxjit_status ptxjit_refuse_forked(ptxjit_error **error);

static inline size_t slot_count(const ptxjit_module *self) {
    return (size_t)program_whole_key(&self->code) + 1;
}

/* Units that were compiled as one share a loaded_unit. This gives each of those once. */
static inline loaded_unit *unit_owned_at(const ptxjit_module *self, size_t key) {
    loaded_unit *unit = self->slots[key].unit;
    return unit && unit->key == key ? unit : NULL;
}

#endif
