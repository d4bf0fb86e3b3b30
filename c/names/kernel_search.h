/* Finding a kernel by its C++ name, and saying what else there is. */
#ifndef PTXJIT_NAMES_KERNEL_SEARCH_H
#define PTXJIT_NAMES_KERNEL_SEARCH_H

#include "syntax/outline.h"

typedef struct kernel_list {
    const char *file;
    ptxjit_arch target;
    const ptxjit_signature *kernels;
    size_t count;
} kernel_list;

/* For a name that is no kernel's symbol. `instead` says what else has that symbol, or is NULL. */
ptxjit_status ptxjit_search_kernels(const kernel_list *list, const char *name, const char *instead,
                                    uint32_t *kernel, ptxjit_error **error);

#endif
