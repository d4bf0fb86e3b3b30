/* Several threads on one module. The gate holds compiles, so nothing depends on timing. */
#include "harness.h"
#include "waiting.h"

/* Two requests, the second of which comes while the first one's compile is held. */
static void request_during_compile(request *requests, const char *text, const char *first,
                                   const char *second) {
    ptxjit_module *module = load_in(gpu, text, PTXJIT_LOAD_MODE_LAZY);
    fake_cuda_close_gate();
    request_start(&requests[0], module, first);
    fake_cuda_await_gate(1);
    request_start(&requests[1], module, second);
    request_await_blocked(&requests[1]);
    fake_cuda_open_gate();
    request_finish(&requests[0]);
    request_finish(&requests[1]);
}

TEST(two_threads_compile_one_kernel_once) {
    request requests[2];
    request_during_compile(requests, PTX_ADDERS, "add_one", "add_one");
    assert_int_equal(requests[0].status, PTXJIT_STATUS_OK);
    assert_int_equal(requests[1].status, PTXJIT_STATUS_OK);
    assert_ptr_equal(ptxjit_kernel_raw(requests[0].kernel), ptxjit_kernel_raw(requests[1].kernel));
    assert_int_equal(fake_cuda_compiles(NULL), 1);
}

TEST(two_threads_compile_two_kernels_of_one_unit_once) {
    request requests[2];
    request_during_compile(requests, PTX_VARIABLES, "bump", "peek");
    assert_int_equal(requests[0].status, PTXJIT_STATUS_OK);
    assert_int_equal(requests[1].status, PTXJIT_STATUS_OK);
    assert_int_equal(fake_cuda_compiles(NULL), 1);
}

TEST(two_threads_both_hear_of_one_failure) {
    request requests[2];
    request_during_compile(requests, PTX_BROKEN, "broken", "broken");
    assert_int_equal(requests[0].status, PTXJIT_STATUS_COMPILE_FAILED);
    assert_int_equal(requests[1].status, PTXJIT_STATUS_COMPILE_FAILED);
    /* The unit, and then the whole module. */
    assert_int_equal(fake_cuda_compiles(NULL), 2);
}

TEST(different_units_compile_at_the_same_time) {
    const char *names[] = {"bump", "scale", "letter"};
    request requests[COUNT_OF(names)];
    ptxjit_module *module = load_in(gpu, PTX_VARIABLES, PTXJIT_LOAD_MODE_LAZY);
    fake_cuda_close_gate();
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        request_start(&requests[i], module, names[i]);
    }
    fake_cuda_await_gate(COUNT_OF(names));
    fake_cuda_open_gate();
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_int_equal(request_finish(&requests[i]), PTXJIT_STATUS_OK);
    }
    assert_int_equal(fake_cuda_compiles(NULL), COUNT_OF(names));
}

TEST(a_compile_does_not_hold_up_what_is_ready) {
    ptxjit_module *module = load_in(gpu, PTX_ADDERS, PTXJIT_LOAD_MODE_LAZY);
    get_kernel(module, "add_one");
    request slow;
    fake_cuda_close_gate();
    request_start(&slow, module, "add_ten");
    fake_cuda_await_gate(1);

    launch_on(get_kernel(module, "add_one"), new_buffer(gpu, 4), NULL);
    size_t reported = ptxjit_report_unit_count(get_report(module));
    fake_cuda_open_gate();
    assert_int_equal(request_finish(&slow), PTXJIT_STATUS_OK);
    assert_int_equal(reported, 1);
}

static void *open_gate_for_two(void *unused) {
    fake_cuda_await_gate(2);
    fake_cuda_open_gate();
    return unused;
}

TEST(eager_compiles_on_several_threads) {
    ptxjit_options *options = new_options(PTXJIT_LOAD_MODE_EAGER);
    EXPECT_OK(ptxjit_options_set_worker_threads(options, 2, error_slot()));
    fake_cuda_close_gate();
    pthread_t opener;
    assert_int_equal(pthread_create(&opener, NULL, open_gate_for_two, NULL), 0);
    load_with(gpu, PTX_ADDERS, options);
    assert_int_equal(pthread_join(opener, NULL), 0);
    assert_int_equal(fake_cuda_compiles("add_hundred"), 1);
}

TEST(a_crowd_compiles_each_unit_once) {
    const char *names[] = {"bump", "peek", "scale", "letter"};
    request requests[16];
    for (int round = 0; round < 20; round++) {
        fake_cuda_reset();
        ptxjit_module *module = load_in(gpu, PTX_VARIABLES, PTXJIT_LOAD_MODE_LAZY);
        for (size_t i = 0; i < COUNT_OF(requests); i++) {
            request_start(&requests[i], module, names[i % COUNT_OF(names)]);
        }
        for (size_t i = 0; i < COUNT_OF(requests); i++) {
            assert_int_equal(request_finish(&requests[i]), PTXJIT_STATUS_OK);
        }
        assert_int_equal(fake_cuda_compiles(NULL), 3);
        assert_string_equal(fake_cuda_misuse(), "");
    }
}

RUN_TESTS(RUNTIME_TEST(two_threads_compile_one_kernel_once),
          RUNTIME_TEST(two_threads_compile_two_kernels_of_one_unit_once),
          RUNTIME_TEST(two_threads_both_hear_of_one_failure),
          RUNTIME_TEST(different_units_compile_at_the_same_time),
          RUNTIME_TEST(a_compile_does_not_hold_up_what_is_ready),
          RUNTIME_TEST(eager_compiles_on_several_threads),
          RUNTIME_TEST(a_crowd_compiles_each_unit_once))
