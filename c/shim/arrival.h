/* How the shim learns that a program has loaded the driver, and that it ends. */
#ifndef PTXJIT_SHIM_ARRIVAL_H
#define PTXJIT_SHIM_ARRIVAL_H

#include "os/linux/loaded_object.h"

/* A driver is linked, and no constructor has seen it yet. It may be told more than once. */
void ptxjit_on_driver_arrival(const loaded_object *arriving);
/* `may_speak` is false in a process that was forked from the one with the driver. */
void ptxjit_on_process_end(bool may_speak);

/* A function that the shim needs and this process's C library lacks, or NULL. */
const char *ptxjit_missing_libc_function(void);

#endif
