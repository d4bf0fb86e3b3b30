/*
 * A program that does what the shim must not get in the way of. It knows nothing of the shim, and
 * what it prints has to be the same without it, on the test driver and on a GPU.
 */
#ifndef TEST_SHIM_GUEST_H
#define TEST_SHIM_GUEST_H

#define CUDA_ENABLE_DEPRECATED
#include "support/many_kernels.h"
#include "support/sample_ptx.h"
#include "support/scratch.h"

#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MUST(call) must(#call, call)
#define SHOW_VALUE(value) printf("%s = %lld\n", #value, (long long)(value))

void must(const char *call, CUresult result);

extern CUcontext primary;
/** The test driver runs no kernel, and has no end of memory. */
extern bool on_real_gpu;

CUmodule module_of(const char *text);
CUresult look_up(CUmodule module, unsigned kernel);
/** Looks a plain kernel up, and on a GPU checks what it computes. */
void use_kernel(CUmodule module, plain_kernels shape, unsigned kernel);
/** Loads a module, and asks for enough of it that the rest is being compiled ahead. */
CUmodule set_compiling_ahead(plain_kernels shape);

/* process.c */
void show_fork_and_exit(void);
void show_exit_from_a_signal(void);
void show_children(void);
void show_pipes(void);
void show_closing_all_files(void);
void show_call_found_early(void);
void show_cancelled_thread(void);
/* limits.c */
void show_small_stack(void);
void show_fiber(void);
void show_file_size_limit(void);
void show_no_more_files(void);
void show_address_space_limit(void);
/* data.c */
void show_detach(void);
void show_private_constant(void);
void show_constant_bytes(void);
void show_variable_in_full_memory(void);
void show_variable_beside_a_kernel(void);
/* stress.c */
void stress(unsigned seed);

#endif
