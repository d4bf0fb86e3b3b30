/* Compiles that fail. */
#include "harness.h"

#include <stdlib.h>

static void expect_the_users_line_in_every_mode(void) {
    for (size_t i = 0; i < COUNT_OF(all_modes); i++) {
        ptxjit_options *options = new_options(all_modes[i]);
        EXPECT_OK(ptxjit_options_set_name(options, "mine.ptx", error_slot()));
        EXPECT_ERROR(try_kernel(gpu, PTX_BROKEN, options, "broken"), PTXJIT_STATUS_COMPILE_FAILED,
                     "mine.ptx:25");
        EXPECT_CONTAINS(last_message(), "foo.u32 %r;");
        EXPECT_CONTAINS(ptxjit_error_log(last_error()), PTX_BROKEN_LOG);
        assert_string_equal(ptxjit_error_file(last_error()), "mine.ptx");
        assert_int_equal(ptxjit_error_line(last_error()), PTX_BROKEN_LINE);
        assert_int_equal(ptxjit_error_cuda_result(last_error()), CUDA_ERROR_INVALID_PTX);
    }
}

TEST(an_error_points_into_the_users_file) {
    expect_the_users_line_in_every_mode();
}

TEST(an_error_points_there_when_the_driver_fails_at_once) {
    setenv("CUDA_MODULE_LOADING", "EAGER", 1);
    expect_the_users_line_in_every_mode();
}

TEST(every_line_of_a_log_is_mapped) {
    const char *text = PTX_BROKEN PTX_KERNEL("twice", "foo;\n\n// Again.\nfoo;");
    EXPECT_ERROR(try_kernel(gpu, text, NULL, "twice"), PTXJIT_STATUS_COMPILE_FAILED, "<memory>:35");
    EXPECT_CONTAINS(ptxjit_error_log(last_error()), "line 35; error");
    EXPECT_CONTAINS(ptxjit_error_log(last_error()), "line 38; error");
}

TEST(eager_and_whole_fail_at_load) {
    const ptxjit_load_mode modes[] = {PTXJIT_LOAD_MODE_EAGER, PTXJIT_LOAD_MODE_WHOLE};
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        ptxjit_module *module = NULL;
        EXPECT_ERROR(ptxjit_module_load(gpu, PTX_BROKEN, strlen(PTX_BROKEN), new_options(modes[i]),
                                        &module, error_slot()),
                     PTXJIT_STATUS_COMPILE_FAILED, "'foo'");
        assert_null(module);
        assert_int_equal(fake_cuda_live(FAKE_CUDA_LIBRARY), 0);
    }
}

TEST(a_broken_kernel_fails_each_time_and_spares_the_others) {
    ptxjit_module *module = load_in(gpu, PTX_BROKEN, PTXJIT_LOAD_MODE_LAZY);
    for (int i = 0; i < 2; i++) {
        ptxjit_kernel *kernel = get_kernel(module, "add_one");
        EXPECT_ERROR(ptxjit_module_get_kernel(module, "broken", &kernel, error_slot()),
                     PTXJIT_STATUS_COMPILE_FAILED, "'foo'");
        assert_null(kernel);
    }
    /* In its unit, and then in the whole module. */
    assert_int_equal(fake_cuda_compiles("broken"), 2);
}

TEST(a_log_that_fills_its_buffer_is_cut_safely) {
    ptxjit_options *options = new_options(PTXJIT_LOAD_MODE_LAZY);
    EXPECT_OK(ptxjit_options_set_log_size(options, 256, error_slot()));
    const char *text = PTX_HEADER PTX_KERNEL("k", "foo;\nfoo;\nfoo;\nfoo;\nfoo;\nfoo;");
    EXPECT_ERROR(try_kernel(gpu, text, options, "k"), PTXJIT_STATUS_COMPILE_FAILED, "'foo'");
    assert_int_equal(ptxjit_error_line(last_error()), 10);
}

TEST(text_that_is_not_ptx_is_refused) {
    EXPECT_ERROR(try_kernel(gpu, "hello\n", NULL, "k"), PTXJIT_STATUS_INVALID_INPUT, ".version");
    EXPECT_ERROR(try_kernel(gpu, "", NULL, "k"), PTXJIT_STATUS_INVALID_INPUT, "");
}

