/* Getting kernels and launching them. */
#ifndef PTXJIT_KERNEL_H
#define PTXJIT_KERNEL_H

#include "module.h"
#include "stream.h"

PTXJIT_BEGIN_DECLS

/** A compiled kernel, ready to launch. */
typedef struct ptxjit_kernel ptxjit_kernel;

/**
 * Gets a kernel, compiling its unit if no one has yet. Putting new code on the GPU waits for
 * running kernels, so load eagerly beside one that never ends.
 */
PTXJIT_API ptxjit_status ptxjit_module_get_kernel(ptxjit_module *module, const char *name,
                                                  ptxjit_kernel **out, ptxjit_error **error);
/** Frees a kernel. Launches already made still run; a CUDA graph that holds it does not. */
PTXJIT_API void ptxjit_kernel_free(ptxjit_kernel *kernel);

/** The kernel's name. */
PTXJIT_API const char *ptxjit_kernel_name(const ptxjit_kernel *kernel);
/** The CUfunction. */
PTXJIT_API void *ptxjit_kernel_raw(const ptxjit_kernel *kernel);
/** The kernel's parameters, or NULL if its module has no outline. */
PTXJIT_API const ptxjit_signature *ptxjit_kernel_signature(const ptxjit_kernel *kernel);

/** The shape of a launch. Start from PTXJIT_LAUNCH_CONFIG. */
typedef struct ptxjit_launch_config {
    /** sizeof(ptxjit_launch_config), which lets the struct grow. */
    size_t struct_size;
    /** Blocks in the grid, in x, y and z. */
    uint32_t grid[3];
    /** Threads in a block, in x, y and z. */
    uint32_t block[3];
    /** Bytes of dynamic shared memory for each block. */
    size_t shared_bytes;
    /** A stream of the kernel's context, or NULL for the default stream. */
    const ptxjit_stream *stream;
} ptxjit_launch_config;

/** Initializes a one-dimensional launch on the default stream. */
#define PTXJIT_LAUNCH_CONFIG(blocks, threads)                                                      \
    { sizeof(ptxjit_launch_config), {(blocks), 1, 1}, {(threads), 1, 1}, 0, NULL }

/** One argument of a launch. A plain value, whose layout never changes. */
typedef struct ptxjit_arg {
    /** The argument's bytes. For a buffer, those of its uint64_t address. */
    const void *value;
    /** How many bytes there are. */
    size_t size;
} ptxjit_arg;

/** Initializes an argument from a variable. */
#define PTXJIT_ARG(variable)                                                                       \
    { &(variable), sizeof(variable) }

/** Sets the grid and block so that there is a thread for each of `count` elements, and at least one
 * block. */
PTXJIT_API void ptxjit_launch_config_for_elements(ptxjit_launch_config *config, uint32_t count);

/**
 * Queues a launch, after checking the number and sizes of the arguments against the kernel's
 * parameters. The arguments are copied before the call returns.
 */
PTXJIT_API ptxjit_status ptxjit_kernel_launch(const ptxjit_kernel *kernel,
                                              const ptxjit_launch_config *config,
                                              const ptxjit_arg *args, size_t count,
                                              ptxjit_error **error);

PTXJIT_END_DECLS

#endif
