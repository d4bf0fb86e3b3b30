/*
 * What the driver allocates in a capture exists only during a replay, and a handle outlives that.
 * So the buffer is a part of a block of the context's memory, which the graph keeps.
 */
#include "runtime/capture_alloc.h"

#include "runtime/address_map.h"
#include "runtime/graph.h"
#include "runtime/work.h"

#include <stdlib.h>

enum {
    ALIGNMENT = 256
};

static size_t aligned(size_t size) {
    return size > SIZE_MAX - ALIGNMENT ? size : (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

/* With capture_lock held. */
static spare_memory *spare_of(ptxjit_graph *graph, uint64_t stream_number) {
    captured_stream *each = graph->streams.items;
    while (each->stream->number != stream_number)
        each++;
    return &each->spare;
}

static void leave_to_later_buffers(ptxjit_buffer *self) {
    context_state *state = self->context->state;
    resource *base = &self->base;
    mutex_lock(&state->capture_lock);
    ptxjit_graph *graph = find_capture(state, base->capture);
    if (graph && !base->is_used_outside_capture) {
        ptxjit_spare_memory_add(spare_of(graph, base->capture_stream),
                                (spare_range){(ptxjit_buffer *)self->holder, self->address,
                                              aligned(self->size), true, base->marks});
        base->marks = (mark_list){0};
    }
    ptxjit_resource_destroy_events(base);
    mutex_unlock(&state->capture_lock);
}

static void destroy(resource *base) {
    ptxjit_buffer *self = (ptxjit_buffer *)base;
    ptxjit_address_map_remove(self->context->state, self->address, base);
    if (base->allocated)
        CLEAN_UP_IN_CONTEXT(self->context, leave_to_later_buffers(self));
    ptxjit_resource_free_marks(base);
    ptxjit_resource_release(self->holder);
    ptxjit_context_free(self->context);
    free(self);
}

typedef struct placement {
    ptxjit_buffer *buffer;
    const ptxjit_stream *stream;
    bool zeroed;
    /* NULL in the first try, which sets `block_size` if it finds no room. */
    ptxjit_buffer *new_block;
    size_t block_size;
    bool is_out_of_memory;
} placement;

static void put_in(ptxjit_buffer *self, ptxjit_buffer *block, cu_address address) {
    self->holder = resource_retain(&block->base);
    self->address = address;
}

static cu_result find_room(placement *self, ptxjit_graph *graph, spare_range *room) {
    spare_memory *spare = spare_of(graph, self->stream->number);
    size_t size = aligned(self->buffer->size);
    ptxjit_buffer *block = self->new_block;
    if (!block) {
        cu_result result =
            ptxjit_spare_memory_take(spare, size, self->is_out_of_memory, self->stream->raw, room);
        if (result == CU_NOT_FOUND)
            self->block_size = ptxjit_spare_memory_block_size(spare, size);
        return result;
    }
    if (!VECTOR_PUSH(&graph->blocks, block))
        return CU_OUT_OF_MEMORY;
    resource_retain(&block->base);
    block->is_graph_memory = true;
    block->awaits_first_replay = true;
    *room = (spare_range){block, block->address, .size = size};
    if (block->size > size)
        ptxjit_spare_memory_add(
            spare, (spare_range){block, block->address + size, .size = block->size - size});
    return CU_OK;
}

static cu_result place_in_graph(placement *self, ptxjit_graph *graph, cu_stream raw) {
    spare_range room;
    cu_result result = find_room(self, graph, &room);
    if (result != CU_OK)
        return result;
    ptxjit_buffer *buffer = self->buffer;
    put_in(buffer, room.block, room.start);
    buffer->base.is_overwritten_by_replay = room.has_been_used && !self->zeroed;
    if (self->zeroed)
        result = ptxjit_libcuda.set_8(buffer->address, 0, buffer->size, raw);
    if (result == CU_OK)
        result = ptxjit_libcuda.event_create(&buffer->base.allocated, CU_UNTIMED_EVENT);
    if (result == CU_OK)
        result = ptxjit_libcuda.event_record(buffer->base.allocated, raw);
    buffer->base.capture = result == CU_OK ? graph->number : 0;
    buffer->base.capture_stream = self->stream->number;
    return result;
}

static cu_result place(const void *job, cu_stream raw) {
    placement *self = (placement *)job;
    if (self->stream->capture)
        return place_in_graph(self, self->stream->capture, raw);
    if (!self->new_block)
        return CU_NOT_FOUND;
    put_in(self->buffer, self->new_block, self->new_block->address);
    /* Outside a capture it is zero already, and a late fill could undo another stream's work. */
    return self->zeroed && ptxjit_stream_is_captured(self->stream)
               ? ptxjit_libcuda.set_8(self->buffer->address, 0, self->buffer->size, raw)
               : CU_OK;
}

static cu_result make_block(placement *self) {
    ptxjit_context *context = self->stream->context;
    size_t least = aligned(self->buffer->size);
    cu_result result = ptxjit_buffer_allocate(context, NULL, self->block_size, &self->new_block);
    if (result == CU_OUT_OF_MEMORY && self->block_size > least)
        result = ptxjit_buffer_allocate(context, NULL, least, &self->new_block);
    return result;
}

cu_result ptxjit_alloc_at_once(const ptxjit_stream *stream, size_t size, bool zeroed,
                               ptxjit_buffer **out) {
    if (ptxjit_buffer_adopt(stream->context, 0, size, out, NULL) != PTXJIT_STATUS_OK)
        return CU_OUT_OF_MEMORY;
    (*out)->base.destroy = destroy;
    placement job = {*out, stream, zeroed, .block_size = aligned(size)};
    queued_work work = {stream->context, stream, place, .job = &job};
    cu_result result = ptxjit_work_queue(&work);
    /* Making a block may wait, so it is done without the stream's lock. */
    if (result == CU_NOT_FOUND) {
        result = make_block(&job);
        job.is_out_of_memory = result == CU_OUT_OF_MEMORY;
        if (result == CU_OK || job.is_out_of_memory)
            result = ptxjit_work_queue(&work);
        if (result == CU_NOT_FOUND && job.is_out_of_memory)
            result = CU_OUT_OF_MEMORY;
        ptxjit_buffer_free(job.new_block);
    }
    return ptxjit_buffer_publish(out, result);
}
