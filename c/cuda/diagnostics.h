/* Reading NVRTC's log. */
#ifndef PTXJIT_CUDA_DIAGNOSTICS_H
#define PTXJIT_CUDA_DIAGNOSTICS_H

#include "cuda/source.h"

typedef struct diagnostic {
    /* Empty if the error has no place. */
    span file;
    uint32_t line;
    span message;
} diagnostic;

/* Takes the next error off the front of a log. */
bool ptxjit_next_error(const char **log, diagnostic *out);
/* Fails with the first error, its place in the user's files, and the log. */
ptxjit_status ptxjit_fail_nvrtc(ptxjit_error **error, const ptxjit_cuda_source *source,
                                const string_list *toolkit_folders, ptxjit_status status,
                                const char *log, const char *cause);

#endif
