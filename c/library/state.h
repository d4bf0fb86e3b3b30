/* What a kernel reaches that must not exist twice, by names that hold across compiles of one
 * source. */
#ifndef PTXJIT_LIBRARY_STATE_H
#define PTXJIT_LIBRARY_STATE_H

#include "base/string_list.h"
#include "slice/source.h"

/* Stands for calls through pointers, which cannot lead from one compile's code into another's. */
#define POINTER_STATE "function pointers"

/* Adds the state that a kernel or variable is or reaches. Running out of memory marks `out`. */
void ptxjit_state_reached(const ptxjit_source *source, const char *symbol, string_list *out,
                          arena *memory);

#endif
