/* The pool that streams allocate from, and what a capture allocates. */
#include "harness.h"

#include "support/queued.h"

#define EXPECT_REFUSED(call, words) EXPECT_ERROR(call, PTXJIT_STATUS_INVALID_ARGUMENT, words)

enum {
    MIB = 1 << 20,
    /* An eighth of the test driver's memory. */
    ALLOWANCE = 128 * MIB
};

TEST(the_pool_keeps_an_allowance_beyond_what_is_in_use) {
    ptxjit_stream *stream = new_non_blocking(gpu);
    alloc_on(stream, 4);
    assert_int_equal(fake_cuda_pool_threshold(), ALLOWANCE);
    ptxjit_buffer *large = alloc_uninit_on(new_stream(open_context()), 16 * MIB);
    assert_int_equal(fake_cuda_pool_threshold(), ALLOWANCE + 16 * MIB + 4);
    release(large);
    assert_int_equal(fake_cuda_pool_threshold(), ALLOWANCE + 4);
    assert_int_equal(fake_cuda_live(FAKE_CUDA_POOL), 1);
}

static void expect_second_try(const char *function, const char *wait) {
    assert_int_equal(fake_cuda_calls(function), 2);
    assert_in_range(fake_cuda_last_call(wait), 1, fake_cuda_last_call("cuMemPoolTrimTo"));
    assert_true(fake_cuda_last_call("cuMemPoolTrimTo") < fake_cuda_last_call(function));
}

static void drop_and_run_out(const ptxjit_stream *stream, const char *function) {
    release(alloc_on(stream, 4));
    fake_cuda_reset();
    fake_cuda_fail_once(function, CUDA_ERROR_OUT_OF_MEMORY);
}

TEST(running_out_waits_for_dropped_buffers_and_tries_again) {
    ptxjit_stream *stream = new_non_blocking(gpu);
    drop_and_run_out(stream, "cuMemAlloc_v2");
    new_buffer(gpu, 4);
    expect_second_try("cuMemAlloc_v2", "cuEventSynchronize");
    drop_and_run_out(stream, "cuArray3DCreate_v2");
    new_array(gpu, PTXJIT_ARRAY_FORMAT_FLOAT, 1, 1, 0, 0);
    expect_second_try("cuArray3DCreate_v2", "cuEventSynchronize");
    drop_and_run_out(new_stream(gpu), "cuMemAllocFromPoolAsync");
    alloc_on(stream, 4);
    expect_second_try("cuMemAllocFromPoolAsync", "cuEventSynchronize");
}

TEST(running_out_waits_for_a_stream_that_is_gone_without_using_it) {
    CUstream raw = NULL;
    ptxjit_stream *adopted = NULL;
    cuCtxPushCurrent(ptxjit_context_raw(gpu));
    cuStreamCreate(&raw, CU_STREAM_NON_BLOCKING);
    cuCtxPopCurrent(NULL);
    EXPECT_OK(ptxjit_stream_adopt(gpu, raw, &adopted, error_slot()));
    drop_and_run_out(adopted, "cuMemAlloc_v2");
    ptxjit_stream_free(adopted);
    cuStreamDestroy(raw);
    new_buffer(gpu, 4);
    expect_second_try("cuMemAlloc_v2", "cuEventSynchronize");
}

TEST(a_read_passes_over_idle_streams_that_only_we_can_use) {
    ptxjit_stream *streams[] = {new_non_blocking(gpu), new_non_blocking(gpu),
                                new_non_blocking(gpu)};
    ptxjit_buffer *number = new_buffer(gpu, 4);
    const size_t waits[] = {1, 0, 0, 1, 1};
    for (size_t i = 0; i < COUNT_OF(waits); i++) {
        if (i == 0 || i == 2) {
            fill_u32(streams[0], number, 1);
        }
        if (i == 2) {
            EXPECT_OK(ptxjit_stream_synchronize(streams[0], error_slot()));
        }
        if (i == 3) {
            assert_non_null(ptxjit_stream_raw(streams[1]));
        }
        fake_cuda_reset();
        assert_int_equal(read_u32(number), 1);
        assert_int_equal(fake_cuda_calls("cuEventSynchronize"), waits[i]);
    }
}

static size_t blocks_for(const size_t *sizes, size_t count) {
    ptxjit_stream *stream = new_non_blocking(gpu);
    ptxjit_buffer *last = NULL;
    fake_cuda_reset();
    begin_capture(stream);
    for (size_t i = 0; i < count; i++) {
        ptxjit_buffer *next = alloc_uninit_on(stream, sizes[i]);
        uint64_t start = ptxjit_buffer_address(next), other = ptxjit_buffer_address(last);
        assert_true(start - other >= ptxjit_buffer_size(last) && other - start >= sizes[i]);
        fill_u32(stream, next, 1);
        if (last) {
            release(last);
        }
        last = next;
    }
    replay(end_capture(stream), stream);
    return fake_cuda_calls("cuMemAlloc_v2");
}

