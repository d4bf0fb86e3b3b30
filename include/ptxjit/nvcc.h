/* Finding nvcc, which compiles the CUDA C++ that NVRTC cannot. Nothing here needs a GPU. */
#ifndef PTXJIT_NVCC_H
#define PTXJIT_NVCC_H

#include "options.h"

PTXJIT_BEGIN_DECLS

/** An nvcc on this machine, and the host compiler that it preprocesses with. Immutable. */
typedef struct ptxjit_nvcc ptxjit_nvcc;

/**
 * Finds nvcc by the nvcc_path option, then PTXJIT_NVCC, then in NVRTC's root, beside the chosen
 * ptxas, and wherever ptxas or NVRTC is looked for. It checks that it runs, and that there is a
 * host compiler. It fails with NO_NVCC on any system but Linux.
 */
PTXJIT_API ptxjit_status ptxjit_nvcc_find(const ptxjit_options *options, ptxjit_nvcc **out,
                                          ptxjit_error **error);
/** Where the program is. */
PTXJIT_API const char *ptxjit_nvcc_path(const ptxjit_nvcc *nvcc);
/** Its release, such as "13.0.88". */
PTXJIT_API const char *ptxjit_nvcc_version(const ptxjit_nvcc *nvcc);
/** NVCC_CCBIN, or else where gcc is on PATH. */
PTXJIT_API const char *ptxjit_nvcc_host_compiler(const ptxjit_nvcc *nvcc);
/** Frees the handle. */
PTXJIT_API void ptxjit_nvcc_free(ptxjit_nvcc *nvcc);

PTXJIT_END_DECLS

#endif
