/* Launching, and the wrong launches that both the test driver and a GPU are shown. */
#ifndef TEST_SUPPORT_LAUNCHES_H
#define TEST_SUPPORT_LAUNCHES_H

#include "images.h"

/** Launches with one or more ptxjit_arg, and gives the status. */
#define LAUNCH(kernel, config, ...)                                                                \
    ptxjit_kernel_launch(kernel, config, (ptxjit_arg[]){__VA_ARGS__},                              \
                         sizeof((ptxjit_arg[]){__VA_ARGS__}) / sizeof(ptxjit_arg), error_slot())

typedef struct launch_shape {
    uint32_t grid[3];
    uint32_t block[3];
    uint32_t cluster[3];
    size_t shared_bytes;
    bool cooperative;
} launch_shape;

ptxjit_launch_config config_of(launch_shape shape);
/** Launches a kernel that takes one pointer. */
ptxjit_status try_shape(const ptxjit_kernel *kernel, launch_shape shape, const ptxjit_buffer *out);
int32_t get_attribute(const ptxjit_kernel *kernel, ptxjit_kernel_attribute attribute);
void set_attribute(ptxjit_kernel *kernel, ptxjit_kernel_attribute attribute, int32_t value);

/** A shape that a kernel of kernels/launch.ptx is refused on sm_90, and one near it that is not. */
typedef struct wrong_shape {
    const char *kernel;
    const char *words;
    launch_shape wrong;
    launch_shape right;
} wrong_shape;

extern const wrong_shape wrong_shapes[];
extern const size_t wrong_shape_count;

#endif
