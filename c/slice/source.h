/* The inside of a ptxjit_source. */
#ifndef PTXJIT_SLICE_SOURCE_H
#define PTXJIT_SLICE_SOURCE_H

#include "os/thread.h"
#include "slice/unit_text.h"
#include "syntax/input.h"

struct ptxjit_source {
    ptx_input input;
    outline outline;
    /* The partition is made when it is first asked for, also behind a const source. */
    os_mutex lock;
    partition units;
};

ptxjit_status ptxjit_source_open(const input_request *request, ptxjit_source **out,
                                 ptxjit_error **error);
/* Finds a kernel's place in the outline. */
ptxjit_status ptxjit_source_find_kernel(const ptxjit_source *self, const char *name,
                                        uint32_t *kernel, ptxjit_error **error);
/* The partition that the text alone calls for. */
ptxjit_status ptxjit_source_partition(const ptxjit_source *self, const partition **out,
                                      ptxjit_error **error);
/* Fills a zeroed unit_text, which is to be freed whatever the result. */
ptxjit_status ptxjit_source_write_units(const ptxjit_source *self, const partition *units,
                                        unit_numbers numbers, unit_text *out, ptxjit_error **error);

#endif
