/* Direct calls to the driver, as a program that mixes ptxjit with other CUDA code makes them. */
#ifndef TEST_GPU_RAW_DRIVER_H
#define TEST_GPU_RAW_DRIVER_H

#include "gpu_test.h"

#include <cuda.h>

typedef void (*raw_function)(void);

raw_function raw_find(const char *symbol);

/* Two steps, so that cuda.h first turns the name into its versioned symbol. */
#define RAW_SYMBOL(symbol) ((__typeof__(&(symbol)))raw_find(#symbol))
#define RAW(function) RAW_SYMBOL(function)

/** Calls a function with `gpu` current. It has to succeed. */
#define RAW_OK(function, ...)                                                                      \
    do {                                                                                           \
        __typeof__(&(function)) found = RAW(function);                                             \
        raw_enter();                                                                               \
        CUresult raw_result = found(__VA_ARGS__);                                                  \
        raw_leave();                                                                               \
        CHECK(raw_result == CUDA_SUCCESS, #function " gave %d", (int)raw_result);                  \
    } while (0)

void raw_enter(void);
void raw_leave(void);

/** An adopted stream that nothing else waits for, which makes it the hard case. */
ptxjit_stream *non_blocking_stream(void);

/** A number as the value of a JIT option. */
void *raw_scalar(uintptr_t number);
/** Gives the driver a whole file of the test images. `strategy` may be NULL. */
CUresult raw_load(const char *name, const ptxjit_fallback *strategy, CUmodule *module);
/** Runs one thread of a kernel that takes one pointer, and waits for it. */
void raw_run(CUmodule module, const char *kernel, const ptxjit_buffer *buffer);

uint32_t kernel_attribute(const ptxjit_kernel *kernel, CUfunction_attribute attribute);

#endif
