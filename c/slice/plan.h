/* Which kernels and variables must share a unit, decided from every body. */
#ifndef PTXJIT_SLICE_PLAN_H
#define PTXJIT_SLICE_PLAN_H

#include "slice/uses.h"

typedef struct plan {
    /* Why the module cannot be cut, or NULL. If it is set, the rest is empty. */
    char *whole_reason;
    /* For each unit, the items it must hold. It also holds all that those refer to. */
    VECTOR(index_list) units;
    /* For each unit, its first kernel's place in the outline, or the kernel count if it has none.
     */
    index_list first_kernels;
    /* For each kernel's and each variable's item, its unit. */
    uint32_t *unit_of_item;
} plan;

/* Fills a zeroed plan. False if memory ran out, which leaves it zeroed. */
bool ptxjit_plan_build(plan *self, use_index *uses);
void ptxjit_plan_free(plan *self);

#endif
