/* Finding NVIDIA's compiler of CUDA C++. Nothing here needs a GPU or a driver. */
#ifndef PTXJIT_NVRTC_H
#define PTXJIT_NVRTC_H

#include "options.h"

PTXJIT_BEGIN_DECLS

/** An NVRTC library on this machine, with the headers and the nvJitLink of its root. Immutable. */
typedef struct ptxjit_nvrtc ptxjit_nvrtc;

/**
 * Finds NVRTC 12 or 13 by the nvrtc_path option, then PTXJIT_NVRTC, then under CUDA_HOME and
 * CUDA_PATH, then in NVIDIA's wheels, conda and the system, and checks that it can be opened.
 */
PTXJIT_API ptxjit_status ptxjit_nvrtc_find(const ptxjit_options *options, ptxjit_nvrtc **out,
                                           ptxjit_error **error);
/** Where the library is. */
PTXJIT_API const char *ptxjit_nvrtc_path(const ptxjit_nvrtc *nvrtc);
/** Its release, such as "13.0". */
PTXJIT_API const char *ptxjit_nvrtc_version(const ptxjit_nvrtc *nvrtc);
/** A folder of the toolkit's headers, or NULL past the end. */
PTXJIT_API const char *ptxjit_nvrtc_include_dir(const ptxjit_nvrtc *nvrtc, size_t index);
/** Where nvJitLink is, or "" if the root has none. */
PTXJIT_API const char *ptxjit_nvrtc_linker_path(const ptxjit_nvrtc *nvrtc);
/** Frees the handle. The library stays open. */
PTXJIT_API void ptxjit_nvrtc_free(ptxjit_nvrtc *nvrtc);

PTXJIT_END_DECLS

#endif
