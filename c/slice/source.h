/* The inside of a ptxjit_source. */
#ifndef PTXJIT_SLICE_SOURCE_H
#define PTXJIT_SLICE_SOURCE_H

#include "slice/unit_text.h"
#include "syntax/input.h"

struct ptxjit_source {
    ptx_input input;
    outline outline;
    /* It fills in on demand, also behind a const source. */
    slicer *slicer;
};

ptxjit_status ptxjit_source_open(const input_request *request, ptxjit_source **out,
                                 ptxjit_error **error);
/* Finds a kernel's place in the outline. */
ptxjit_status ptxjit_source_find_kernel(const ptxjit_source *self, const char *name,
                                        uint32_t *kernel, ptxjit_error **error);
/* Fills a zeroed unit_text, which is to be freed whatever the result. */
ptxjit_status ptxjit_source_write_unit(const ptxjit_source *self, unit_keys keys, unit_text *out,
                                       ptxjit_error **error);
/* The key of the planned unit that holds a kernel. */
ptxjit_status ptxjit_source_key_of(const ptxjit_source *self, const char *kernel, unit_key *key,
                                   ptxjit_error **error);

#endif
