/* The inputs of a link by nvJitLink. */
#ifndef PTXJIT_CUDA_LTO_LINKER_H
#define PTXJIT_CUDA_LTO_LINKER_H

#include "compile/compiler.h"
#include "ptxjit/cuda_source.h"
#include "syntax/input.h"

typedef struct lto_linker lto_linker;

ptxjit_status ptxjit_lto_linker_new(ptxjit_arch arch, const ptxjit_options *options,
                                    lto_linker **out, ptxjit_error **error);
void ptxjit_lto_linker_free(lto_linker *self);
/* A refused input leaves the linker as it was. */
ptxjit_status ptxjit_lto_linker_add(lto_linker *self, input_request input, ptxjit_error **error);
ptxjit_status ptxjit_lto_linker_add_cuda(lto_linker *self, const ptxjit_cuda_source *source,
                                         ptxjit_error **error);
/* Appends to `text` which image of each input was taken. */
ptxjit_status ptxjit_lto_linker_link(const lto_linker *self, artifact *out, text_buffer *text,
                                     ptxjit_error **error);

#endif
