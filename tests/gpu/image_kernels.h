/* Runs the kernels of the files that `make images` builds. */
#ifndef TEST_GPU_IMAGE_KERNELS_H
#define TEST_GPU_IMAGE_KERNELS_H

#include "gpu_test.h"

/** Fails the case with the module's report unless the condition holds. */
#define CHECK_MODULE(module, condition)                                                            \
    CHECK(condition, "%s does not hold for:\n%s", #condition,                                      \
          ptxjit_report_text(get_report(module)))

/** Loads a file lazily, or skips the case on any GPU but sm_90. */
ptxjit_module *load_for_sm_90(const char *name);
void expect_buffer_holds(const ptxjit_buffer *buffer, const void *expected, const char *what);

/** Runs a kernel on a zeroed word, and returns what it leaves there. */
uint32_t word_from(ptxjit_module *module, const char *kernel);
/** Checks both kernels and the variable of saxpy.cu. */
void expect_saxpy_works(ptxjit_module *module);

/** Operands for mul_add whose result is 0 unless it is fused. */
ptxjit_buffer *mul_add_operands(void);
/** The bits of mul_add's result. */
uint32_t mul_add_result(ptxjit_module *module);

#endif
