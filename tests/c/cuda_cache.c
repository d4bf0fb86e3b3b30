/* The disk cache of CUDA C++ gives what a compile would, or nothing. */
#include "support/cuda_sources.h"
#include "unit_test.h"

#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    PROCESSES = 16,
    ROUNDS = 12
};

typedef enum outcome {
    COMPILED,
    CACHED
} outcome;

static const ptxjit_compile_report *expect_stored(const ptxjit_cuda_source *source,
                                                  const ptxjit_options *options, unsigned value,
                                                  outcome expected) {
    ptxjit_compiled *compiled = compile_cuda(source, PTXJIT_IMAGE_KIND_PTX, options);
    EXPECT_CONTAINS(ptxjit_compiled_data(compiled), formatted(", %u;", value));
    assert_int_equal(ptxjit_compile_report_from_cache(ptxjit_compiled_report(compiled)), expected);
    return ptxjit_compiled_report(compiled);
}

static void expect_new_code(const ptxjit_cuda_source *source, unsigned value) {
    expect_stored(source, NULL, value, COMPILED);
    expect_stored(source, NULL, value, CACHED);
}

static ptxjit_cuda_source *in_two_folders(const char *text) {
    ptxjit_cuda_source *source =
        read_cuda(write_text("src/a.cu", formatted("%s\n" STORING("VALUE"), text)));
    CUDA(source, add_include_dir, scratch_path("first"));
    CUDA(source, add_flag, formatted("-I%s", scratch_path("second")));
    return source;
}

TEST(a_nested_header_is_edited_and_keeps_its_time_stamp) {
    write_text("second/lib/outer.h", "#include \"../deep/inner.h\"\n");
    write_text("second/deep/inner.h",
               "#pragma once\n#include \"../lib/outer.h\"\n#define VALUE 11\n");
    ptxjit_cuda_source *source = in_two_folders("#include <lib/outer.h>");
    expect_new_code(source, 11);
    edit_unnoticed("second/deep/inner.h",
                   "#pragma once\n#include \"../lib/outer.h\"\n#define VALUE 12\n");
    expect_new_code(source, 12);
    edit_unnoticed("second/deep/inner.h",
                   "#pragma once\n#include \"../lib/outer.h\"\n#define VALUE 11\n");
    expect_stored(source, NULL, 11, CACHED);
}

TEST(a_header_is_shadowed) {
    write_text("second/value.h", "#define VALUE 21\n");
    ptxjit_cuda_source *source = in_two_folders("#include \"value.h\"");
    expect_new_code(source, 21);
    write_text("first/value.h", "#define VALUE 22\n");
    expect_new_code(source, 22);
    write_text("src/value.h", "#define VALUE 23\n");
    expect_new_code(source, 23);
    add_header(source, "value.h", "#define VALUE 24\n");
    expect_new_code(source, 24);
}

TEST(a_header_that_the_toolkit_includes_is_shadowed) {
    ptxjit_cuda_source *source =
        in_two_folders("#include <cuda/std/cstddef>\n#ifndef VALUE\n#define VALUE 31\n#endif");
    expect_new_code(source, 31);
    write_text("first/cuda/std/version", "#define VALUE 32\n");
    expect_new_code(source, 32);
}

TEST(every_spelling_of_an_include_is_followed) {
    const char *spellings[] = {
        "  #  include<v.h>",
        "/* a */ # /* b\n */ include /* c */ <v.h>",
        "#inc\\\nlude \\\r\n<v.h>",
        "%:include <v.h>",
        "#if 0\nit's /* not */ closed\n#endif\n#include <v.h>",
        "#if !defined(__CUDACC_RTC__) || 1\n#include <v.h>\n#endif",
        "#define HAVE __has_include(<v.h>)\n#if HAVE\n#include <v.h>\n#endif",
    };
    for (unsigned i = 0; i < COUNT_OF(spellings); i++) {
        write_text("first/v.h", "#define VALUE 41\n");
        expect_new_code(in_two_folders(spellings[i]), 41);
        edit_unnoticed("first/v.h", "#define VALUE 42\n");
        expect_new_code(in_two_folders(spellings[i]), 42);
    }
}

TEST(a_file_that_is_only_tested_for_appears) {
    ptxjit_cuda_source *source = in_two_folders(
        "#define MY_HAS_INCLUDE(name) __has_include(name)\n#if MY_HAS_INCLUDE(<extra.h>)\n#define "
        "VALUE 52\n#else\n#define VALUE 51\n#endif");
    expect_new_code(source, 51);
    write_text("second/extra.h", "");
    expect_new_code(source, 52);
}

