/* The pool that streams allocate from, and what a capture allocates. */
#include "raw_driver.h"
#include "slow_kernels.h"

#include "support/queued.h"

#include <string.h>

#define MIB ((size_t)1 << 20)

static size_t free_memory(void) {
    size_t available = 0;
    EXPECT_OK(ptxjit_context_memory(gpu, &available, &(size_t){0}, error_slot()));
    return available;
}

/* Unlike ours, the driver's answer counts what the pool keeps. */
static size_t free_memory_by_the_driver(void) {
    size_t available = 0;
    RAW_OK(cuMemGetInfo, &available, &(size_t){0});
    return available;
}

static void a_dropped_buffer_makes_room_for_the_context(void) {
    ptxjit_kernel *slow = get_kernel(load_with(gpu, SLOW, NULL), "slow_add");
    ptxjit_stream *streams[] = {new_non_blocking(gpu), new_stream(gpu), non_blocking_stream()};
    size_t most = free_memory() / 10 * 6;
    for (size_t i = 0; i < COUNT_OF(streams); i++) {
        ptxjit_buffer *dropped = alloc_uninit_on(streams[i], most);
        launch_on(slow, dropped, streams[i]);
        release(dropped);
        release(new_buffer(gpu, most));
    }
    ptxjit_buffer *orphan = alloc_uninit_on(streams[0], most);
    release(streams[0]);
    launch_on(slow, orphan, streams[2]);
    release(orphan);
    new_buffer(gpu, most);
}

static void the_pool_keeps_a_bounded_share_and_leaves_the_default_one_alone(void) {
    ptxjit_stream *stream = new_non_blocking(gpu);
    size_t before = free_memory(), total = 0;
    RAW_OK(cuMemGetInfo, &(size_t){0}, &total);
    release(alloc_uninit_on(stream, total / 4));
    EXPECT_OK(ptxjit_stream_synchronize(stream, error_slot()));
    size_t kept = before - free_memory_by_the_driver();
    CHECK(kept > total / 16 && kept < total / 7, "it keeps %zu MiB", kept / MIB);

    CUdeviceptr others = 0;
    RAW_OK(cuMemAlloc, &others, before - total / 32);
    RAW_OK(cuMemFree, others);
    CHECK(free_memory() + 64 * MIB > before, "it has not given its memory back");

    CUmemoryPool shared = NULL;
    uint64_t threshold = 1;
    RAW_OK(cuDeviceGetMemPool, &shared, 0);
    RAW_OK(cuMemPoolGetAttribute, shared, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &threshold);
    CHECK_EQUAL(threshold, 0);
}

/* Each layer copies the last one's output, adds 10 to its first number, and drops that output. */
static ptxjit_buffer *run_layers(const ptxjit_kernel *add_ten, const ptxjit_stream *stream) {
    ptxjit_buffer *last = alloc_on(stream, 64 * MIB);
    for (int layer = 0; layer < 40; layer++) {
        ptxjit_buffer *next = alloc_uninit_on(stream, 64 * MIB);
        EXPECT_OK(ptxjit_stream_copy(stream, next, last, error_slot()));
        launch_on(add_ten, next, stream);
        release(last);
        last = next;
    }
    return last;
}

static void a_capture_takes_the_memory_of_the_queued_run(void) {
    ptxjit_kernel *add_ten = get_kernel(load_with(gpu, PTX_ADDERS, NULL), "add_ten");
    ptxjit_stream *stream = new_non_blocking(gpu);
    size_t before = free_memory();
    begin_capture(stream);
    ptxjit_buffer *output = run_layers(add_ten, stream);
    ptxjit_graph *graph = end_capture(stream);
    CHECK(before - free_memory() < 3 * 64 * MIB, "it took %zu MiB", (before - free_memory()) / MIB);
    for (int i = 0; i < 2; i++) {
        replay(graph, stream);
        CHECK_EQUAL(read_u32(output), 400);
    }
    release(graph);
    CHECK_EQUAL(read_u32(output), 400);
}

static void memory_is_used_again_only_after_another_branch_is_done(void) {
    ptxjit_module *module = load_with(gpu, SLOW, NULL);
    ptxjit_kernel *slow_copy = get_kernel(module, "slow_copy");
    ptxjit_stream *first = new_non_blocking(gpu), *second = new_non_blocking(gpu);
    begin_capture(first);
    ptxjit_buffer *early = alloc_on(first, 4);
    uint64_t address = ptxjit_buffer_address(early);
    fill_u32(first, early, 5);
    put_after(gpu, second, first);
    launch_on(slow_copy, early, second);
    release(early);
    ptxjit_buffer *late = alloc_uninit_on(first, 4);
    CHECK_EQUAL(ptxjit_buffer_address(late), address);
    fill_u32(first, late, 99);
    put_after(gpu, first, second);
    replay(end_capture(first), first);
    CHECK_EQUAL(read_u32(get_variable(module, "seven")), 5);
    CHECK_EQUAL(read_u32(late), 99);
}

