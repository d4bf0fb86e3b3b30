/* Compiling in the background. */
#include "harness.h"
#include "support/many_kernels.h"
#include "waiting.h"

#include <sched.h>

static const char *const adders[] = {"add_one", "add_ten", "add_hundred"};

static ptxjit_module *load_with_workers(uint32_t workers) {
    ptxjit_options *options = new_options(PTXJIT_LOAD_MODE_LAZY);
    EXPECT_OK(ptxjit_options_set_worker_threads(options, workers, error_slot()));
    return load_with(gpu, PTX_ADDERS, options);
}

TEST(prefetch_returns_at_once_and_compiles_only_what_was_named) {
    ptxjit_module *module = load_with_workers(2);
    fake_cuda_close_gate();
    EXPECT_OK(ptxjit_module_prefetch(module, adders, 2, error_slot()));
    fake_cuda_await_gate(2);
    fake_cuda_open_gate();
    get_kernel(module, "add_one");
    get_kernel(module, "add_ten");
    release(module);
    assert_int_equal(fake_cuda_compiles(NULL), 2);
    assert_int_equal(fake_cuda_compiles("add_hundred"), 0);
}

TEST(the_names_need_not_outlive_the_call) {
    ptxjit_module *module = load_with_workers(1);
    char name[] = "add_ten";
    const char *names[] = {"add_one", name};
    fake_cuda_close_gate();
    EXPECT_OK(ptxjit_module_prefetch(module, names, 2, error_slot()));
    memset(name, '?', strlen(name));
    fake_cuda_open_gate();
    while (ptxjit_report_unit_count(get_report(module)) < 2) {
        sched_yield();
    }
    assert_int_equal(fake_cuda_compiles("add_ten"), 1);
}

TEST(a_request_waits_for_the_prefetch_of_its_unit) {
    ptxjit_module *module = load_with_workers(1);
    fake_cuda_close_gate();
    EXPECT_OK(ptxjit_module_prefetch(module, adders, 1, error_slot()));
    fake_cuda_await_gate(1);
    open_gate_when_main_blocks();
    get_kernel(module, "add_one");
    await_gate_opener();
    assert_int_equal(fake_cuda_compiles(NULL), 1);
}

TEST(a_request_does_not_queue_behind_other_prefetches) {
    ptxjit_module *module = load_with_workers(1);
    fake_cuda_close_gate();
    EXPECT_OK(ptxjit_module_prefetch(module, adders, 3, error_slot()));
    fake_cuda_await_gate(1);
    const char *queued = fake_cuda_compiles("add_ten") ? "add_one" : "add_ten";
    request urgent;
    request_start(&urgent, module, queued);
    fake_cuda_await_gate(2);
    fake_cuda_open_gate();
    assert_int_equal(request_finish(&urgent), PTXJIT_STATUS_OK);
    release(module);
    assert_int_equal(fake_cuda_compiles(queued), 1);
}

TEST(an_unknown_name_starts_nothing) {
    const char *names[] = {"add_one", "absent"};
    ptxjit_module *module = load_with_workers(1);
    fake_cuda_close_gate();
    EXPECT_ERROR(ptxjit_module_prefetch(module, names, 2, error_slot()), PTXJIT_STATUS_NOT_FOUND,
                 "absent");
    /* The one worker goes in order, so anything that had been started would reach the gate first.
     */
    EXPECT_OK(ptxjit_module_prefetch(module, &adders[1], 1, error_slot()));
    fake_cuda_await_gate(1);
    assert_int_equal(fake_cuda_compiles("add_ten"), 1);
    assert_int_equal(fake_cuda_compiles("add_one"), 0);
}

TEST(a_compile_error_waits_until_its_kernel_is_asked_for) {
    const char *name = "broken";
    ptxjit_module *module = load_in(gpu, PTX_BROKEN, PTXJIT_LOAD_MODE_LAZY);
    fake_cuda_close_gate();
    EXPECT_OK(ptxjit_module_prefetch(module, &name, 1, error_slot()));
    fake_cuda_await_gate(1);
    fake_cuda_open_gate();
    ptxjit_kernel *kernel = NULL;
    EXPECT_ERROR(ptxjit_module_get_kernel(module, name, &kernel, error_slot()),
                 PTXJIT_STATUS_COMPILE_FAILED, "'foo'");
    assert_int_equal(ptxjit_error_line(last_error()), PTX_BROKEN_LINE);
    /* The unit, and then the whole module. */
    assert_int_equal(fake_cuda_compiles(NULL), 2);
}

