/* The CUDA driver, called without ptxjit. Each of these ends the program on failure. */
#ifndef BENCH_RAW_DRIVER_H
#define BENCH_RAW_DRIVER_H

#include <cuda.h>

/** Opens the driver, and makes the first GPU's primary context current. */
void raw_start(void);
/** cuCtxPushCurrent. */
void raw_push_context(CUcontext context);
/** cuCtxPopCurrent. */
CUcontext raw_pop_context(void);

typedef __typeof__(cuLaunchKernel) raw_launcher;
/** cuLaunchKernel itself, so that no wrapper is timed with it. */
raw_launcher *raw_get_launcher(void);

/** cuModuleLoadDataEx, with CU_JIT_SPLIT_COMPILE unless `split_threads` is 0. */
CUmodule raw_load_module(const char *text, unsigned split_threads);
/** cuModuleGetFunction. */
CUfunction raw_get_function(CUmodule module, const char *name);
/** cuLibraryLoadData. */
CUlibrary raw_load_library(const char *text);
/** cuLibraryGetKernel and cuKernelGetFunction. */
CUfunction raw_get_library_function(CUlibrary library, const char *name);
/** Puts a function's code on the GPU, if the driver has put that off. */
void raw_finish_loading(CUfunction function);
/** The GPU's free memory in bytes. */
size_t raw_free_memory(void);

#endif