/* One mark stands for all replays, and only the first waits for allocations, because of this. */
static void the_replays_of_a_graph_run_in_their_order(void) {
    ptxjit_kernel *slow = get_kernel(load_with(gpu, SLOW, NULL), "slow_add");
    ptxjit_stream *first = new_non_blocking(gpu), *second = new_non_blocking(gpu);
    ptxjit_buffer *other = new_buffer(gpu, 4), *number = new_buffer(gpu, 4);
    ptxjit_kernel *add_ten = get_kernel(load_with(gpu, PTX_ADDERS, NULL), "add_ten");
    for (int nodes = 1; nodes <= 2; nodes++) {
        begin_capture(first);
        for (int i = 0; i < nodes; i++)
            launch_on(add_ten, number, first);
        ptxjit_graph *graph = end_capture(first);
        write_u32(number, 0);
        launch_on(slow, other, first);
        replay(graph, first);
        replay(graph, second);
        EXPECT_OK(ptxjit_stream_synchronize(second, error_slot()));
        CHECK(is_done(first), "the second replay overtook the first");
        CHECK_EQUAL(read_u32(number), 20 * (uint64_t)nodes);
    }
}

static void large_fills_with_wide_values_match_the_cpu(void) {
    enum {
        MOST = 70 << 20
    };
    ptxjit_stream *stream = new_non_blocking(gpu);
    ptxjit_buffer *area = alloc_on(stream, MOST);
    ptxjit_pinned *host = new_pinned(gpu, MOST);
    const char value[] = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ+-";
    const size_t sizes[] = {3, 8, 12, 64};
    for (size_t i = 0; i < 2 * COUNT_OF(sizes); i++) {
        size_t size = sizes[i / 2], bytes = (MOST - 1) / size * size;
        bool is_captured = i % 2;
        fill_u32(stream, area, 0);
        if (is_captured)
            begin_capture(stream);
        EXPECT_OK(ptxjit_stream_fill(stream, view_of(area, 0, bytes), value, size, error_slot()));
        if (is_captured)
            replay(end_capture(stream), stream);
        copy_out(stream, host, area);
        const char *filled = (const char *)words_of(host);
        CHECK(!memcmp(filled, value, size) && !memcmp(filled, filled + size, bytes - size) &&
                  !filled[bytes],
              "values of %zu bytes", size);
    }
}

/* Its last row is shorter than its pitch, which the driver must not take for an overrun. */
static void a_captured_wide_fill_may_end_where_its_allocation_does(void) {
    ptxjit_stream *stream = new_non_blocking(gpu);
    const char value[] = "0123456789ab";
    const size_t sizes[] = {3, 8, 12}, bytes = 12 << 10;
    for (size_t i = 0; i < 2 * COUNT_OF(sizes); i++) {
        size_t size = sizes[i / 2];
        ptxjit_buffer *area = i % 2 ? alloc_on(stream, bytes) : new_buffer(gpu, bytes);
        ptxjit_pinned *host = new_pinned(gpu, bytes);
        begin_capture(stream);
        EXPECT_OK(ptxjit_stream_fill(stream, area, value, size, error_slot()));
        replay(end_capture(stream), stream);
        copy_out(stream, host, area);
        const char *filled = (const char *)words_of(host);
        CHECK(!memcmp(filled, value, size) && !memcmp(filled, filled + size, bytes - size),
              "values of %zu bytes", size);
    }
}

int main(void) {
    gpu_begin();
    GPU_CASE(a_dropped_buffer_makes_room_for_the_context);
    GPU_CASE(the_pool_keeps_a_bounded_share_and_leaves_the_default_one_alone);
    GPU_CASE(a_capture_takes_the_memory_of_the_queued_run);
    GPU_CASE(memory_is_used_again_only_after_another_branch_is_done);
    GPU_CASE(the_replays_of_a_graph_run_in_their_order);
    GPU_CASE(large_fills_with_wide_values_match_the_cpu);
    GPU_CASE(a_captured_wide_fill_may_end_where_its_allocation_does);
    return gpu_end();
}
