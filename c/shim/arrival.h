/* How the shim learns that a program has loaded the driver, and that it ends. */
#ifndef PTXJIT_SHIM_ARRIVAL_H
#define PTXJIT_SHIM_ARRIVAL_H

#include "os/linux/loaded_object.h"

/* The driver is linked, but none of its constructors has run, and nobody has its handle yet. */
void ptxjit_on_driver_arrival(const loaded_object *arriving);
/* Only if a driver is loaded then, be its arrival told or not. */
void ptxjit_on_process_end(void);

/* A function that the shim needs and this process's C library lacks, or NULL. */
const char *ptxjit_missing_libc_function(void);

#endif
