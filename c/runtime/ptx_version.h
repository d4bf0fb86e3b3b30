/* How new a PTX the driver takes. Its CUDA version is only a hint, so its refusals are read. */
#ifndef PTXJIT_RUNTIME_PTX_VERSION_H
#define PTXJIT_RUNTIME_PTX_VERSION_H

#include "ptxjit/context.h"

/* The limit, or 0 while it has not been learned. */
uint32_t ptxjit_ptx_limit_known(void);
/* Learns the limit from the log of a refusal, or else goes by the driver's release. 0 if neither
 * tells. */
uint32_t ptxjit_ptx_limit_learn(const char *log);
/* Asks the driver if need be, which loads its compiler. 0 if it does not say. */
uint32_t ptxjit_ptx_limit_ask(const ptxjit_context *context);

#endif