TEST(a_file_that_ordinary_code_tests_for_appears) {
    ptxjit_cuda_source *source =
        in_two_folders("constexpr int VALUE = __has_include\n(\"extra.h\") ? 54 : 53;");
    expect_new_code(source, 53);
    write_text("src/extra.h", "");
    expect_new_code(source, 54);
}

TEST(what_only_looks_like_a_computed_name_is_cached) {
    const char *starts[] = {
        "// We use __has_include() here, and __has_include (C++17) there",
        "__device__ bool has_include(int mask);",
        "#define MY_HAS_INCLUDE(name) __has_include(name)",
        "#define MY_HAS_INCLUDE( name ) __has_include( name )",
        "#define MY_HAS_INCLUDE(...) __has_include(__VA_ARGS__)",
        "#if __has_include(<cuda_fp16.h>)\n#endif\n#define h 0.01f",
    };
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        write_text("first/v.h", formatted("\xEF\xBB\xBF%s\n#define VALUE 58\n", starts[i]));
        expect_new_code(in_two_folders("#include <v.h>"), 58);
    }
}

TEST(a_header_with_nvrtcs_own_suffix_is_shadowed_and_edited) {
    write_text("second/value", "#define VALUE 55\n");
    ptxjit_cuda_source *source = in_two_folders("#include <value>");
    expect_new_code(source, 55);
    write_text("first/value.stdh", "#define VALUE 56\n");
    expect_new_code(source, 56);
    edit_unnoticed("first/value.stdh", "#define VALUE 57\n");
    expect_new_code(source, 57);
}

TEST(an_options_file_for_ptxas_is_read_each_time) {
    ptxjit_cuda_source *source = new_cuda(STORING("1"));
    CUDA(source, add_flag, formatted("-Xptxas=--options-file=%s", write_text("o.txt", "-O3\n")));
    compile_cuda(source, PTXJIT_IMAGE_KIND_CUBIN, NULL);
    edit_unnoticed("o.txt", "-v \n");
    const ptxjit_compile_report *report =
        ptxjit_compiled_report(compile_cuda(source, PTXJIT_IMAGE_KIND_CUBIN, NULL));
    EXPECT_CONTAINS(ptxjit_compile_report_log(report), "registers");
    EXPECT_CONTAINS(ptxjit_compile_report_not_cached(report), "--options-file");
}

TEST(a_header_from_the_command_line_is_edited) {
    ptxjit_cuda_source *source = in_two_folders("");
    CUDA(source, add_flag, "--pre-include");
    CUDA(source, add_flag, write_text("pre.h", "#define VALUE 61\n"));
    expect_new_code(source, 61);
    edit_unnoticed("pre.h", "#define VALUE 62\n");
    expect_new_code(source, 62);
}

TEST(a_define_changes) {
    for (unsigned value = 71; value <= 72; value++) {
        ptxjit_cuda_source *source = new_cuda(STORING("VALUE"));
        CUDA(source, define, "VALUE", formatted("%u", value));
        expect_new_code(source, value);
    }
}

TEST(nvrtc_changes) {
    ptxjit_cuda_source *source =
        new_cuda(STORING("__CUDACC_VER_MAJOR__ * 10 + __CUDACC_VER_MINOR__"));
    for (outcome expected = COMPILED; expected <= CACHED; expected++) {
        expect_stored(source, NULL, 130, expected);
        expect_stored(source, with_nvrtc(OLDER_NVRTC), 129, expected);
        expect_stored(source, with_nvrtc(NEWER_NVRTC), 135, expected);
    }
}

