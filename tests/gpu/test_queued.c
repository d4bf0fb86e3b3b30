/* Copies, fills, allocations and frees in a stream's order: what they wait for, and what not. */
#include "raw_driver.h"
#include "slow_kernels.h"

#include "support/queued.h"

#include <stdlib.h>
#include <string.h>

enum {
    LARGE = 8 << 20
};

/* clang-format off */
/* `deep` adds 1 by way of 8 KiB of local memory. */
#define DEEP                                                                                       \
    PTX_ADDERS                                                                                     \
    PTX_KERNEL("deep", ".local .align 4 .b8 stack[8192]; .reg .b64 %i;\n"                          \
               "mov.u64 %a, stack; mul.wide.u32 %i, %r, 4; add.u64 %a, %a, %i;\n"                  \
               "mov.u32 %s, %ntid.x; st.local.u32 [%a], %s;\n"                            \
               "mov.u32 %s, %tid.x; mul.wide.u32 %i, %s, 4; add.u64 %a, %a, %i;\n"                 \
               "ld.local.u32 %s, [%a]; add.u32 %r, %r, %s;")
/* clang-format on */

/* A kernel that runs until a copy on another stream lets it end. */
typedef struct held_kernel {
    ptxjit_stream *stream;
    ptxjit_buffer *flag;
    ptxjit_pinned *key;
} held_kernel;

static held_kernel hold(ptxjit_stream *stream) {
    held_kernel held = {stream, new_buffer(gpu, 4), new_pinned(gpu, 4)};
    words_of(held.key)[0] = 41;
    launch_on(get_kernel(load_with(gpu, AWAIT, NULL), "await"), held.flag, stream);
    return held;
}

