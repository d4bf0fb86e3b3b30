/* The inside of a ptxjit_source. */
#ifndef PTXJIT_SLICE_SOURCE_H
#define PTXJIT_SLICE_SOURCE_H

#include "names/name_search.h"
#include "os/thread.h"
#include "slice/unit_text.h"
#include "syntax/input.h"

struct ptxjit_source {
    ptx_input input;
    outline outline;
    /* The partition is made when it is first asked for, also behind a const source. */
    os_mutex lock;
    partition units;
    search_memory kernel_search;
    search_memory variable_search;
};

ptxjit_status ptxjit_source_open(const input_request *request, ptxjit_source **out,
                                 ptxjit_error **error);
/* Finds a kernel's place in the outline. */
ptxjit_status ptxjit_source_find_kernel(const ptxjit_source *self, const char *name,
                                        uint32_t *kernel, ptxjit_error **error);
/* Replaces a variable's name in the source code with its symbol. It leaves a symbol as it is. */
ptxjit_status ptxjit_source_find_variable(const ptxjit_source *self, const char **name,
                                          ptxjit_error **error);
/* The partition that the text alone calls for. */
ptxjit_status ptxjit_source_partition(const ptxjit_source *self, const partition **out,
                                      ptxjit_error **error);
/* Fills a zeroed unit_text, which is to be freed whatever the result. */
ptxjit_status ptxjit_source_write_units(const ptxjit_source *self, const partition *units,
                                        unit_numbers numbers, unit_text *out, ptxjit_error **error);

#endif
