/* Compiling a module for several targets, and having NVIDIA's fatbinary pack the results. */
#ifndef PTXJIT_COMPILE_PACK_H
#define PTXJIT_COMPILE_PACK_H

#include "compile/compiler.h"

typedef struct pack_request {
    const ptxjit_source *source;
    const ptxjit_arch *targets;
    size_t count;
    const ptxjit_options *options;
    /* It makes the cubins from the CUDA C++ that the PTX came from. NULL has ptxas make them. */
    compiler *from_source;
} pack_request;

ptxjit_status ptxjit_pack(const pack_request *request, ptxjit_bytes **fatbin, ptxjit_bytes **log,
                          ptxjit_error **error);

#endif
