/* Explaining why a load that went to the driver failed. */
#ifndef PTXJIT_SHIM_EXPLAIN_H
#define PTXJIT_SHIM_EXPLAIN_H

#include "shim/events.h"

/* What it takes to explain a failure. */
typedef struct passed_load {
    load_log log;
    /* Empty if the image was not understood. */
    span image;
    char *copy;
    jit_settings jit;
    atomic_bool told;
} passed_load;

/* A copy for later, with the image unless the program preserves that. NULL if memory ran out. */
passed_load *ptxjit_passed_keep(const passed_load *load, bool is_preserved);
void ptxjit_passed_free(passed_load *self);

/* Whether a result blames the image or the compiler, and not the call. */
bool ptxjit_blames_image(cu_result result);
/* Tells a load's failure, once. */
void ptxjit_passed_explain(passed_load *self, cu_result result);
/* The same for a library of which nothing was kept. */
void ptxjit_explain_unknown_library(cu_result result);

#endif
