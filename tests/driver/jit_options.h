/* The option arrays of a library or link. They stay the caller's, and must last as long as it does.
 */
#ifndef FAKE_CUDA_JIT_OPTIONS_H
#define FAKE_CUDA_JIT_OPTIONS_H

#include "program.h"

typedef struct jit_options {
    CUjit_option *keys;
    void **values;
    unsigned count;
    /** The logs' sizes as they came in, since their slots are written over. */
    size_t info_room;
    size_t error_room;
} jit_options;

jit_options jit_options_of(CUjit_option *keys, void **values, unsigned count);
bool jit_options_has(const jit_options *self, CUjit_option key);
/** The target's number, or else our GPU's. */
unsigned jit_options_arch(const jit_options *self);
/** Refuses what the real driver refuses. */
CUresult jit_options_check(const jit_options *self);
/** Whether the code is for a GPU other than ours. */
bool jit_options_target_is_foreign(const jit_options *self);
/** Writes the logs, their sizes, the wall time and the thread count. */
void jit_options_write_results(const jit_options *self, const program *compiled);
/** Reads the arrays and logs, so that a sanitizer sees any that were freed too soon. */
void jit_options_touch(const jit_options *self);

#endif
