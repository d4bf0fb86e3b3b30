/* Making and compiling CUDA C++ with the real NVRTC and nvcc. What is returned is owned. */
#ifndef TEST_SUPPORT_CUDA_SOURCES_H
#define TEST_SUPPORT_CUDA_SOURCES_H

#include "caches.h"

#define KERNELS_CU "tests/fixtures/cuda/kernels.cu"
/* The roots that `scripts/setup nvrtcs` makes. The newer has no headers but its own, and no
 * nvJitLink. */
#define OLDER_NVRTC ".tools/nvidia12"
#define NEWER_NVRTC ".tools/nvrtc-newer"
#define OLDEST_NVRTCS ".tools/nvidia12.0", ".tools/nvidia12.4", ".tools/nvidia12.8"

/** A kernel `k` that stores an expression. */
#define STORING(value) "extern \"C\" __global__ void k(unsigned *out) { *out = " value "; }\n"
/** CUDA(source, add_flag, "-G") makes a call that has to succeed. */
#define CUDA(source, call, ...)                                                                    \
    EXPECT_OK(ptxjit_cuda_source_##call(source, __VA_ARGS__, error_slot()))
#define INSTANTIATE(module, ...)                                                                   \
    ptxjit_module_instantiate(module, (const char *[]){__VA_ARGS__},                               \
                              sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *),              \
                              error_slot())

/** It is called "test.cu". */
ptxjit_cuda_source *new_cuda(const char *text);
ptxjit_cuda_source *read_cuda(const char *path);
void add_header(ptxjit_cuda_source *source, const char *name, const char *text);
ptxjit_options *with_nvrtc(const char *root);
/** The path of one of candle's sources, in $PTXJIT_CANDLE or else in build/candle. */
const char *candle_path(const char *name);
/** Whether a compile read a file whose path ends so. */
bool has_read(const ptxjit_compile_report *report, const char *end);

/* These compile for sm_90. */
ptxjit_compiled *compile_cuda(const ptxjit_cuda_source *source, ptxjit_image_kind kind,
                              const ptxjit_options *options);
ptxjit_status try_cuda(const ptxjit_cuda_source *source, const ptxjit_options *options);
const char *ptx_of(const ptxjit_cuda_source *source, const ptxjit_options *options);

ptxjit_module *load_cuda(ptxjit_context *context, const ptxjit_cuda_source *source,
                         const ptxjit_options *options);
ptxjit_status try_get(ptxjit_module *module, const char *kernel);
ptxjit_linker *new_lto_linker(const ptxjit_options *options);

/** Writes a file in the scratch folder, making its folder, and returns its path. */
const char *write_text(const char *name, const char *text);
/** The same for a file that is there, which keeps its time stamp. */
void edit_unnoticed(const char *name, const char *text);

#define CUB_CU "tests/fixtures/cuda/cub_reduce.cu"
#define CUB_SUM_OF_SQUARES                                                                         \
    "cub::detail::reduce::DeviceReduceSingleTileKernel<Chain<cub::AgentReducePolicy<256, 4, "      \
    "double, 1, cub::BLOCK_REDUCE_WARP_REDUCTIONS, cub::LOAD_DEFAULT>>, const double *, "          \
    "double *, unsigned, cuda::std::plus<>, double, double, Square>"

#endif
