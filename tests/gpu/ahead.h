/* Code that the Makefile compiled ahead of time: a warmed disk cache, and packed fatbins. */
#ifndef TEST_GPU_AHEAD_H
#define TEST_GPU_AHEAD_H

#include "image_kernels.h"

#include "support/images.h"

/** Like gpu_begin, but neither the driver nor ptxas can compile, and the warmed cache is in use. */
void gpu_begin_without_compilers(void);
/** Fails the case unless the module has units, and all came from the disk cache. */
void expect_all_from_cache(const ptxjit_module *module);

/** A file in $PTXJIT_PACKED, or else in build/packed. */
file_bytes read_packed(const char *name);

#endif