TEST(what_cannot_be_known_is_not_cached_and_says_so) {
    const struct {
        const char *text;
        const char *why;
    } rows[] = {
        {"#define NAME <v.h>\n#include NAME", "#include NAME"},
        {"#define NAME <v.h>\n#if __has_include(NAME)\n#include <v.h>\n#endif",
         "__has_include(NAME)"},
        {"#define NAME <v.h>\n#define V_HAS_INCLUDE __has_include(NAME)\n#include <v.h>",
         "#define V_HAS_INCLUDE"},
        {"#define V_HAS_INCLUDE(x) __has_include(NAME)\n#include <v.h>", "#define V_HAS_INCLUDE"},
        {"#define NAME <v.h>\nconst bool has = __has_include(NAME);\n#include <v.h>", "const bool"},
        {"#define HAVE __has_include(<LIB/v.h>)\n#define LIB a\n#include <v.h>", "macro LIB"},
        {"#define HAVE __has_include(<__CUDA_ARCH__/v.h>)\n#include <v.h>", "macro __CUDA_ARCH__"},
        {"#define TEST __has_include\n#include <v.h>", "#define TEST"},
        {"#include <v.h>\n__device__ char built[] = __TIME__;", "__TIME__"},
        {"#include <v.h>\n#if 0\n#include <pipe.h>\n#endif", "regular file"},
    };
    write_text("first/v.h", "#define VALUE 81\n");
    assert_int_equal(mkfifo(scratch_path("first/pipe.h"), 0600), 0);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        EXPECT_CONTAINS(ptxjit_compile_report_not_cached(
                            expect_stored(in_two_folders(rows[i].text), NULL, 81, COMPILED)),
                        rows[i].why);
    }
    setenv("NVRTC_APPEND_FLAGS", "-w", 1);
    const ptxjit_compile_report *report =
        expect_stored(in_two_folders("#include <v.h>"), NULL, 81, COMPILED);
    unsetenv("NVRTC_APPEND_FLAGS");
    EXPECT_CONTAINS(ptxjit_compile_report_not_cached(report), "NVRTC_APPEND_FLAGS");
    assert_false(path_exists(cache_folder()));
}

/* Its key holds no path, so it is a hit on every machine. */
static const char committed_text[] =
    "template <int N> __global__ void k(int *out) { int unused; *out = N; }\n";

static ptxjit_compiled *compile_committed(void) {
    ptxjit_cuda_source *source = new_cuda(committed_text);
    CUDA(source, add_instance, "k<91>");
    return compile_cuda(source, PTXJIT_IMAGE_KIND_PTX, NULL);
}

TEST(the_committed_entry_of_format_2_is_a_hit_with_its_names_and_warnings) {
    size_t count = 0;
    const char *path = *list_files("tests/fixtures/cache", "*.ptxjit2", &count);
    assert_int_equal(count, 1);
    assert_int_equal(mkdir(cache_folder(), 0700), 0);
    file_bytes entry = read_bytes(path);
    write_bytes(formatted("%s%s", cache_folder(), strrchr(path, '/')), entry.data, entry.size,
                0644);
    ptxjit_compiled *compiled = compile_committed();
    assert_true(ptxjit_compile_report_from_cache(ptxjit_compiled_report(compiled)));
    EXPECT_CONTAINS(ptxjit_compiled_data(compiled), ", 91;");
    EXPECT_CONTAINS(ptxjit_compile_report_log(ptxjit_compiled_report(compiled)), "\"unused\"");
    assert_string_equal(ptxjit_compiled_symbol(compiled, "k<91>"), "_Z1kILi91EEvPi");
}

TEST(a_damaged_entry_is_replaced) {
    compile_committed();
    const char *path = *list_files(cache_folder(), "*.ptxjit2", NULL);
    file_bytes entry = read_bytes(path);
    for (size_t at = 0; at < entry.size; at += entry.size / 16) {
        entry.data[at] ^= 1;
        write_bytes(path, entry.data, entry.size, 0644);
        entry.data[at] ^= 1;
        assert_false(ptxjit_compile_report_from_cache(ptxjit_compiled_report(compile_committed())));
        assert_memory_equal(read_bytes(path).data, entry.data, entry.size);
    }
    size_t removed = 0;
    EXPECT_OK(try_clear(&removed));
    assert_int_equal(removed, 1);
}

static void race(unsigned seed) {
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    for (int round = 0; round < ROUNDS; round++) {
        unsigned value = 100 + (unsigned)rand_r(&seed) % 4;
        ptxjit_compiled *compiled =
            compile_cuda(new_cuda(formatted(STORING("%u"), value)), PTXJIT_IMAGE_KIND_PTX, NULL);
        EXPECT_CONTAINS(ptxjit_compiled_data(compiled), formatted(", %u;", value));
        assert_string_equal(ptxjit_compile_report_not_cached(ptxjit_compiled_report(compiled)), "");
        if (rand_r(&seed) % 16 == 0) {
            EXPECT_OK(try_clear(NULL));
        }
    }
    _exit(EXIT_SUCCESS);
}

