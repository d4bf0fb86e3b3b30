/* The count that lets a child keep its parent alive. It starts at 1. */
#ifndef PTXJIT_BASE_REFCOUNT_H
#define PTXJIT_BASE_REFCOUNT_H

#include <stdatomic.h>
#include <stdbool.h>

typedef atomic_size_t refcount;

static inline void refcount_retain(refcount *count) {
    atomic_fetch_add_explicit(count, 1, memory_order_relaxed);
}

/* True for the last owner. */
static inline bool refcount_release(refcount *count) {
    return atomic_fetch_sub_explicit(count, 1, memory_order_acq_rel) == 1;
}

#endif
