/* Loading text, its errors, and what is in a module. */
#include "gpu_test.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* clang-format off */
#define PRINTER(name)                                                                              \
    PTX_KERNEL(name,                                                                               \
               ".local .align 8 .b8 depot[8];\n"                                                   \
               "st.local.u32 [depot], %r;\n"                                                       \
               "{ .reg .b64 %f; .param .b64 text; .param .b64 values; .param .b32 count;\n"        \
               "  mov.u64 %f, $str; cvta.global.u64 %f, %f; st.param.b64 [text], %f;\n"            \
               "  mov.u64 %a, depot; cvta.local.u64 %a, %a; st.param.b64 [values], %a;\n"          \
               "  call.uni (count), vprintf, (text, values); }")

/* The string is "n=%u\n". */
#define PRINTERS                                                                                   \
    PTX_HEADER                                                                                     \
    ".extern .func (.param .b32 count) vprintf(.param .b64 text, .param .b64 values);\n"           \
    ".global .align 1 .b8 $str[6] = {110, 61, 37, 117, 10, 0};\n"                                  \
    PRINTER("first")                                                                               \
    PRINTER("second")

#define FROM_WINDOWS                                                                               \
    "\xef\xbb\xbf// caf\xc3\xa9\r\n.version 7.8\r\n.target sm_75\r\n.address_size 64\r\n"          \
    ".file 1 \"C:\\caf\xc3\xa9\\k.cu\"\r\n"                                                        \
    PTX_ADDER("other", 1)                                                                          \
    PTX_KERNEL("k", "/* \xc2\xb5s */ add.u32 %r, %r, 3; // \xe2\x86\x92\r")
/* clang-format on */

/* Runs a kernel on `value`, and returns what it leaves there. */
static uint32_t apply(ptxjit_module *module, const char *kernel, uint32_t value) {
    ptxjit_buffer *number = upload(gpu, &value, sizeof value);
    launch_on(get_kernel(module, kernel), number, NULL);
    return read_u32(number);
}

static void variables_are_shared_by_host_and_kernels(void) {
    for (size_t i = 0; i < COUNT_OF(all_modes); i++) {
        ptxjit_module *module = load_in(gpu, PTX_VARIABLES, all_modes[i]);
        ptxjit_buffer *counter = get_variable(module, "counter");
        CHECK_EQUAL(read_u32(counter), 5);
        write_u32(counter, 40);
        apply(module, "bump", 0);
        CHECK_EQUAL(read_u32(counter), 41);
        CHECK_EQUAL(apply(module, "peek", 0), 41);

        CHECK_EQUAL(apply(module, "scale", 7), 14);
        write_u32(get_variable(module, "factors"), 6);
        CHECK_EQUAL(apply(module, "scale", 7), 42);
        CHECK_EQUAL(apply(module, "letter", 0), 'h');
    }
}

static void a_variable_without_kernels_is_found(void) {
    for (size_t i = 0; i < COUNT_OF(all_modes); i++) {
        ptxjit_module *module = load_in(gpu, PTX_VARIABLES, all_modes[i]);
        ptxjit_buffer *spare = get_variable(module, "spare");
        CHECK_EQUAL(ptxjit_buffer_size(spare), 12);
        CHECK_EQUAL(read_u32(spare), 7);
        write_u32(spare, 70);
        CHECK_EQUAL(read_u32(get_variable(module, "spare")), 70);
        EXPECT_ERROR(ptxjit_module_get_variable(module, "absent", &spare, error_slot()),
                     PTXJIT_STATUS_NOT_FOUND, "absent");
    }
}

/* Nothing in here may fail the case, since its line would go to the file. */
static ptxjit_status launch_printing_to(FILE *file, const ptxjit_kernel *kernel, uint64_t address) {
    ptxjit_launch_config config = PTXJIT_LAUNCH_CONFIG(1, 1);
    ptxjit_arg arg = PTXJIT_ARG(address);
    int terminal = dup(STDOUT_FILENO);
    dup2(fileno(file), STDOUT_FILENO);
    ptxjit_status status = ptxjit_kernel_launch(kernel, &config, &arg, 1, error_slot());
    if (status == PTXJIT_STATUS_OK) {
        status = ptxjit_context_synchronize(gpu, error_slot());
    }
    (void)fflush(stdout);
    dup2(terminal, STDOUT_FILENO);
    close(terminal);
    return status;
}

