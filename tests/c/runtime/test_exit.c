/* Leaving main. The driver has to start in the process that exits, so the tests run in children. */
#include "harness.h"
#include "waiting.h"

#include "support/many_kernels.h"

#include <signal.h>
#include <stdlib.h>

static const char *const adders[] = {"add_one", "add_ten", "add_hundred"};

/* Registered first, so that it runs after the library's handler and the driver's. */
static void check_that_the_queue_was_dropped(void) {
    await_gate_opener();
    assert_int_equal(fake_cuda_compiles(NULL), 1);
}

static void exit_during_a_prefetch(void) {
    assert_int_equal(atexit(check_that_the_queue_was_dropped), 0);
    ptxjit_options *options = new_options(PTXJIT_LOAD_MODE_LAZY);
    EXPECT_OK(ptxjit_options_set_worker_threads(options, 1, error_slot()));
    ptxjit_module *module = load_with(open_context(), PTX_ADDERS, options);
    fake_cuda_close_gate();
    EXPECT_OK(ptxjit_module_prefetch(module, adders, 3, error_slot()));
    fake_cuda_await_gate(1);
    open_gate_when_main_blocks();
    exit(EXIT_SUCCESS);
}

/* The test driver fails a process that exits in the middle of a compile. */
TEST(exit_waits_for_the_running_compile_and_drops_the_rest) {
    assert_child_passes(exit_during_a_prefetch);
}

static void free_after_the_driver_has_shut_down(void) {
    assert_int_equal(atexit(release_all), 0);
    ptxjit_context *context = open_context();
    ptxjit_module *module = load_in(context, PTX_ADDERS, PTXJIT_LOAD_MODE_LAZY);
    EXPECT_OK(ptxjit_module_prefetch(module, adders, 3, error_slot()));
    launch_on(get_kernel(module, "add_one"), new_buffer(context, 4), new_stream(context));
    exit(EXIT_SUCCESS);
}

TEST(handles_can_be_freed_by_a_late_exit_handler) {
    assert_child_passes(free_after_the_driver_has_shut_down);
}

#ifndef _WIN32
static ptxjit_module *interrupted;
static pthread_t main_thread;

static void leave(int number) {
    (void)number;
    /* NOLINTNEXTLINE(bugprone-signal-handler,cert-sig30-c): programs do this on Ctrl-C */
    exit(EXIT_SUCCESS);
}

static void *prefetch_the_same_and_interrupt(void *unused) {
    const char *names[] = {"k0", "k1"};
    while (!fake_cuda_running_compiles()) {
    }
    EXPECT_OK(ptxjit_module_prefetch(interrupted, names, 2, NULL));
    while (!fake_cuda_compiles("k1")) {
    }
    pthread_kill(main_thread, SIGUSR1);
    return unused;
}

static void exit_from_a_signal_during_a_compile(void) {
    ptxjit_options *options = new_options(PTXJIT_LOAD_MODE_LAZY);
    EXPECT_OK(ptxjit_options_set_worker_threads(options, 1, error_slot()));
    plain_kernels shape = {2, .ms = 100, .slow_count = 1, .slow_ms = 1000000};
    interrupted = load_with(open_context(), ptx_of_plain_kernels(shape), options);
    main_thread = pthread_self();
    (void)signal(SIGUSR1, leave);
    pthread_t other;
    assert_int_equal(pthread_create(&other, NULL, prefetch_the_same_and_interrupt, NULL), 0);
    pthread_detach(other);
    get_kernel(interrupted, "k0");
    fail();
}
#endif

TEST(a_signal_handler_may_exit_from_a_compile_that_a_worker_wants_too) {
    SKIP_ON_WINDOWS();
#ifndef _WIN32
    assert_child_passes(exit_from_a_signal_during_a_compile);
#endif
}

RUN_TESTS(T(a_signal_handler_may_exit_from_a_compile_that_a_worker_wants_too),
          T(exit_waits_for_the_running_compile_and_drops_the_rest),
          T(handles_can_be_freed_by_a_late_exit_handler))
