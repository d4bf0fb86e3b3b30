/* Getting between a program and the driver. */
#ifndef PTXJIT_SHIM_INTERPOSE_H
#define PTXJIT_SHIM_INTERPOSE_H

#include "shim/calls.h"

/* Fills the core's table of driver calls. Fails if some calls could get past the shim. */
ptxjit_status ptxjit_shim_join_driver(ptxjit_error **error);

#endif