static void a_sliced_kernel_prints(void) {
    ptxjit_module *module = load_in(gpu, PRINTERS, PTXJIT_LOAD_MODE_LAZY);
    ptxjit_kernel *kernel = get_kernel(module, "second");
    CHECK_EQUAL(ptxjit_unit_report_kernel_count(ptxjit_report_unit(get_report(module), 0)), 1);
    uint32_t number = 42;
    uint64_t address = ptxjit_buffer_address(upload(gpu, &number, sizeof number));

    FILE *file = tmpfile();
    CHECK(file, "there is no temporary file");
    ptxjit_status status = launch_printing_to(file, kernel, address);
    char printed[64] = "";
    ssize_t size = pread(fileno(file), printed, sizeof printed - 1, 0);
    (void)fclose(file);
    EXPECT_OK(status);
    CHECK(size > 0 && strcmp(printed, "n=42\n") == 0, "it printed \"%s\"", printed);
}

static void a_bom_crlf_and_non_ascii_comments_load(void) {
    for (size_t i = 0; i < COUNT_OF(all_modes); i++) {
        CHECK_EQUAL(apply(load_in(gpu, FROM_WINDOWS, all_modes[i]), "k", 1), 4);
    }
}

static void a_compile_error_has_the_users_line(void) {
    for (size_t i = 0; i < COUNT_OF(all_modes); i++) {
        EXPECT_ERROR(try_kernel(gpu, PTX_BROKEN, new_options(all_modes[i]), "broken"),
                     PTXJIT_STATUS_COMPILE_FAILED, "foo.u32 %r;");
        CHECK_EQUAL(ptxjit_error_line(last_error()), PTX_BROKEN_LINE);
        EXPECT_CONTAINS(ptxjit_error_log(last_error()), PTX_BROKEN_LOG);
    }
    CHECK_EQUAL(apply(load_in(gpu, PTX_BROKEN, PTXJIT_LOAD_MODE_LAZY), "add_one", 1), 2);
}

static ptxjit_status try_version(uint32_t version, ptxjit_load_mode mode) {
    char text[512];
    (void)snprintf(text, sizeof text, ".version %u.%u\n.target sm_75\n.address_size 64\n%s",
                   version / 10, version % 10, PTX_ADDER("k", 1));
    ptxjit_options *options = new_options(mode);
    SET_OPTION(options, allow_version_lowering, false);
    return try_kernel(gpu, text, options, "k");
}

static void the_highest_ptx_version_compiles(void) {
    EXPECT_OK(try_version(max_ptx_version(), PTXJIT_LOAD_MODE_LAZY));
}

static void the_next_ptx_version_is_too_new(void) {
    uint32_t highest = max_ptx_version();
    char name[32];
    (void)snprintf(name, sizeof name, "%u.%u", highest / 10, highest % 10);
    for (size_t i = 0; i < COUNT_OF(all_modes); i++) {
        EXPECT_ERROR(try_version(highest + 1, all_modes[i]), PTXJIT_STATUS_DRIVER_TOO_OLD, name);
    }
}

int main(void) {
    gpu_begin();
    GPU_CASE(variables_are_shared_by_host_and_kernels);
    GPU_CASE(a_variable_without_kernels_is_found);
    GPU_CASE(a_sliced_kernel_prints);
    GPU_CASE(a_bom_crlf_and_non_ascii_comments_load);
    GPU_CASE(a_compile_error_has_the_users_line);
    GPU_CASE(the_highest_ptx_version_compiles);
    GPU_CASE(the_next_ptx_version_is_too_new);
    return gpu_end();
}
