/*
 * A program that knows nothing of the shim, and prints what the driver answers it. The answers
 * must be the same under the shim, so the driver is the oracle, be it the real one or the tests'.
 */
#ifndef TEST_SHIM_TRANSCRIPT_DRIVER_H
#define TEST_SHIM_TRANSCRIPT_DRIVER_H

#define CUDA_ENABLE_DEPRECATED
#include "support/fatbin_builder.h"
#include "support/many_kernels.h"
#include "support/sample_ptx.h"
#include "support/scratch.h"

#include <cuda.h>

typedef void (*any_call)(void);
/** By the route that the command line names. NULL if the driver lacks it. */
any_call find_call(const char *name, const char *symbol);

#define SYMBOL_OF(function) #function
/* `name` has to be made by the outermost macro, before cuda.h adds a version to the function. */
#define FOUND(name, function) ((__typeof__(&(function)))find_call(name, SYMBOL_OF(function)))
#ifdef LINKED
#define REACHED(name, function) function
#else
#define REACHED FOUND
#endif

#define CALL(function, ...) REACHED(#function, function)(__VA_ARGS__)
/** Makes a call and prints its result. */
#define SHOW(function, ...)                                                                        \
    show(#function "(" #__VA_ARGS__ ")", REACHED(#function, function)(__VA_ARGS__))
/** Makes a call that has to succeed. */
#define MUST(function, ...) must(#function, REACHED(#function, function)(__VA_ARGS__))
/** The same for one that the test driver lacks, and that so cannot be linked. */
#define MUST_ON_GPU(function, ...) must(#function, FOUND(#function, function)(__VA_ARGS__))
#define SHOW_VALUE(value) printf("%s = %lld\n", #value, (long long)(value))

CUresult show(const char *call, CUresult result);
void must(const char *call, CUresult result);

extern CUcontext primary;
/** The test driver runs no kernel, and lacks some calls. */
extern bool on_real_gpu;

/** Runs one thread of a kernel that takes a pointer to a number, and returns that number. */
uint32_t run_kernel(CUfunction kernel, uint32_t start);
uint32_t run_named(CUmodule module, const char *name);
uint32_t read_number(CUdeviceptr address);
CUmodule module_of(const char *text);
CUlibrary library_of(const void *image);

/* The scenarios. */
void show_every_load(void);
void show_traps(void);
void show_options(void);
void show_special_variables(void);
void show_contexts(void);
void show_threads(void);
void show_fork(void);
void show_capture(void);
void show_green_context(void);
void show_reset(void);
void show_failures(void);

#endif
