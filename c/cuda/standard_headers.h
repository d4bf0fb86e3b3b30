/* The headers that a file written for nvcc expects, and that NVRTC lacks. */
#ifndef PTXJIT_CUDA_STANDARD_HEADERS_H
#define PTXJIT_CUDA_STANDARD_HEADERS_H

/* What nvcc includes unasked, and what host code needs besides. */
#define PRELUDE "ptxjit/prelude.h"
#define HOST_PRELUDE "ptxjit/host_prelude.h"
/* A function that the second declares and nothing defines. */
#define HOST_CODE_MARK "__a_kernel_calls_a_function_that_lacks___device__"

/* Which file of the same name a header gives way to. */
typedef enum header_rank {
    YIELDS_TO_USERS,
    YIELDS_TO_ANY,
    /* A library's own cannot be compiled by NVRTC. */
    YIELDS_TO_NONE
} header_rank;

typedef struct standard_header {
    const char *name;
    const char *text;
    header_rank rank;
} standard_header;

/* It ends in one without a name. */
extern const standard_header ptxjit_standard_headers[];
/* NULL if there is none. */
const standard_header *ptxjit_standard_header(const char *name);

#endif