TEST(a_driver_failure_at_any_step_is_reported_and_leaks_nothing) {
    const char *steps[] = {"cuLibraryLoadData", "cuLibraryGetKernel", "cuKernelGetFunction"};
    for (size_t step = 0; step < COUNT_OF(steps); step++) {
        fake_cuda_fail(steps[step], CUDA_ERROR_UNKNOWN);
        for (size_t i = 0; i < COUNT_OF(all_modes); i++) {
            EXPECT_ERROR(try_kernel(gpu, PTX_ADDERS, new_options(all_modes[i]), "add_one"),
                         PTXJIT_STATUS_DRIVER, "CUDA_ERROR_UNKNOWN");
            assert_int_equal(fake_cuda_live(FAKE_CUDA_LIBRARY), 0);
        }
    }
}

TEST(a_kernel_loads_once_there_is_memory_again) {
    const char *steps[] = {"cuLibraryLoadData", "cuKernelGetFunction"};
    for (size_t step = 0; step < COUNT_OF(steps); step++) {
        ptxjit_module *module = load_in(gpu, PTX_ADDERS, PTXJIT_LOAD_MODE_LAZY);
        ptxjit_kernel *kernel = NULL;
        fake_cuda_fail(steps[step], CUDA_ERROR_OUT_OF_MEMORY);
        EXPECT_ERROR(ptxjit_module_get_kernel(module, "add_one", &kernel, error_slot()),
                     PTXJIT_STATUS_OUT_OF_MEMORY, "");
        fake_cuda_fail(steps[step], CUDA_SUCCESS);
        get_kernel(module, "add_one");
    }
}

/* Has the driver refuse the next unit, as it would one that the slicer had got wrong. */
static void refuse_one_unit(void) {
    fake_cuda_fail_once("cuLibraryGetKernel", CUDA_ERROR_INVALID_PTX);
}

TEST(a_refused_unit_comes_from_the_whole_module_and_no_variable_exists_twice) {
    ptxjit_module *module = load_in(gpu, PTX_VARIABLES, PTXJIT_LOAD_MODE_LAZY);
    uint64_t counter = ptxjit_buffer_address(get_variable(module, "counter"));
    refuse_one_unit();
    get_kernel(module, "letter");
    assert_non_null(strstr(ptxjit_report_text(get_report(module)), "compiled whole after all"));
    fake_cuda_reset();
    get_kernel(module, "scale");
    assert_int_equal(fake_cuda_compiles(NULL), 0);
    assert_int_equal(ptxjit_buffer_address(get_variable(module, "counter")), counter);
}

TEST(an_eager_load_falls_back_too) {
    refuse_one_unit();
    ptxjit_module *module = load_in(gpu, PTX_ADDERS, PTXJIT_LOAD_MODE_EAGER);
    assert_non_null(strstr(ptxjit_report_text(get_report(module)), "compiled whole after all"));
    fake_cuda_reset();
    get_kernel(module, "add_one");
    get_kernel(module, "add_ten");
    get_kernel(module, "add_hundred");
    assert_int_equal(fake_cuda_compiles(NULL), 0);
}

RUN_TESTS(RUNTIME_TEST(a_refused_unit_comes_from_the_whole_module_and_no_variable_exists_twice),
          RUNTIME_TEST(an_eager_load_falls_back_too),
          RUNTIME_TEST(an_error_points_into_the_users_file),
          RUNTIME_TEST(an_error_points_there_when_the_driver_fails_at_once),
          RUNTIME_TEST(every_line_of_a_log_is_mapped), RUNTIME_TEST(eager_and_whole_fail_at_load),
          RUNTIME_TEST(a_broken_kernel_fails_each_time_and_spares_the_others),
          RUNTIME_TEST(a_log_that_fills_its_buffer_is_cut_safely),
          RUNTIME_TEST(text_that_is_not_ptx_is_refused),
          RUNTIME_TEST(a_driver_failure_at_any_step_is_reported_and_leaks_nothing),
          RUNTIME_TEST(a_kernel_loads_once_there_is_memory_again))
