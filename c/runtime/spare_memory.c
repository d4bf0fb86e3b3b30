#include "runtime/spare_memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    SMALL_RANGE = 4 << 20,
    /* A larger range serves no buffer under this share of its size. */
    LEAST_SHARE = 8
};

static void remove_at(spare_memory *self, size_t place) {
    spare_range *at = &self->items[place];
    memmove(at, at + 1, (--self->count - place) * sizeof *at);
}

static void merge_with_next(spare_memory *self, size_t place) {
    if (place + 1 >= self->count)
        return;
    spare_range *first = &self->items[place], *second = first + 1;
    if (first->block != second->block || first->start + first->size != second->start)
        return;
    for (; second->marks.count; second->marks.count--)
        if (!VECTOR_PUSH(&first->marks, second->marks.items[second->marks.count - 1]))
            break;
    if (second->marks.count) {
        /* Each has lost what tells when it is free. */
        ptxjit_marks_clear(&first->marks);
        first->size = 0;
    } else {
        first->size += second->size;
        first->has_been_used |= second->has_been_used;
    }
    ptxjit_marks_clear(&second->marks);
    remove_at(self, place + 1);
}

void ptxjit_spare_memory_add(spare_memory *self, spare_range range) {
    if (!VECTOR_PUSH(self, range)) {
        ptxjit_marks_clear(&range.marks);
        return;
    }
    size_t place = self->count - 1;
    for (; place && self->items[place - 1].start > range.start; place--)
        self->items[place] = self->items[place - 1];
    self->items[place] = range;
    merge_with_next(self, place);
    if (place)
        merge_with_next(self, place - 1);
}

/* One with marks would hold the stream back, so it comes second. */
static bool fits_better(const spare_range *range, const spare_range *best) {
    return !range->marks.count != !best->marks.count ? !range->marks.count
                                                     : range->size < best->size;
}

/* A small buffer that stayed would leave a large range just too small for its next user. */
static bool suits(const spare_range *range, size_t size) {
    return range->size < SMALL_RANGE || size >= range->size / LEAST_SHARE;
}

static spare_range *find_best(spare_memory *self, size_t size, bool is_last_resort) {
    spare_range *best = NULL;
    for (size_t i = self->count; i--;) {
        spare_range *each = &self->items[i];
        if (each->size == size && !each->marks.count)
            return each;
        if (each->size >= size && (is_last_resort || suits(each, size)) &&
            (!best || fits_better(each, best)))
            best = each;
    }
    return best;
}

cu_result ptxjit_spare_memory_take(spare_memory *self, size_t size, bool is_last_resort,
                                   cu_stream stream, spare_range *out) {
    spare_range *best = find_best(self, size, is_last_resort);
    if (!best)
        return CU_NOT_FOUND;
    for (size_t i = 0; i < best->marks.count; i++) {
        cu_result result = ptxjit_libcuda.stream_wait_event(stream, best->marks.items[i].event, 0);
        if (result != CU_OK)
            return result;
    }
    ptxjit_marks_clear(&best->marks);
    *out = (spare_range){best->block, best->start, size, .has_been_used = best->has_been_used};
    best->start += size;
    best->size -= size;
    if (best->size == 0)
        remove_at(self, (size_t)(best - self->items));
    return CU_OK;
}

/* A near miss shows sizes that creep up, and each would otherwise take a block of its own. */
size_t ptxjit_spare_memory_block_size(const spare_memory *self, size_t size) {
    for (size_t i = 0; size <= SIZE_MAX / 4 && i < self->count; i++)
        if (self->items[i].size > size - size / 4 && self->items[i].size < size)
            return 2 * size;
    return size;
}

void ptxjit_spare_memory_clear(spare_memory *self) {
    for (size_t i = 0; i < self->count; i++)
        ptxjit_marks_clear(&self->items[i].marks);
    VECTOR_CLEAR(self);
}