TEST(a_capture_uses_dropped_memory_again) {
    size_t same[40], shrinking[40], growing[40];
    for (size_t i = 0; i < 40; i++) {
        same[i] = 1000;
        shrinking[i] = (40 - i) * 1024;
        growing[i] = (40 + i) * 1024;
    }
    assert_int_equal(blocks_for(same, 40), 2);
    assert_int_equal(blocks_for(shrinking, 40), 2);
    assert_in_range(blocks_for(growing, 40), 2, 4);
}

TEST(parts_of_a_block_come_together_again) {
    ptxjit_stream *stream = new_non_blocking(gpu);
    begin_capture(stream);
    release(alloc_on(stream, 3072));
    ptxjit_buffer *parts[] = {alloc_on(stream, 1024), alloc_on(stream, 1024),
                              alloc_on(stream, 1024)};
    release(parts[2]);
    release(parts[0]);
    release(parts[1]);
    alloc_on(stream, 3072);
    assert_int_equal(fake_cuda_calls("cuMemAlloc_v2"), 1);
}

TEST(small_results_do_not_cut_into_a_large_temporary) {
    const size_t rounds = 8;
    ptxjit_stream *stream = new_non_blocking(gpu);
    begin_capture(stream);
    for (size_t i = 0; i < rounds; i++) {
        release(alloc_uninit_on(stream, 16 * MIB));
        alloc_on(stream, i % 2 ? 4096 : MIB);
    }
    assert_int_equal(fake_cuda_calls("cuMemAlloc_v2"), 1 + rounds);
    alloc_uninit_on(stream, 16 * MIB);
    assert_int_equal(fake_cuda_calls("cuMemAlloc_v2"), 1 + rounds);
}

TEST(they_do_once_the_memory_has_run_out) {
    ptxjit_stream *stream = new_non_blocking(gpu);
    begin_capture(stream);
    release(alloc_uninit_on(stream, 16 * MIB));
    fake_cuda_fail("cuMemAlloc_v2", CUDA_ERROR_OUT_OF_MEMORY);
    for (size_t i = 0; i < 16; i++) {
        alloc_uninit_on(stream, MIB);
    }
    ptxjit_buffer *extra = NULL;
    ptxjit_error *error = NULL;
    assert_int_not_equal(ptxjit_stream_alloc(stream, MIB, &extra, &error), PTXJIT_STATUS_OK);
    assert_int_equal(ptxjit_error_cuda_result(error), CUDA_ERROR_OUT_OF_MEMORY);
    ptxjit_error_free(error);
}

TEST(memory_that_is_still_needed_is_not_given_out) {
    ptxjit_stream *stream = new_non_blocking(gpu), *outside = new_non_blocking(gpu);
    ptxjit_stream *other_capture = new_non_blocking(gpu);
    ptxjit_kernel *kernel = get_kernel(load_with(gpu, PTX_ADDERS, NULL), "add_one");
    ptxjit_buffer *buffers[5];
    begin_capture(stream);
    for (size_t i = 0; i < COUNT_OF(buffers); i++) {
        buffers[i] = alloc_uninit_on(stream, 4);
    }
    write_u32(buffers[0], 1);
    fill_u32(outside, buffers[1], 1);
    launch_on(kernel, buffers[2], outside);
    view_of(buffers[3], 0, 4);
    begin_capture(other_capture);
    fill_u32(other_capture, buffers[4], 1);
    release(end_capture(other_capture));
    for (size_t i = 0; i < COUNT_OF(buffers); i++) {
        release(buffers[i]);
    }
    alloc_on(stream, 4);
    assert_int_equal(fake_cuda_calls("cuMemAlloc_v2"), COUNT_OF(buffers) + 1);
}

TEST(memory_that_another_branch_used_is_waited_for_when_it_is_taken) {
    ptxjit_stream *first = new_non_blocking(gpu), *second = new_non_blocking(gpu);
    begin_capture(first);
    put_after(gpu, second, first);
    ptxjit_buffer *shared = alloc_on(first, 4), *own_only = alloc_on(first, 4);
    fill_u32(second, shared, 1);
    fake_cuda_reset();
    release(shared);
    release(own_only);
    alloc_on(first, 4);
    assert_int_equal(fake_cuda_calls("cuStreamWaitEvent"), 0);
    alloc_on(first, 4);
    assert_int_equal(fake_cuda_calls("cuStreamWaitEvent"), 1);
    assert_int_equal(fake_cuda_calls("cuMemAlloc_v2"), 0);
}

