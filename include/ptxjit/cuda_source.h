/* Compiling CUDA C++ at run time, with NVRTC or nvcc. Only loading needs a GPU. */
#ifndef PTXJIT_CUDA_SOURCE_H
#define PTXJIT_CUDA_SOURCE_H

#include "disk_cache.h"
#include "report.h"

PTXJIT_BEGIN_DECLS

/** Which compiler a source goes to. */
typedef uint32_t ptxjit_cuda_compiler;
enum {
    /** NVRTC, and nvcc for what NVRTC cannot compile, such as host code. The default. */
    PTXJIT_CUDA_COMPILER_AUTO = 0,
    /** NVRTC alone. */
    PTXJIT_CUDA_COMPILER_NVRTC = 1,
    /** nvcc alone. */
    PTXJIT_CUDA_COMPILER_NVCC = 2,
};

/** Checks that `number` is a ptxjit_cuda_compiler. */
PTXJIT_API ptxjit_status ptxjit_cuda_compiler_try_from(uint32_t number, ptxjit_cuda_compiler *out,
                                                       ptxjit_error **error);
/** The value's name, such as "Nvcc", or NULL for an unknown value. */
PTXJIT_API const char *ptxjit_cuda_compiler_name(ptxjit_cuda_compiler value);
/** Finds a value by its exact name. */
PTXJIT_API ptxjit_status ptxjit_cuda_compiler_from_name(const char *name, ptxjit_cuda_compiler *out,
                                                        ptxjit_error **error);
/** Every value, in a static array of `*count` elements. */
PTXJIT_API const ptxjit_cuda_compiler *ptxjit_cuda_compiler_values(size_t *count);

/**
 * CUDA C++ and how to compile it. Whatever takes one copies it. A setter that fails changes
 * nothing. Do not call a setter while another thread uses the source.
 */
typedef struct ptxjit_cuda_source ptxjit_cuda_source;

/**
 * Copies text of up to 256 MiB, with or without a final NUL. Errors call it `name`, which may be
 * NULL. `#include "..."` looks in the folder of that name first.
 */
PTXJIT_API ptxjit_status ptxjit_cuda_source_new(const void *text, size_t size, const char *name,
                                                ptxjit_cuda_source **out, ptxjit_error **error);
/** Like ptxjit_cuda_source_new, for the contents of a file. */
PTXJIT_API ptxjit_status ptxjit_cuda_source_read_file(const char *path, ptxjit_cuda_source **out,
                                                      ptxjit_error **error);
/** Frees a source. */
PTXJIT_API void ptxjit_cuda_source_free(ptxjit_cuda_source *source);

/** Copies a header, which an #include of exactly this name finds before any file. */
PTXJIT_API ptxjit_status ptxjit_cuda_source_add_header(ptxjit_cuda_source *source, const char *name,
                                                       const void *text, size_t size,
                                                       ptxjit_error **error);
/** -I: adds a folder to look for headers in, before the toolkit's. */
PTXJIT_API ptxjit_status ptxjit_cuda_source_add_include_dir(ptxjit_cuda_source *source,
                                                            const char *path, ptxjit_error **error);
/** -D: defines a macro. A NULL value is 1. */
PTXJIT_API ptxjit_status ptxjit_cuda_source_define(ptxjit_cuda_source *source, const char *name,
                                                   const char *value, ptxjit_error **error);
/** --std: the year of the C++ standard, which is 11, 14, 17, 20 or 23. The default is 17. */
PTXJIT_API ptxjit_status ptxjit_cuda_source_set_standard(ptxjit_cuda_source *source, uint32_t year,
                                                         ptxjit_error **error);
/** --use_fast_math: approximate functions, and the defaults of the next three calls reversed. */
PTXJIT_API ptxjit_status ptxjit_cuda_source_set_fast_math(ptxjit_cuda_source *source, bool enable,
                                                          ptxjit_error **error);
/** --ftz: flushes denormal floats to zero. Off by default. */
PTXJIT_API ptxjit_status ptxjit_cuda_source_set_flush_to_zero(ptxjit_cuda_source *source,
                                                              bool enable, ptxjit_error **error);
/** --prec-div: rounds the division of floats correctly. On by default. */
PTXJIT_API ptxjit_status ptxjit_cuda_source_set_precise_division(ptxjit_cuda_source *source,
                                                                 bool enable, ptxjit_error **error);
/** --prec-sqrt: rounds the square root of floats correctly. On by default. */
PTXJIT_API ptxjit_status ptxjit_cuda_source_set_precise_sqrt(ptxjit_cuda_source *source,
                                                             bool enable, ptxjit_error **error);
/** --fmad: fuses a multiplication with an addition. On by default. */
PTXJIT_API ptxjit_status ptxjit_cuda_source_set_fused_multiply_add(ptxjit_cuda_source *source,
                                                                   bool enable,
                                                                   ptxjit_error **error);
