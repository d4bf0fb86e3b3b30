/* NVRTC refuses the host functions that files written for nvcc have beside their kernels. */
#ifndef PTXJIT_CUDA_HOST_CODE_H
#define PTXJIT_CUDA_HOST_CODE_H

#include "base/text.h"

bool ptxjit_log_blames_host_code(const char *log);
/*
 * Writes `text` with the body of each host function that the log names replaced, on the same
 * lines, by a call that cannot be linked. So a mistake here fails a load, and never gives a wrong
 * result. Returns whether it changed anything.
 */
bool ptxjit_empty_host_functions(text_buffer *out, const char *text, const char *name,
                                 const char *log);

#endif
