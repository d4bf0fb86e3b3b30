/* Which loads the shim takes over, and that the others reach the driver as they came. */
#include "harness.h"

#include <unistd.h>

static void *number(uintptr_t value) {
    return (void *)value;
}

/* The driver got the program's own text, once, and the shim loaded nothing. */
static void assert_passed(const char *text, const char *reason) {
    assert_int_equal(fake_cuda_compiles(NULL), 1);
    assert_string_equal(fake_cuda_last_text(), text);
    assert_int_equal(fake_cuda_calls("cuLinkCreate_v2"), 0);
    assert_non_null(strstr(report(), reason));
    fake_cuda_reset();
}

static void assert_module_is_passed(const char *text, const char *reason) {
    load_module(text);
    assert_passed(text, reason);
}

static const char *with_padded_kernels(unsigned count, int padding) {
    const char *text = PTX_HEADER;
    for (unsigned n = 0; n < count; n++) {
        text = formatted("%s.entry k%u() {%*s ret; }\n", text, n, padding, "");
    }
    return text;
}

TEST(only_the_unit_that_is_asked_for_is_compiled) {
    CUmodule module = load_module(ptx_of_plain_kernels((plain_kernels){.count = 16}));
    unsigned count = 0;
    OK(cuModuleGetFunctionCount(&count, module));
    assert_int_equal(count, 16);
    assert_int_equal(fake_cuda_compiles("k4"), 0);
    assert_ptr_equal(get_function(module, "k4"), get_function(module, "k4"));
    assert_int_equal(fake_cuda_compiles("k4"), 1);
    assert_int_equal(fake_cuda_compiles(NULL), 2);
    assert_int_equal(count_in_report("\"event\":\"use\""), 1);
}

TEST(small_modules_and_tiny_kernels_are_left_alone) {
    unsetenv("PTXJIT_SHIM_MIN_SIZE");
    assert_module_is_passed(with_padded_kernels(3, 4000), "too few to gain");
    assert_module_is_passed(with_padded_kernels(41, 1500), "slicing would lose");
    load_module(with_padded_kernels(5, 4000));
    load_module(with_padded_kernels(200, 200));
    assert_int_equal(fake_cuda_compiles("k0"), 0);
}

TEST(what_cannot_be_sliced_is_left_alone) {
    const char *text = ptx_of_many_kernels(8, NONE_BROKEN);
    assert_module_is_passed(ptx_of_many_kernels(2, NONE_BROKEN), "one unit");
    assert_module_is_passed(PTX_HEADER ".global .u32 alone;\n", "no kernels");
    assert_module_is_passed(formatted("%s.unheard_of 1;\n", text), "cannot be sliced");
    assert_module_is_passed(formatted("%s.extern .func elsewhere();\n", text), "a linker");
    assert_module_is_passed(formatted("%s.global .attribute(.unified(1, 2)) .u32 both;\n", text),
                            "unified");
}

TEST(a_fitting_cubin_costs_no_compile_and_no_load) {
    file_bytes cubin = read_image("saxpy.cubin");
    blob fatbin = new_fatbin(new_entry(KIND_CUBIN, SM(90), (blob){(void *)cubin.data, cubin.size}));
    load_module(cubin.data);
    load_module(fatbin.data);
    assert_int_equal(fake_cuda_calls("cuModuleLoadData"), 2);
    assert_int_equal(fake_cuda_live(FAKE_CUDA_LIBRARY), 2);
    assert_int_equal(fake_cuda_compiles(NULL), 0);
    assert_int_equal(count_in_report("\"action\":\"passed\""), 2);
}

