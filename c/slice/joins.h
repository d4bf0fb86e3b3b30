/* What joined units, in the form that users get. */
#ifndef PTXJIT_SLICE_JOINS_H
#define PTXJIT_SLICE_JOINS_H

#include "slice/unit_items.h"

/* For ptxjit_joins_free. NULL if memory ran out. `file` may be NULL if there are no joins. */
ptxjit_joins *ptxjit_joins_new(const partition *units, unit_numbers numbers,
                               const named_text *file);

#endif