TEST(processes_race_on_one_cache) {
    for (unsigned i = 0; i < PROCESSES; i++) {
        if (fork() == 0) {
            race(i);
        }
    }
    for (unsigned i = 0; i < PROCESSES; i++) {
        int status = -1;
        wait(&status);
        assert_int_equal(status, 0);
    }
    assert_in_range(cache_file_count(), 0, 4);
}

TEST(hostile_text_is_scanned_in_one_pass) {
    const char *pieces[] = {"#/*",        "#if /*\n",
                            "#include <", "#define a __has_include(/*",
                            "has_",       "__has_include(<a>) "};
    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        size_t size = strlen(pieces[i]), count = (4 << 20) / size;
        char *text = own(OWNED_MEMORY, calloc(count * size + 64, 1)),
             *end = stpcpy(text, "#error stop\n");
        for (size_t n = 0; n < count; n++) {
            end = stpcpy(end, pieces[i]);
        }
        EXPECT_ERROR(try_cuda(new_cuda(text), NULL), PTXJIT_STATUS_COMPILE_FAILED, "stop");
    }
}

TEST(spaces_around_a_flag_hide_no_folder) {
    const char *folder = scratch_path("third");
    const char *flags[][2] = {{"-w", formatted(" -I%s ", folder)},
                              {"-I", formatted(" %s", folder)},
                              {"-w", formatted("-I %s", folder)},
                              {"-w", "-w"}};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        ptxjit_cuda_source *source = in_two_folders("#include <v.h>");
        CUDA(source, add_flag, flags[i][0]);
        CUDA(source, add_flag, flags[i][1]);
        if (i == 3) {
            CUDA(source, add_include_dir, formatted("%s ", folder));
        }
        write_text("third/v.h", "#define VALUE 43\n");
        expect_new_code(source, 43);
        edit_unnoticed("third/v.h", "#define VALUE 44\n");
        expect_new_code(source, 44);
    }
}

TEST(a_copy_of_a_header_becomes_a_link_to_it) {
    const char *text = "#pragma once\n#ifdef VALUE\n#undef VALUE\n#define VALUE 46\n#else\n#define "
                       "VALUE 45\n#endif\n";
    const char *first = write_text("first/a.h", text), *second = write_text("first/b.h", text);
    ptxjit_cuda_source *source = in_two_folders("#include <a.h>\n#include <b.h>");
    expect_new_code(source, 46);
    assert_int_equal(unlink(second) | symlink(first, second), 0);
    expect_new_code(source, 45);
}

TEST(line_info_names_the_working_folder) {
    ptxjit_options *options = with_nvrtc(own(OWNED_MEMORY, realpath(".tools/cuda", NULL)));
    SET_OPTION(options, generate_line_info, true);
    const char *before = own(OWNED_MEMORY, getcwd(NULL, 0));
    ptx_of(new_cuda(STORING("1")), options);
    assert_int_equal(chdir(scratch_path(".")), 0);
    const char *ptx = ptx_of(new_cuda(STORING("1")), options);
    assert_int_equal(chdir(before), 0);
    EXPECT_CONTAINS(ptx, "ptxjit-test-");
}

RUN_UNIT_TESTS(
    CACHE_TEST(line_info_names_the_working_folder),
    CACHE_TEST(a_copy_of_a_header_becomes_a_link_to_it),
    CACHE_TEST(spaces_around_a_flag_hide_no_folder), CACHE_TEST(processes_race_on_one_cache),
    CACHE_TEST(a_nested_header_is_edited_and_keeps_its_time_stamp),
    CACHE_TEST(a_header_is_shadowed), CACHE_TEST(a_header_that_the_toolkit_includes_is_shadowed),
    CACHE_TEST(every_spelling_of_an_include_is_followed),
    CACHE_TEST(a_file_that_is_only_tested_for_appears),
    CACHE_TEST(what_only_looks_like_a_computed_name_is_cached),
    CACHE_TEST(a_file_that_ordinary_code_tests_for_appears),
    CACHE_TEST(a_header_with_nvrtcs_own_suffix_is_shadowed_and_edited),
    CACHE_TEST(an_options_file_for_ptxas_is_read_each_time),
    CACHE_TEST(a_header_from_the_command_line_is_edited), CACHE_TEST(a_define_changes),
    CACHE_TEST(nvrtc_changes), CACHE_TEST(what_cannot_be_known_is_not_cached_and_says_so),
    CACHE_TEST(the_committed_entry_of_format_2_is_a_hit_with_its_names_and_warnings),
    CACHE_TEST(a_damaged_entry_is_replaced), CACHE_TEST(hostile_text_is_scanned_in_one_pass))