TEST(device_linked_code_and_unknown_options_are_left_alone) {
    const char *text = ptx_of_many_kernels(8, NONE_BROKEN);
    runtime_wrapper linked = wrapper_of(fatbin_of_ptx(text, 80), 2);
    OK(cuLibraryUnload(load_library(&linked)));
    assert_passed(text, "device-linked");

    CUlibrary library = NULL;
    OK(cuLibraryLoadData(&library, text, NULL, NULL, 0,
                         &(CUlibraryOption){CU_LIBRARY_HOST_UNIVERSAL_FUNCTION_AND_DATA_TABLE},
                         &(void *){NULL}, 1));
    OK(cuLibraryUnload(library));
    assert_passed(text, "library option 0");

    static const struct {
        CUjit_option option;
        uintptr_t value;
        const char *reason;
    } cases[] = {{CU_JIT_GLOBAL_SYMBOL_COUNT, 0, "JIT option 19"},
                 {CU_JIT_LOG_VERBOSE, 1, "log_verbose"},
                 {CU_JIT_THREADS_PER_BLOCK, 64, "threads_per_block"},
                 {CU_JIT_OPTIMIZATION_LEVEL, 9, "from 0 to 4"},
                 {CU_JIT_GENERATE_DEBUG_INFO, 1, "debug info"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        OK(cuModuleLoadDataEx(&(CUmodule){NULL}, text, 1, &(CUjit_option){cases[i].option},
                              &(void *){number(cases[i].value)}));
        assert_passed(text, cases[i].reason);
    }
}

TEST(options_reach_every_unit_after_their_arrays_are_gone) {
    CUmodule module = NULL;
    void *value = number(40);
    OK(cuModuleLoadDataEx(&module, ptx_of_many_kernels(8, NONE_BROKEN), 1,
                          &(CUjit_option){CU_JIT_MAX_REGISTERS}, &value));
    value = NULL;
    assert_int_equal(fake_cuda_compiles("k3"), 0);
    get_function(module, "k3");
    uintptr_t registers = 0;
    assert_true(fake_cuda_last_option(CU_JIT_MAX_REGISTERS, &registers));
    assert_int_equal(registers, 40);
    assert_non_null(strstr(report(), "\"options\":{\"max_registers\":40}"));
}

TEST(eager_loading_compiles_everything_during_the_load) {
    setenv("CUDA_MODULE_LOADING", "EAGER", 1);
    CUmodule module = load_module(ptx_of_many_kernels(200, NONE_BROKEN));
    assert_int_equal(fake_cuda_compiles("k199"), 1);
    size_t compiles = fake_cuda_compiles(NULL);
    assert_in_range(compiles, 16, 64);
    get_function(module, "k100");
    get_global(module, "spare");
    assert_int_equal(fake_cuda_compiles(NULL), compiles);
    assert_int_equal(cuModuleLoadData(&module, ptx_of_many_kernels(8, 3)), CUDA_ERROR_INVALID_PTX);
}

TEST(a_pipe_is_left_for_the_driver_to_read) {
    const char *text = ptx_of_many_kernels(8, NONE_BROKEN);
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(write(ends[1], text, strlen(text)), strlen(text));
    close(ends[1]);
    OK(cuModuleLoad(&(CUmodule){NULL}, formatted("/dev/fd/%d", ends[0])));
    close(ends[0]);
    assert_passed(text, "not a regular file");
}

TEST(one_variable_turns_it_off_and_a_bad_setting_does_no_harm) {
    const char *text = ptx_of_many_kernels(8, NONE_BROKEN);
    setenv("PTXJIT_SHIM_DISABLE", "1", 1);
    assert_module_is_passed(text, "");
    assert_string_equal(report(), "");
    unsetenv("PTXJIT_SHIM_DISABLE");
    setenv("PTXJIT_SHIM_JOBS", "many", 1);
    assert_module_is_passed(text, "PTXJIT_SHIM_JOBS is `many`");
}

TEST(the_disk_cache_serves_units_and_modules_of_one_unit) {
    const char *text = ptx_of_plain_kernels((plain_kernels){.count = 8}),
               *single = ptx_with_value(5);
    warm(text, NULL);
    warm(single, NULL);
    get_function(load_module(text), "k3");
    CUmodule module = load_module(single);
    get_function(module, "k");
    assert_int_equal(*(const uint32_t *)(uintptr_t)get_global(module, "value"), 5);
    assert_int_equal(fake_cuda_compiles("k3") + fake_cuda_compiles("k"), 0);
    assert_int_equal(count_in_report("\"origin\":\"disk cache\""), 2);
}

TEST(newer_ptx_runs_whatever_its_size) {
    unsetenv("PTXJIT_SHIM_MIN_SIZE");
    CUmodule module = load_module(with_version(ptx_of_many_kernels(8, NONE_BROKEN), "9.2")),
             owner = NULL;
    unsigned count = 0;
    OK(cuModuleGetFunctionCount(&count, module));
    assert_int_equal(count, 8);
    OK(cuFuncGetModule(&owner, get_function(module, "k3")));
    assert_ptr_equal(owner, module);
    get_function(load_module(with_version(with_padded_kernels(5, 4000), "9.2")), "k1");
    assert_int_equal(count_in_report(".version was lowered"), 2);

    const char *broken = with_version(ptx_of_many_kernels(8, 3), "9.2");
    assert_int_equal(cuModuleLoadData(&module, broken), CUDA_ERROR_UNSUPPORTED_PTX_VERSION);
    assert_non_null(strstr(report(), "compiles only up to PTX 9.0"));
}

/* It comes last, since it switches the shim off for the process. */
TEST(a_form_of_a_call_that_is_not_hooked_stops_all_slicing) {
    void *address = NULL;
    OK(cuGetProcAddress("cuModuleGetFunction", &address, CUDA_VERSION + 1000, 0, NULL));
    assert_module_is_passed(ptx_of_many_kernels(8, NONE_BROKEN), "does not know");
}

RUN_TESTS(SHIM_TEST(only_the_unit_that_is_asked_for_is_compiled),
          SHIM_TEST(small_modules_and_tiny_kernels_are_left_alone),
          SHIM_TEST(what_cannot_be_sliced_is_left_alone),
          SHIM_TEST(a_fitting_cubin_costs_no_compile_and_no_load),
          SHIM_TEST(device_linked_code_and_unknown_options_are_left_alone),
          SHIM_TEST(options_reach_every_unit_after_their_arrays_are_gone),
          SHIM_TEST(eager_loading_compiles_everything_during_the_load),
          SHIM_TEST(a_pipe_is_left_for_the_driver_to_read),
          SHIM_TEST(one_variable_turns_it_off_and_a_bad_setting_does_no_harm),
          SHIM_TEST(the_disk_cache_serves_units_and_modules_of_one_unit),
          SHIM_TEST(newer_ptx_runs_whatever_its_size),
          SHIM_TEST(a_form_of_a_call_that_is_not_hooked_stops_all_slicing))
