/* What a cubin says of itself. */
#ifndef PTXJIT_IMAGE_CUBIN_H
#define PTXJIT_IMAGE_CUBIN_H

#include "image/elf_file.h"
#include "names/name_search.h"
#include "syntax/outline.h"

/* Its names point into the cubin's bytes. */
typedef struct cubin_outline {
    ptxjit_arch arch;
    bool relocatable;
    bool has_device_functions;
    /* The CUDA release that wrote it, as 10 * major + minor, or 0 if it does not say. */
    uint32_t toolkit;
    VECTOR(ptxjit_signature) kernels;
    name_map kernel_places;
    search_memory kernel_search;
    /* Those that the host can reach. */
    VECTOR(const char *) variables;
    search_memory variable_search;
    /* The functions and variables that a linker has yet to supply. */
    VECTOR(const char *) undefined;
    arena memory;
} cubin_outline;

/*
 * Checks every range that the driver would read, since it is given no length. Fills a zeroed
 * outline, which is to be freed whatever the result.
 */
ptxjit_status ptxjit_cubin_read(cubin_outline *self, span bytes, const char *name,
                                ptxjit_error **error);
/* The check alone. */
ptxjit_status ptxjit_cubin_check(span bytes);
/* Like ptxjit_source_find_kernel and ptxjit_source_find_variable. */
ptxjit_status ptxjit_cubin_find_kernel(const cubin_outline *self, const char *file,
                                       const char *name, uint32_t *kernel, ptxjit_error **error);
ptxjit_status ptxjit_cubin_find_variable(const cubin_outline *self, const char *file,
                                         const char **name, ptxjit_error **error);
void ptxjit_cubin_free(cubin_outline *self);

#endif