#define BESIDE(held, call)                                                                         \
    do {                                                                                           \
        call;                                                                                      \
        CHECK(!is_done((held).stream), "%s waited for the kernel", #call);                         \
    } while (0)

static void let_go(held_kernel held, const ptxjit_stream *other) {
    copy_in(other, held.flag, held.key);
    CHECK_EQUAL(read_u32(held.flag), 42);
}

static void work_beside(ptxjit_stream *busy, ptxjit_stream *stream) {
    ptxjit_pinned *host = new_pinned(gpu, LARGE);
    held_kernel held = hold(busy);
    for (uint32_t round = 1; round <= 3; round++) {
        ptxjit_buffer *first = NULL, *second = NULL;
        BESIDE(held, first = alloc_on(stream, LARGE));
        BESIDE(held, second = alloc_on(stream, LARGE));
        words_of(host)[0] = round;
        BESIDE(held, copy_in(stream, first, host));
        BESIDE(held, fill_u32(stream, view_of(first, 4, 8), 0x01020300 + round));
        BESIDE(held, EXPECT_OK(ptxjit_stream_fill(stream, second, "abcdefgh", 8, error_slot())));
        BESIDE(held, EXPECT_OK(ptxjit_stream_copy(stream, second, first, error_slot())));
        BESIDE(held, copy_out(stream, host, second));
        BESIDE(held, release(first));
        BESIDE(held, release(second));
        BESIDE(held, EXPECT_OK(ptxjit_stream_synchronize(stream, error_slot())));
        CHECK_EQUAL(words_of(host)[0], round);
        CHECK_EQUAL(words_of(host)[2], 0x01020300 + round);
    }
    let_go(held, stream);
}

static void a_blocking_stream_works_beside_a_kernel_that_waits_for_it(void) {
    ptxjit_stream *busy = new_stream(gpu);
    work_beside(busy, new_stream(gpu));
}

static void a_non_blocking_stream_works_beside_the_default_one(void) {
    ptxjit_stream *legacy = NULL;
    EXPECT_OK(ptxjit_stream_adopt(gpu, NULL, &legacy, error_slot()));
    own(OWNED_STREAM, legacy);
    work_beside(legacy, new_non_blocking(gpu));
}

static void making_things_does_not_wait(void) {
    held_kernel held = hold(new_non_blocking(gpu));
    ptxjit_stream *stream = NULL;
    ptxjit_pinned *host = NULL;
    ptxjit_graph *graph = NULL;
    BESIDE(held, stream = new_non_blocking(gpu));
    BESIDE(held, release(new_stream(gpu)));
    BESIDE(held, release(new_non_blocking(gpu)));
    BESIDE(held, release(new_event(gpu)));
    BESIDE(held, release(new_pinned(gpu, 0)));
    BESIDE(held, host = new_pinned(gpu, LARGE));
    ptxjit_buffer *number = alloc_on(stream, 4);
    BESIDE(held, begin_capture(stream));
    fill_u32(stream, number, 5);
    copy_out(stream, host, number);
    BESIDE(held, graph = end_capture(stream));
    BESIDE(held, replay(graph, stream));
    BESIDE(held, CHECK_EQUAL(words_of(host)[0], 5));
    BESIDE(held, release(graph));
    let_go(held, stream);
}

/* Each takes its start from the host's plain memory, which the driver has to keep until then. */
static void wide_fills_queue_behind_a_running_kernel(void) {
    enum {
        FILLS = 200,
        SIZE = 16 << 10
    };
    ptxjit_stream *other = new_non_blocking(gpu);
    ptxjit_buffer *area = new_buffer(gpu, (size_t)FILLS * SIZE);
    ptxjit_pinned *host = new_pinned(gpu, (size_t)FILLS * SIZE);
    held_kernel held = hold(new_non_blocking(gpu));
    for (uint32_t i = 0; i < FILLS; i++) {
        ptxjit_buffer *part = view_of(area, (size_t)i * SIZE, SIZE);
        uint32_t value[] = {i, ~i};
        BESIDE(held, EXPECT_OK(ptxjit_stream_fill(held.stream, part, value, 8, error_slot())));
        release(part);
    }
    copy_out(held.stream, host, area);
    let_go(held, other);
    const uint32_t *words = words_of(host);
    for (uint32_t word = 0; word < FILLS * SIZE / 4; word++)
        CHECK_EQUAL(words[word], word % 2 ? ~(word / (SIZE / 4)) : word / (SIZE / 4));
}

static void a_prepared_kernel_starts_beside_a_running_one(void) {
    ptxjit_module *module = load_in(gpu, DEEP, PTXJIT_LOAD_MODE_LAZY);
    EXPECT_OK(ptxjit_module_prepare(module, (const char *[]){"add_ten", "deep"}, 2, error_slot()));
    ptxjit_stream *stream = new_non_blocking(gpu);
    ptxjit_pinned *host = new_pinned(gpu, 4);
    held_kernel held = hold(new_non_blocking(gpu));
    ptxjit_buffer *number = alloc_on(stream, 4);
    BESIDE(held, launch_on(get_kernel(module, "add_ten"), number, stream));
    BESIDE(held, launch_on(get_kernel(module, "deep"), number, stream));
    copy_out(stream, host, number);
    BESIDE(held, CHECK_EQUAL(words_of(host)[0], 11));
    CHECK(get_attribute(get_kernel(module, "deep"), PTXJIT_KERNEL_ATTRIBUTE_LOCAL_SIZE_BYTES) >=
              8192,
          "the compiler took the local memory away");
    let_go(held, stream);
}

static void streams_and_events_tell_when_they_are_done(void) {
    ptxjit_stream *follower = new_non_blocking(gpu), *other = new_non_blocking(gpu);
    ptxjit_event *event = new_event(gpu);
    ptxjit_pinned *host = new_pinned(gpu, 4);
    held_kernel held = hold(new_non_blocking(gpu));
    bool done = true;
    EXPECT_OK(ptxjit_event_record(event, held.stream, error_slot()));
    EXPECT_OK(ptxjit_stream_wait_for(follower, event, error_slot()));
    copy_out(follower, host, held.flag);
    EXPECT_OK(ptxjit_event_is_done(event, &done, error_slot()));
    CHECK(!done && !is_done(follower) && is_done(other), "one of them is wrong about its work");
    let_go(held, other);
    CHECK_EQUAL(words_of(host)[0], 42);
    EXPECT_OK(ptxjit_event_is_done(event, &done, error_slot()));
    CHECK(done && is_done(follower), "they never finish");
}

static void priorities_reach_the_driver(void) {
    int32_t highest = 0;
    EXPECT_OK(ptxjit_context_highest_priority(gpu, &highest, error_slot()));
    ptxjit_stream *stream = NULL;
    EXPECT_ERROR(ptxjit_stream_new_non_blocking(gpu, highest - 1, &stream, error_slot()),
                 PTXJIT_STATUS_INVALID_ARGUMENT, "priority");
    EXPECT_OK(ptxjit_stream_new_non_blocking(gpu, highest, &stream, error_slot()));
    int priority = 0;
    RAW_OK(cuStreamGetPriority, ptxjit_stream_raw(own(OWNED_STREAM, stream)), &priority);
    CHECK(highest < 0 && priority == highest, "it is %d, not %d", priority, highest);
}

static void copies_and_fills_match_the_cpu(void) {
    expect_copies_match_the_cpu(gpu);
    expect_fills_match_the_cpu(gpu);
}

static void the_host_waits_for_non_blocking_streams(void) {
    ptxjit_kernel *slow = get_kernel(load_with(gpu, SLOW, NULL), "slow_add");
    ptxjit_stream *streams[] = {new_non_blocking(gpu), new_non_blocking(gpu)};
    ptxjit_buffer *numbers[] = {new_buffer(gpu, 4), new_buffer(gpu, 4)};
    ptxjit_pinned *host = new_pinned(gpu, 8);
    launch_on(slow, numbers[0], streams[0]);
    CHECK_EQUAL(read_u32(numbers[0]), 7);

    /* The copy that was queued first ends last. */
    launch_on(slow, numbers[0], streams[0]);
    copy_out(streams[0], host, numbers[0]);
    EXPECT_OK(ptxjit_stream_copy_out(streams[1], host, 4, 4, numbers[1], error_slot()));
    CHECK_EQUAL(words_of(host)[0], 14);

    launch_on(slow, numbers[0], streams[0]);
    copy_in(streams[0], numbers[1], host);
    release(host);
    launch_on(slow, numbers[1], streams[0]);
    release(streams[0]);
    CHECK_EQUAL(read_u32(numbers[1]), 21);
}

/* The pool gives the same memory out again, with what it last held. */
static void other_streams_wait_for_an_allocation(void) {
    ptxjit_kernel *slow = get_kernel(load_with(gpu, SLOW, NULL), "slow_add");
    ptxjit_kernel *quick = get_kernel(load_with(gpu, PTX_ADDERS, NULL), "add_ten");
    ptxjit_stream *homes[] = {new_non_blocking(gpu), non_blocking_stream()};
    ptxjit_stream *other = new_non_blocking(gpu);
    ptxjit_pinned *host = new_pinned(gpu, 4);
    ptxjit_buffer *spare = new_buffer(gpu, 4);
    for (size_t way = 0; way < 4 * COUNT_OF(homes); way++) {
        ptxjit_stream *home = homes[way / 4];
        ptxjit_buffer *number = alloc_on(home, 4);
        fill_u32(home, number, 99);
        release(number);
        launch_on(slow, spare, home);
        number = alloc_on(home, 4);
        if (way % 4 == 0) {
            copy_out(other, host, number);
            CHECK_EQUAL(words_of(host)[0], 0);
        } else if (way % 4 == 1) {
            CHECK_EQUAL(read_u32(number), 0);
        } else {
            launch_on(quick, number, way % 4 == 2 ? other : NULL);
            CHECK_EQUAL(read_u32(number), 10);
        }
        release(number);
    }
}

static void a_free_waits_for_other_streams(void) {
    ptxjit_module *module = load_with(gpu, SLOW, NULL);
    ptxjit_kernel *slow = get_kernel(module, "slow_copy");
    ptxjit_stream *home = new_non_blocking(gpu), *other = new_non_blocking(gpu);
    ptxjit_buffer *number = alloc_on(home, LARGE);
    fill_u32(home, number, 5);
    put_after(gpu, other, home);
    ptxjit_buffer *view = view_of(number, 64, 4);
    release(number);
    launch_on(slow, view, other);
    release(view);
    fill_u32(home, alloc_on(home, LARGE), 99);
    CHECK_EQUAL(read_u32(get_variable(module, "seven")), 5);
}

static void too_much_memory_is_refused(void) {
    ptxjit_stream *stream = new_non_blocking(gpu);
    ptxjit_buffer *buffer = NULL;
    EXPECT_ERROR(ptxjit_stream_alloc(stream, (size_t)1 << 50, &buffer, error_slot()),
                 PTXJIT_STATUS_OUT_OF_MEMORY, "allocate");
    CHECK_EQUAL(read_u32(alloc_on(stream, 4)), 0);
}

int main(void) {
    gpu_begin();
    GPU_CASE(a_blocking_stream_works_beside_a_kernel_that_waits_for_it);
    GPU_CASE(a_non_blocking_stream_works_beside_the_default_one);
    GPU_CASE(making_things_does_not_wait);
    GPU_CASE(wide_fills_queue_behind_a_running_kernel);
    GPU_CASE(a_prepared_kernel_starts_beside_a_running_one);
    GPU_CASE(streams_and_events_tell_when_they_are_done);
    GPU_CASE(priorities_reach_the_driver);
    GPU_CASE(copies_and_fills_match_the_cpu);
    GPU_CASE(the_host_waits_for_non_blocking_streams);
    GPU_CASE(other_streams_wait_for_an_allocation);
    GPU_CASE(a_free_waits_for_other_streams);
    GPU_CASE(too_much_memory_is_refused);
    return gpu_end();
}
