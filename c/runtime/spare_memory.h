/* Ranges of a graph's memory that dropped buffers have left, for one captured stream to use again.
 */
#ifndef PTXJIT_RUNTIME_SPARE_MEMORY_H
#define PTXJIT_RUNTIME_SPARE_MEMORY_H

#include "runtime/resource.h"

typedef struct spare_range {
    /* The graph's block that it lies in. */
    ptxjit_buffer *block;
    cu_address start;
    size_t size;
    /* Whether a buffer has had any of it. */
    bool has_been_used;
    /* The ends of its uses on other streams. */
    mark_list marks;
} spare_range;

/* Sorted by start. */
typedef VECTOR(spare_range) spare_memory;

/* It takes the marks over. If the host's memory runs out, the range is not used again. */
void ptxjit_spare_memory_add(spare_memory *self, spare_range range);
/*
 * Takes `size` bytes from the range that fits best, and orders `stream` after their last uses.
 * A far larger range serves only as the last resort.
 */
cu_result ptxjit_spare_memory_take(spare_memory *self, size_t size, bool is_last_resort,
                                   cu_stream stream, spare_range *out);
/* How large a new block should be, when no range has `size` bytes. */
size_t ptxjit_spare_memory_block_size(const spare_memory *self, size_t size);
void ptxjit_spare_memory_clear(spare_memory *self);

#endif
