/*
 * The driver's own PTX compiler, called without the driver. It needs no GPU, and makes the code
 * that the driver would. NVIDIA documents these calls, but not that this library exports them.
 */
#ifndef PTXJIT_SHIM_DRIVER_COMPILER_H
#define PTXJIT_SHIM_DRIVER_COMPILER_H

#include "cache/entry.h"

enum {
    LONGEST_COMPILER_PATH = 1024
};

typedef struct driver_compiler driver_compiler;

/* The one that this process has loaded. NULL if there is none yet, or it lacks the calls. */
const driver_compiler *ptxjit_driver_compiler_loaded(void);
const char *ptxjit_driver_compiler_path(const driver_compiler *self);
/* It changes with the compiler's file. */
const char *ptxjit_driver_compiler_identity(const driver_compiler *self);
/*
 * Compiles a key's text with its flags into an empty `cubin`. PTX newer than `newest_ptx` is
 * lowered to that, unless it is 0. What goes wrong is left for the driver to explain.
 */
bool ptxjit_driver_compiler_run(const cache_key *key, uint32_t newest_ptx, text_buffer *cubin);

#endif
