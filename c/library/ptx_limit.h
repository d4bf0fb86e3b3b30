/* How new a PTX the driver takes. Its CUDA version is only a hint, so its refusals are read. */
#ifndef PTXJIT_LIBRARY_PTX_LIMIT_H
#define PTXJIT_LIBRARY_PTX_LIMIT_H

#include "driver/driver.h"

/* The limit, or 0 while it has not been learned. */
uint32_t ptxjit_ptx_limit_known(void);
/* Learns it from the log of a refusal, or else from the driver's release. 0 if neither tells. */
uint32_t ptxjit_ptx_limit_learn(const char *log);
/* Asks the driver if need be, which loads its compiler. A failure leaves `*limit` 0. */
ptxjit_status ptxjit_ptx_limit_ask(cu_context context, uint32_t *limit, ptxjit_error **error);

#endif
