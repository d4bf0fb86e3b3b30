/* A library's units that a helper compiles. */
#ifndef PTXJIT_SHIM_HELPED_UNITS_H
#define PTXJIT_SHIM_HELPED_UNITS_H

#include "library/library.h"
#include "shim/helper.h"

typedef struct helped_units {
    /* Gives what a helper has made, in this run or an earlier one. */
    compiler base;
    keyed_cache cache;
    /* The number of the library's batch, or 0. */
    _Atomic uint64_t batch;
} helped_units;

/* Adds a route to the library's tools, so `self` must not move. */
void ptxjit_helped_init(helped_units *self, code_library *library);
started_batch ptxjit_helped_start(helped_units *self, const program *code,
                                  const index_list *numbers);

#endif
