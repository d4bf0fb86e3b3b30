/*
 * The libraries that one CUDA C++ source has been compiled to. Each has its own copy of every
 * variable, so a variable belongs to the first part that uses it, and no other part may.
 */
#ifndef PTXJIT_LIBRARY_CUDA_PARTS_H
#define PTXJIT_LIBRARY_CUDA_PARTS_H

#include "cuda/build.h"
#include "library/library.h"

typedef struct cuda_part {
    code_library *library;
    /* It holds the PTX that the library borrows. */
    ptxjit_compiled *compiled;
    cubin_maker last_resort;
    /* From nvJitLink, and so only for kernels that reach no variable. */
    bool is_linked;
    bool owns_state;
} cuda_part;

/* Where a kernel or a variable is. Both live as long as the parts do. */
typedef struct part_symbol {
    cuda_part *part;
    const char *symbol;
} part_symbol;

typedef struct cuda_parts {
    os_mutex lock;
    VECTOR(cuda_part *) parts;
    /* From each name that was asked for, and from each piece of state, into `places`. */
    name_map kernels;
    name_map variables;
    name_map owners;
    VECTOR(part_symbol) places;
    VECTOR(ptxjit_compile_report) compiles;
    arena strings;
} cuda_parts;

/* Takes NULL. */
void ptxjit_part_free(cuda_part *self, cu_context context);
void ptxjit_parts_free(cuda_parts *self, cu_context context);
/* NULL past the end. */
cuda_part *ptxjit_parts_at(cuda_parts *self, size_t index);
ptxjit_status ptxjit_parts_add(cuda_parts *self, cuda_part *part, ptxjit_error **error);
ptxjit_status ptxjit_parts_note_compile(cuda_parts *self, const ptxjit_compiled *compiled,
                                        ptxjit_error **error);

/* A kernel that has been settled under this name. */
bool ptxjit_parts_recall(cuda_parts *self, const char *name, part_symbol *out);
/*
 * Settles which part serves a kernel: an earlier one if that can, or else `*fresh`, which is then
 * taken over and set to NULL. It may be NULL from the start.
 */
ptxjit_status ptxjit_parts_settle_kernel(cuda_parts *self, const char *name, const char *symbol,
                                         cuda_part **fresh, ptxjit_error **error);
ptxjit_status ptxjit_parts_settle_variable(cuda_parts *self, const char *name, part_symbol *out,
                                           ptxjit_error **error);

static inline const ptxjit_source *part_ptx(const cuda_part *self) {
    return self->library->code.source;
}

#endif