TEST(an_input_that_a_replay_would_overwrite_is_refused) {
    ptxjit_stream *stream = new_non_blocking(gpu);
    ptxjit_pinned *host = new_pinned(gpu, 4);
    begin_capture(stream);
    ptxjit_buffer *fresh = alloc_uninit_on(stream, 4);
    release(alloc_on(stream, 4));
    ptxjit_buffer *reused = alloc_uninit_on(stream, 4);
    fill_u32(stream, reused, 1);
    ptxjit_graph *graph = end_capture(stream);

    const char *words = "allocate a graph's inputs before the capture";
    EXPECT_REFUSED(ptxjit_buffer_write(view_of(reused, 0, 4), 0, "abcd", 4, error_slot()), words);
    EXPECT_REFUSED(ptxjit_stream_fill(stream, reused, "a", 1, error_slot()), words);
    EXPECT_REFUSED(ptxjit_stream_copy(stream, reused, fresh, error_slot()), words);
    EXPECT_REFUSED(ptxjit_stream_copy_in(stream, reused, host, 0, 4, error_slot()), words);
    ptxjit_kernel *kernel = get_kernel(load_with(gpu, PTX_ADDERS, NULL), "add_one");
    EXPECT_REFUSED(
        LAUNCH(kernel, &(ptxjit_launch_config)PTXJIT_LAUNCH_CONFIG(1, 1), PTXJIT_ARG(reused)),
        words);
    begin_capture(stream);
    launch_on(kernel, reused, stream);
    release(end_capture(stream));
    replay(graph, stream);
    launch_on(kernel, reused, stream);
    copy_out(stream, host, reused);
    write_u32(fresh, 2);
    release(graph);
    write_u32(reused, 3);
    assert_int_equal(read_u32(fresh) * 10 + read_u32(reused), 23);
}

TEST(a_wide_fill_doubles_its_start_and_gives_a_graph_no_host_memory) {
    enum {
        SIZE = 3 * 40000
    };
    ptxjit_stream *stream = new_non_blocking(gpu);
    ptxjit_buffer *area = alloc_on(stream, SIZE);
    ptxjit_pinned *host = new_pinned(gpu, SIZE);
    EXPECT_OK(ptxjit_stream_fill(stream, area, "abc", 3, error_slot()));
    copy_out(stream, host, area);
    const char *filled = (const char *)words_of(host);
    assert_memory_equal(filled, "abc", 3);
    assert_memory_equal(filled, filled + 3, SIZE - 3);
    fake_cuda_reset();
    begin_capture(stream);
    EXPECT_OK(ptxjit_stream_fill(stream, area, "abcdefgh", 8, error_slot()));
    assert_int_equal(fake_cuda_calls("cuMemcpyHtoDAsync_v2"), 0);
    assert_int_equal(fake_cuda_calls("cuMemsetD2D32Async"), 2);
}

TEST(a_replay_marks_all_of_its_buffers_at_once) {
    ptxjit_stream *home = new_non_blocking(gpu), *other = new_non_blocking(gpu);
    ptxjit_buffer *buffers[50];
    for (size_t i = 0; i < COUNT_OF(buffers); i++) {
        buffers[i] = alloc_on(home, 4);
    }
    release(alloc_on(home, 4));
    size_t events = fake_cuda_live(FAKE_CUDA_EVENT);
    for (int graphs = 0; graphs < 3; graphs++) {
        begin_capture(home);
        for (size_t i = 0; i < COUNT_OF(buffers); i++) {
            fill_u32(home, buffers[i], 1);
        }
        ptxjit_graph *graph = end_capture(home);
        fake_cuda_reset();
        replay(graph, other);
        replay(graph, other);
        replay(graph, home);
        assert_int_equal(fake_cuda_calls("cuStreamWaitEvent"), COUNT_OF(buffers));
        assert_int_equal(fake_cuda_calls("cuEventRecord"), 2);
        release(graph);
    }
    assert_int_equal(fake_cuda_live(FAKE_CUDA_EVENT), events + 1);
    fake_cuda_reset();
    release(buffers[0]);
    assert_in_range(fake_cuda_last_call("cuStreamWaitEvent"), 1,
                    fake_cuda_last_call("cuMemFreeAsync"));
}

RUN_TESTS(RUNTIME_TEST(the_pool_keeps_an_allowance_beyond_what_is_in_use),
          RUNTIME_TEST(running_out_waits_for_dropped_buffers_and_tries_again),
          RUNTIME_TEST(running_out_waits_for_a_stream_that_is_gone_without_using_it),
          RUNTIME_TEST(a_read_passes_over_idle_streams_that_only_we_can_use),
          RUNTIME_TEST(a_capture_uses_dropped_memory_again),
          RUNTIME_TEST(parts_of_a_block_come_together_again),
          RUNTIME_TEST(small_results_do_not_cut_into_a_large_temporary),
          RUNTIME_TEST(they_do_once_the_memory_has_run_out),
          RUNTIME_TEST(memory_that_is_still_needed_is_not_given_out),
          RUNTIME_TEST(memory_that_another_branch_used_is_waited_for_when_it_is_taken),
          RUNTIME_TEST(an_input_that_a_replay_would_overwrite_is_refused),
          RUNTIME_TEST(a_wide_fill_doubles_its_start_and_gives_a_graph_no_host_memory),
          RUNTIME_TEST(a_replay_marks_all_of_its_buffers_at_once))