/**
 * Adds one argument as nvcc or NVRTC takes it. Those that choose the target or the kind of output
 * are refused.
 */
PTXJIT_API ptxjit_status ptxjit_cuda_source_add_flag(ptxjit_cuda_source *source, const char *flag,
                                                     ptxjit_error **error);
/**
 * Has a template's instance, such as "scale<float, 128>", compiled with the rest of the source. So
 * it shares every variable with the source's other kernels.
 */
PTXJIT_API ptxjit_status ptxjit_cuda_source_add_instance(ptxjit_cuda_source *source,
                                                         const char *name, ptxjit_error **error);
/** Pins the compiler, or leaves the choice to ptxjit. */
PTXJIT_API ptxjit_status ptxjit_cuda_source_set_compiler(ptxjit_cuda_source *source,
                                                         ptxjit_cuda_compiler compiler,
                                                         ptxjit_error **error);
/**
 * Whether the source is to mean what it does to nvcc. On by default. Off, it goes to NVRTC as it
 * is, with no standard headers or macros such as INFINITY, and never to nvcc.
 */
PTXJIT_API ptxjit_status ptxjit_cuda_source_set_nvcc_compatible(ptxjit_cuda_source *source,
                                                                bool enable, ptxjit_error **error);
/**
 * Has a module optimise only the kernels that are asked for, through link-time IR and nvJitLink.
 * THE MACHINE CODE CAN DIFFER FROM THE COMPILER'S OWN. A kernel that reaches a variable is compiled
 * as by default. The module lists no signatures and has no PTX. It is only for loading in lazy
 * mode.
 */
PTXJIT_API ptxjit_status ptxjit_cuda_source_set_one_kernel(ptxjit_cuda_source *source, bool enable,
                                                           ptxjit_error **error);

/**
 * Compiles a source for the context's GPU, or takes it from the disk cache, and loads the PTX.
 * Asking the module for a kernel such as "scale<float, 128>" instantiates it.
 */
PTXJIT_API ptxjit_status ptxjit_module_load_cuda(ptxjit_context *context,
                                                 const ptxjit_cuda_source *source,
                                                 const ptxjit_options *options, ptxjit_module **out,
                                                 ptxjit_error **error);
/**
 * Instantiates several kernels in parallel, and waits for them. Those that reach one variable are
 * compiled together, and share it. If a name is wrong, the others are still kept. A module that is
 * not from CUDA C++ only checks the names.
 */
PTXJIT_API ptxjit_status ptxjit_module_instantiate(ptxjit_module *module,
                                                   const char *const *kernels, size_t count,
                                                   ptxjit_error **error);

/** What a source was compiled to. Immutable. */
typedef struct ptxjit_compiled ptxjit_compiled;

/** Compiles to PTX, a cubin or link-time IR (PTXJIT_IMAGE_KIND_NVVM), through the disk cache. */
PTXJIT_API ptxjit_status ptxjit_cuda_source_compile(const ptxjit_cuda_source *source,
                                                    ptxjit_image_kind kind, ptxjit_arch arch,
                                                    const ptxjit_options *options,
                                                    ptxjit_compiled **out, ptxjit_error **error);
/** The code. A NUL follows it. */
PTXJIT_API const char *ptxjit_compiled_data(const ptxjit_compiled *compiled);
/** How many bytes there are, without the NUL. */
PTXJIT_API size_t ptxjit_compiled_size(const ptxjit_compiled *compiled);
/** The symbol of an instance, by the name that it was added under, or NULL. */
PTXJIT_API const char *ptxjit_compiled_symbol(const ptxjit_compiled *compiled,
                                              const char *instance);
/** How it was made, with the compiler's warnings. */
PTXJIT_API const ptxjit_compile_report *ptxjit_compiled_report(const ptxjit_compiled *compiled);
/** Frees the result. */
PTXJIT_API void ptxjit_compiled_free(ptxjit_compiled *compiled);

/**
 * Like ptxjit_source_pack. The source is compiled for each target, and to PTX for the lowest. A
 * target with a suffix is taken for that only if all have one.
 */
PTXJIT_API ptxjit_status ptxjit_cuda_source_pack(const ptxjit_cuda_source *source,
                                                 const ptxjit_arch *targets, size_t count,
                                                 const ptxjit_options *options,
                                                 ptxjit_bytes **fatbin, ptxjit_bytes **log,
                                                 ptxjit_error **error);
/**
 * Like ptxjit_disk_cache_warm: caches the source's PTX for one target, and then its units. The
 * counts are those of the units.
 */
PTXJIT_API ptxjit_status ptxjit_disk_cache_warm_cuda(const ptxjit_disk_cache *cache,
                                                     const ptxjit_cuda_source *source,
                                                     ptxjit_arch target, ptxjit_progress progress,
                                                     void *progress_data,
                                                     ptxjit_warm_counts *counts,
                                                     ptxjit_error **error);

PTXJIT_END_DECLS

#endif