TEST(what_is_compiled_is_not_compiled_again) {
    ptxjit_module *module = load_in(gpu, PTX_ADDERS, PTXJIT_LOAD_MODE_WHOLE);
    EXPECT_OK(ptxjit_module_prefetch(module, adders, 3, error_slot()));
    EXPECT_OK(ptxjit_module_prefetch(module, NULL, 0, error_slot()));
    release(module);
    assert_int_equal(fake_cuda_compiles(NULL), 1);
}

/* cuKernelGetFunction waits for running kernels. */
TEST(text_without_an_outline_is_checked_but_not_put_on_the_gpu) {
    ptxjit_module *module = load_in(gpu, PTX_WITHOUT_OUTLINE, PTXJIT_LOAD_MODE_LAZY);
    EXPECT_OK(ptxjit_module_prefetch(module, adders, 3, error_slot()));
    EXPECT_ERROR(ptxjit_module_prefetch(module, &(const char *){"absent"}, 1, error_slot()),
                 PTXJIT_STATUS_NOT_FOUND, "absent");
    assert_int_equal(fake_cuda_calls("cuKernelGetFunction"), 0);
}

TEST(freeing_waits_for_the_running_compile_and_drops_the_rest) {
    ptxjit_module *module = load_with_workers(1);
    fake_cuda_close_gate();
    EXPECT_OK(ptxjit_module_prefetch(module, adders, 3, error_slot()));
    fake_cuda_await_gate(1);
    open_gate_when_main_blocks();
    release(module);
    size_t unloads = fake_cuda_calls("cuLibraryUnload");
    await_gate_opener();
    assert_int_equal(unloads, 1);
    assert_int_equal(fake_cuda_compiles(NULL), 1);
}

TEST(freeing_stops_the_prefetch_even_if_a_kernel_lives_on) {
    ptxjit_module *module = load_with_workers(1);
    ptxjit_kernel *kernel = get_kernel(module, "add_hundred");
    fake_cuda_close_gate();
    EXPECT_OK(ptxjit_module_prefetch(module, adders, 2, error_slot()));
    fake_cuda_await_gate(1);
    open_gate_when_main_blocks();
    release(module);
    await_gate_opener();
    launch_on(kernel, new_buffer(gpu, 4), NULL);
    release(kernel);
    assert_int_equal(fake_cuda_compiles(NULL), 2);
}

/* Every fourth kernel from k3 on is a unit of its own. */
static ptxjit_module *ask_for_eight_units(const ptxjit_options *options) {
    ptxjit_module *module = load_with(gpu, ptx_of_many_kernels(64, NONE_BROKEN), options);
    for (unsigned n = 3; n < 32; n += 4) {
        get_kernel(module, formatted("k%u", n));
    }
    return module;
}

TEST(compiling_ahead_is_an_option_that_is_off_by_default) {
    ptxjit_options *options = new_options(PTXJIT_LOAD_MODE_LAZY);
    SET_OPTION(options, worker_threads, 2);
    release(ask_for_eight_units(options));
    assert_int_equal(fake_cuda_compiles(NULL), 8);

    fake_cuda_reset();
    SET_OPTION(options, compile_ahead, true);
    ptxjit_module *module = ask_for_eight_units(options);
    while (fake_cuda_compiles(NULL) < 48) {
        sched_yield();
    }
    get_kernel(module, "k30");
    assert_int_equal(fake_cuda_compiles("k30"), 1);
}

RUN_TESTS(RUNTIME_TEST(prefetch_returns_at_once_and_compiles_only_what_was_named),
          RUNTIME_TEST(the_names_need_not_outlive_the_call),
          RUNTIME_TEST(a_request_waits_for_the_prefetch_of_its_unit),
          RUNTIME_TEST(a_request_does_not_queue_behind_other_prefetches),
          RUNTIME_TEST(compiling_ahead_is_an_option_that_is_off_by_default),
          RUNTIME_TEST(an_unknown_name_starts_nothing),
          RUNTIME_TEST(a_compile_error_waits_until_its_kernel_is_asked_for),
          RUNTIME_TEST(what_is_compiled_is_not_compiled_again),
          RUNTIME_TEST(text_without_an_outline_is_checked_but_not_put_on_the_gpu),
          RUNTIME_TEST(freeing_waits_for_the_running_compile_and_drops_the_rest),
          RUNTIME_TEST(freeing_stops_the_prefetch_even_if_a_kernel_lives_on))
