/* Saying so when the shim cannot help a process that uses CUDA. Each cause is told once. */
#ifndef PTXJIT_SHIM_NO_EFFECT_H
#define PTXJIT_SHIM_NO_EFFECT_H

#include <stdbool.h>

void ptxjit_note_old_libc(const char *missing_function);
void ptxjit_note_old_runtime(void);
/* The driver wants everything compiled during a load. */
void ptxjit_note_eager_loading(void);
/* A load has come through the shim, and so speaks for itself. */
void ptxjit_note_load(void);
void ptxjit_note_end(bool was_hooked);

#endif
