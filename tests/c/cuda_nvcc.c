/* The real nvcc as a compiler. It needs no NVRTC and no driver. */
#include "support/cuda_sources.h"
#include "unit_test.h"

#include <stdlib.h>
#include <unistd.h>
#include <utime.h>

static ptxjit_cuda_source *for_nvcc(ptxjit_cuda_source *source) {
    CUDA(source, set_compiler, PTXJIT_CUDA_COMPILER_NVCC);
    return source;
}

TEST(a_program_compiles_and_is_cached) {
    for (int is_warm = 0; is_warm < 2; is_warm++) {
        ptxjit_compiled *compiled = compile_cuda(read_cuda("tests/fixtures/cuda/host_code.cu"),
                                                 PTXJIT_IMAGE_KIND_PTX, NULL);
        const ptxjit_compile_report *report = ptxjit_compiled_report(compiled);
        EXPECT_CONTAINS(ptxjit_compiled_data(compiled), ", 42;");
        assert_string_equal(ptxjit_compile_report_compiler(report), "nvcc 13.0.88");
        assert_int_equal(ptxjit_compile_report_from_cache(report), is_warm);
        EXPECT_CONTAINS(ptxjit_compile_report_file(report, 0), "/tests/fixtures/cuda/host_code.cu");
        assert_true(has_read(report, "/iostream"));
    }
}

TEST(users_text_never_meets_the_shell) {
    const char *mark = scratch_path("ran"),
               *odd = formatted("a $(touch ran) `touch ran`, \"b\" 'c' \\d");
    const char *before = own(OWNED_MEMORY, getcwd(NULL, 0));
    write_text(formatted("%s/inc/v.h", odd), "#define V 5\n");
    write_text(formatted("%s/%s.cu", odd, odd),
               "#include <v.h>\n#include \"$(touch ran).h\"\n__device__ char text[] = TEXT;\n"
               "template <int... N> __global__ void k(int *out) { *out = V + W + sizeof...(N); }");
    assert_int_equal(chdir(scratch_path(".")), 0);
    setenv("TMPDIR", scratch_path(odd), 1);
    ptxjit_cuda_source *source = for_nvcc(read_cuda(formatted("%s/%s.cu", odd, odd)));
    const char *instance = "k<sizeof(\"$(touch ran)\"), '`'>";
    CUDA(source, add_include_dir, formatted("%s/inc", odd));
    CUDA(source, define, "TEXT", "\"$(touch ran), `touch ran` \\\\ '\"");
    CUDA(source, add_instance, instance);
    add_header(source, "$(touch ran).h", "#define W 70");
    ptxjit_compiled *compiled = NULL;
    ptxjit_status status = ptxjit_cuda_source_compile(source, PTXJIT_IMAGE_KIND_PTX, SM(90), NULL,
                                                      &compiled, error_slot());
    unsetenv("TMPDIR");
    assert_int_equal(chdir(before), 0);
    EXPECT_OK(status);
    EXPECT_CONTAINS(ptxjit_compiled_data(own(OWNED_COMPILED, compiled)), ", 77;");
    EXPECT_CONTAINS(ptxjit_compiled_data(compiled), "text[30] = {36, 40, 116,");
    assert_string_equal(ptxjit_compiled_symbol(compiled, instance), "_Z1kIJLi13ELi96EEEvPi");

    source = for_nvcc(new_cuda(STORING("1")));
    CUDA(source, add_flag, formatted("-Xptxas=$(touch %s)", mark));
    EXPECT_ERROR(try_cuda(source, NULL), PTXJIT_STATUS_INVALID_ARGUMENT, "shell");
    assert_false(path_exists(mark));
}

TEST(an_error_has_the_users_file_and_line) {
    const char *file = write_text("a.cu", "\n\n" STORING("missing"));
    EXPECT_ERROR(try_cuda(for_nvcc(read_cuda(file)), NULL), PTXJIT_STATUS_COMPILE_FAILED,
                 formatted("--> %s:3", file));
    EXPECT_ERROR(try_cuda(for_nvcc(new_cuda("\n#include <none.h>")), NULL),
                 PTXJIT_STATUS_COMPILE_FAILED, "--> test.cu:2");
    assert_null(strstr(last_message(), "ptxjit-work"));
}

TEST(the_source_is_the_main_file) {
    const char *file = write_text("a.cu", STORING("sizeof __BASE_FILE__"));
    EXPECT_CONTAINS(ptx_of(for_nvcc(read_cuda(file)), NULL), formatted(", %zu;", strlen(file) + 1));
    write_text("a.cu", STORING("42 + __INCLUDE_LEVEL__"));
    EXPECT_CONTAINS(ptx_of(for_nvcc(read_cuda(file)), NULL), ", 42;");
}

TEST(a_copy_of_a_header_gets_another_time) {
    const char *text = "#pragma once\n#ifdef VALUE\n#undef VALUE\n#define VALUE 46\n#else\n#define "
                       "VALUE 45\n#endif\n";
    const char *names[] = {"a.h", "b.h"};
    ptxjit_cuda_source *source = for_nvcc(
        read_cuda(write_text("a.cu", "#include \"a.h\"\n#include \"b.h\"\n" STORING("VALUE"))));
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_int_equal(utime(write_text(names[i], text), &(struct utimbuf){1, 1}), 0);
    }
    EXPECT_CONTAINS(ptx_of(source, NULL), ", 45;");
    write_text("b.h", text);
    EXPECT_CONTAINS(ptx_of(source, NULL), ", 46;");
}

TEST(nothing_is_left_in_the_temporary_folder) {
    write_text("tmp/ptxjit-work-killed/m/left", "");
    set_age(scratch_path("tmp/ptxjit-work-killed"), 3600);
    setenv("TMPDIR", scratch_path("tmp"), 1);
    ptxjit_status status = try_cuda(for_nvcc(new_cuda(STORING("1"))), NULL);
    unsetenv("TMPDIR");
    EXPECT_OK(status);
    assert_int_equal(rmdir(scratch_path("tmp")), 0);
}

TEST(what_is_missing_is_named) {
    ptxjit_nvcc *nvcc = NULL;
    EXPECT_OK(ptxjit_nvcc_find(NULL, &nvcc, error_slot()));
    assert_string_equal(ptxjit_nvcc_version(nvcc), "13.0.88");
    EXPECT_CONTAINS(ptxjit_nvcc_path(nvcc), "/bin/nvcc");
    EXPECT_CONTAINS(ptxjit_nvcc_host_compiler(nvcc), "/gcc");
    ptxjit_nvcc_free(nvcc);

    ptxjit_cuda_source *source = for_nvcc(new_cuda(STORING("1")));
    ptxjit_options *options = new_options(PTXJIT_LOAD_MODE_LAZY);
    SET_OPTION(options, nvcc_path, "/nowhere");
    EXPECT_ERROR(try_cuda(source, options), PTXJIT_STATUS_NO_NVCC, "/nowhere");
    CUDA(source, add_flag, "-ccbin=/nowhere/g++");
    EXPECT_ERROR(try_cuda(source, NULL), PTXJIT_STATUS_NO_NVCC, "host C++ compiler");
}

RUN_UNIT_TESTS(CACHE_TEST(a_program_compiles_and_is_cached),
               CACHE_TEST(users_text_never_meets_the_shell),
               CACHE_TEST(an_error_has_the_users_file_and_line),
               CACHE_TEST(the_source_is_the_main_file),
               CACHE_TEST(a_copy_of_a_header_gets_another_time),
               CACHE_TEST(nothing_is_left_in_the_temporary_folder),
               CACHE_TEST(what_is_missing_is_named))
