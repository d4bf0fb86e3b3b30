/* Reading architectures, and which runs on which. */
#ifndef PTXJIT_BASE_ARCH_H
#define PTXJIT_BASE_ARCH_H

#include "base/span.h"
#include "ptxjit/arch.h"

bool ptxjit_arch_read(span text, ptxjit_arch *out);
/* Whether machine code built for `code` runs on `device`. */
bool ptxjit_arch_cubin_runs_on(ptxjit_arch code, ptxjit_arch device);

/* The name, valid to the end of the enclosing block. */
#define ARCH_NAME(arch) ptxjit_arch_name(arch, (char[PTXJIT_ARCH_NAME_SIZE]){0})

#endif
