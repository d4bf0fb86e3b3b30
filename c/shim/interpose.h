/* Getting between a program and the driver. */
#ifndef PTXJIT_SHIM_INTERPOSE_H
#define PTXJIT_SHIM_INTERPOSE_H

#include "shim/calls.h"

#define SHIM_EXPORT __attribute__((visibility("default")))

typedef void *(*symbol_finder)(void *handle, const char *name);

/* dlsym.c: the C library's dlsym, and the one that the program would have reached. */
symbol_finder ptxjit_plain_dlsym(void);
symbol_finder ptxjit_next_dlsym(void);

/* interpose.c */
bool ptxjit_is_hooked(const char *symbol);
/* What dlsym gives for a hooked symbol. */
void *ptxjit_find_hooked(void *handle, const char *symbol);
/* Fills the core's table of driver calls. Fails if some calls could get past the shim. */
ptxjit_status ptxjit_shim_join_driver(ptxjit_error **error);

#endif
