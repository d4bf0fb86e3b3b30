/* One run of nvJitLink. */
#ifndef PTXJIT_CUDA_JIT_LINK_H
#define PTXJIT_CUDA_JIT_LINK_H

#include "cuda/toolkit.h"

/* Link-time IR, PTX with its NUL, a cubin or a fatbin. */
typedef struct link_piece {
    const char *name;
    span bytes;
} link_piece;

typedef struct link_request {
    const ptxjit_nvrtc *toolkit;
    ptxjit_arch arch;
    const link_piece *pieces;
    size_t count;
    /* Some piece is or holds link-time IR. */
    bool has_ir;
    /* By maths_rule, or NULL for the defaults. */
    const bool *maths;
    /* NULL for none. */
    const jit_settings *jit;
    /* If it is set, the result is PTX, of only the kernels whose symbols contain it. */
    const char *kernel;
} link_request;

ptxjit_status ptxjit_jit_link(const link_request *request, artifact *out, ptxjit_error **error);

#endif
