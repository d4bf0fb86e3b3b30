/* What only Windows has: its paths, its command lines, and NVIDIA's own tools for it. */
#include "c/runtime/cached_loads.h"
#include "os/folder.h"
#include "os/pool.h"
#include "os/process.h"
#include "os/win32/windows.h"
#include "support/cuda_sources.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>

/* No one code page has all of these. */
#define WIDE_NAME "Zoë 漢字 😀"

static const char *make_folder(const char *path) {
    assert_true(CreateDirectoryW(own(OWNED_MEMORY, ptxjit_widen_path(path)), NULL));
    return path;
}

static void set_wide(const wchar_t *name, const char *value) {
    assert_true(
        SetEnvironmentVariableW(name, value ? own(OWNED_MEMORY, ptxjit_widen(value)) : NULL));
}

static const char *with_backslashes(const char *path) {
    char *copy = own(OWNED_MEMORY, strdup(path));
    for (char *at = copy; (at = strchr(at, '/'));) {
        *at = '\\';
    }
    return copy;
}

TEST(files_load_from_unicode_and_long_paths) {
    const char *folder = make_folder(scratch_path(WIDE_NAME));
    for (int depth = 0; depth < 4; depth++) {
        const char *path = formatted("%s/é.ptx", folder);
        write_bytes(path, PTX_ADDERS, strlen(PTX_ADDERS), 0);
        ptxjit_module *module = NULL;
        EXPECT_OK(
            ptxjit_module_load_file(gpu, with_backslashes(path), NULL, &module, error_slot()));
        get_kernel(own(OWNED_MODULE, module), "add_ten");
        folder = make_folder(formatted("%s/%0100d", folder, depth));
    }
    ptxjit_source *source = NULL;
    EXPECT_ERROR(ptxjit_source_read_file(scratch_path(WIDE_NAME "/none"), &source, error_slot()),
                 PTXJIT_STATUS_IO, WIDE_NAME "/none`: No such file");
    EXPECT_ERROR(ptxjit_source_read_file("\xFF.ptx", &source, error_slot()), PTXJIT_STATUS_IO,
                 strerror(EILSEQ));
    EXPECT_ERROR(ptxjit_source_read_file(folder, &source, error_slot()), PTXJIT_STATUS_IO,
                 "directory");
}

TEST(the_cache_and_ptxas_work_for_a_user_with_a_unicode_name) {
    const char *home = make_folder(scratch_path(WIDE_NAME));
    const char *before = formatted("%s", getenv("TMP") ? getenv("TMP") : getenv("TEMP"));
    unsetenv("PTXJIT_CACHE_DIR");
    set_wide(L"LOCALAPPDATA", with_backslashes(home));
    set_wide(L"TMP", with_backslashes(home));
    size_t compiled = warm(ptx_with_value(5), NULL);
    set_wide(L"TMP", before);
    assert_int_equal(compiled, 1);
    EXPECT_UNIT(load_value(5, NULL), DISK_CACHE, NULL);

    size_t entries = 0, others = 0;
    list_files(home, "ptxjit/*.ptxjit1", &entries);
    list_files(home, "*.tmp", &others);
    assert_true(entries == 1 && others == 0);
}

TEST(ptxas_is_found_on_the_path_and_without_its_suffix) {
    const char *program = real_ptxas(), *name = strrchr(program, '\\');
    const char *before = formatted("%s", getenv("PATH"));
    ptxjit_ptxas *found = NULL;
    setenv("PTXJIT_PTXAS", formatted("%.*s", (int)(strlen(program) - strlen(".exe")), program), 1);
    EXPECT_OK(ptxjit_ptxas_find(NULL, &found, error_slot()));
    ptxjit_ptxas_free(found);
    unsetenv("PTXJIT_PTXAS");
    setenv("PATH", formatted("C:\\none;;%.*s", (int)(name - program), program), 1);
    EXPECT_OK(ptxjit_ptxas_find(NULL, &found, error_slot()));
    setenv("PATH", before, 1);
    assert_string_equal(ptxjit_ptxas_version(found), "13.0.88");
    ptxjit_ptxas_free(found);

    setenv("PTXJIT_PTXAS", write_text("ptxas.bat", "echo release, V13.0.88"), 1);
    EXPECT_ERROR(ptxjit_ptxas_find(NULL, &found, error_slot()), PTXJIT_STATUS_NO_PTXAS,
                 "not a program");
}

enum {
    ENTRY_SIZE = 1 << 16
};

static atomic_uint whole_reads, torn_reads;

static void publish_and_read(void *folder, uint32_t job) {
    static _Thread_local char contents[ENTRY_SIZE];
    text_buffer found = {0};
    ptxjit_folder_publish(folder, "entry",
                          (span){memset(contents, (int)job, ENTRY_SIZE), ENTRY_SIZE});
    if (ptxjit_folder_read(folder, "entry", ENTRY_SIZE, &found, &(file_facts){0}) == 0) {
        bool is_whole = found.size == ENTRY_SIZE && found.data[0] == found.data[ENTRY_SIZE - 1];
        ++*(is_whole ? &whole_reads : &torn_reads);
    }
    ptxjit_text_free(&found);
}

TEST(racing_writers_leave_one_whole_file) {
    os_folder folder = {0};
    assert_int_equal(ptxjit_folder_open(&folder, cache_folder(), CREATE_PRIVATE), 0);
    ptxjit_pool_run(8, 200, publish_and_read, &folder);
    ptxjit_folder_close(&folder);
    assert_true(whole_reads > 0 && torn_reads == 0);
    assert_int_equal(cache_file_count(), 1);
}

static const char *const awkward[] = {"", "a b", "\"", "a\\\"b", "c:\\a b\\", "\\\\", "%PATH% & ^"};

/* The C runtime's own reading of the command line is the judge. */
__attribute__((constructor)) static void echo_if_asked(void) {
    if (__argc > 1 && strcmp(__argv[1], "echo") == 0) {
        for (int i = 2; i < __argc; i++) {
            printf("[%s]\n", __argv[i]);
        }
        exit(3);
    }
}

TEST(arguments_reach_a_program_as_they_are) {
    char program[MAX_PATH] = "";
    GetModuleFileNameA(NULL, program, MAX_PATH);
    const char *argv[COUNT_OF(awkward) + 3] = {program, "echo"}, *expected = "";
    for (size_t i = 0; i < COUNT_OF(awkward); i++) {
        argv[i + 2] = awkward[i];
        expected = formatted("%s[%s]\n", expected, awkward[i]);
    }
    environment_copy environment = {0};
    text_buffer printed = {0};
    process_result result;
    assert_true(ptxjit_environment_copy(&environment));
    EXPECT_OK(ptxjit_process_run(&(process_request){argv, &environment, NULL, 0, NULL}, &printed,
                                 &result, error_slot()));
    assert_string_equal(ptxjit_text_view(&printed), expected);
    assert_int_equal(result.exit_code, 3);
    ptxjit_text_free(&printed);
    ptxjit_arena_free(&environment.memory);
}

CHILD_TEST(the_driver_is_nvcuda) {
    unsetenv("PTXJIT_DRIVER");
    EXPECT_ERROR(ptxjit_driver_version(&(uint32_t){0}, error_slot()), PTXJIT_STATUS_NO_DRIVER,
                 "(nvcuda.dll: ");
}

TEST(the_dll_exports_the_public_functions_alone) {
    HMODULE library = LoadLibraryW(own(OWNED_MEMORY, ptxjit_widen_path(SHARED_LIBRARY)));
    assert_non_null(library);
    const char *(*version)(void) =
        (const char *(*)(void))(void (*)(void))GetProcAddress(library, "ptxjit_version");
    assert_string_equal(version(), PTXJIT_VERSION);
    assert_non_null(GetProcAddress(library, "ptxjit_stream_new_non_blocking"));
    assert_null(GetProcAddress(library, "ptxjit_text_printf"));
}

/* Its kernel stores VALUE. */
static void expect_stored(const char *file, const char *folder, unsigned value) {
    ptxjit_cuda_source *source = read_cuda(file);
    CUDA(source, add_include_dir, folder);
    EXPECT_CONTAINS(ptx_of(source, NULL), formatted(", %u;", value));
}

#define KERNEL "\r\nextern \"C\" __global__ void k(int *out) { *out = VALUE; }\r\n"

TEST(nvrtc_and_its_cache_follow_windows_paths) {
    const char *folder = with_backslashes(scratch_path("inc"));
    const char *file = with_backslashes(write_text("src/k.cu", "#include \"sub\\A.h\"" KERNEL));
    write_text("src/sub/a.h", "#include \"..\\b.h\"\r\n");
    write_text("src/b.h", "#include <c.h>\r\n");
    write_text("inc/c.h", "#define VALUE 111\r\n");
    expect_stored(file, folder, 111);
    assert_int_equal(cache_file_count(), 2);
    edit_unnoticed("inc/c.h", "#define VALUE 222\r\n");
    expect_stored(file, folder, 222);
    edit_unnoticed("src/b.h", "#define VALUE 333\r\n");
    expect_stored(file, folder, 333);
}

/* MSVC also looks beside each file that led to the including one. */
TEST(nvrtc_looks_only_beside_the_including_file) {
    const char *file = write_text("src/k.cu", "#include \"sub/a.h\"" KERNEL);
    write_text("src/sub/a.h", "#include \"b.h\"\r\n");
    write_text("src/b.h", "#define VALUE 111\r\n");
    write_text("inc/b.h", "#define VALUE 222\r\n");
    expect_stored(file, scratch_path("inc"), 222);
}

TEST(nvrtc_reads_headers_from_unicode_folders) {
    const char *folder = make_folder(scratch_path(WIDE_NAME));
    const char *file = write_text(WIDE_NAME "/k.cu", "#include \"a.h\"" KERNEL);
    write_text(WIDE_NAME "/a.h", "#include <b.h>\r\n");
    write_text(WIDE_NAME "/b.h", "#define VALUE 111\r\n");
    expect_stored(file, folder, 111);

    file = write_text(WIDE_NAME "/é.cu", "#include \"a.h\"\r\n\r\nwrong;" KERNEL);
    ptxjit_cuda_source *source = read_cuda(file);
    CUDA(source, add_flag, formatted("-I%s", folder));
    EXPECT_ERROR(try_cuda(source, NULL), PTXJIT_STATUS_COMPILE_FAILED, file);
    assert_string_equal(ptxjit_error_file(last_error()), file);
    assert_int_equal(ptxjit_error_line(last_error()), 3);
}

TEST(an_include_with_a_unicode_name_is_an_error) {
    write_text("é.h", "#define VALUE 111\r\n");
    ptxjit_cuda_source *source = read_cuda(write_text("k.cu", "#include \"é.h\"" KERNEL));
    EXPECT_ERROR(try_cuda(source, NULL), PTXJIT_STATUS_COMPILE_FAILED, "cannot open source file");
}

TEST(a_missing_unicode_folder_is_not_taken_for_another) {
    write_text("inc__/a.h", "#define VALUE 111\r\n");
    ptxjit_cuda_source *source = new_cuda("#include <a.h>" KERNEL);
    CUDA(source, add_include_dir, scratch_path("incé"));
    EXPECT_ERROR(try_cuda(source, NULL), PTXJIT_STATUS_COMPILE_FAILED, "a.h");
}

TEST(what_a_utf16_header_includes_is_never_stale) {
    static const wchar_t header[] = L"\xFEFF#include \"b.h\"\r\n";
    write_bytes(scratch_path("a.h"), header, sizeof header - sizeof *header, 0);
    write_text("b.h", "#define VALUE 111\r\n");
    const char *file = write_text("k.cu", "#include \"a.h\"" KERNEL);
    expect_stored(file, scratch_path("none"), 111);
    edit_unnoticed("b.h", "#define VALUE 222\r\n");
    expect_stored(file, scratch_path("none"), 222);
}

TEST(standard_headers_and_the_one_kernel_route_work) {
    ptxjit_cuda_source *source = new_cuda(
        "#include <cstdint>\n#include <cmath>\n#include <cuda_fp16.h>\n#include <vector_types.h>\n"
        "static_assert(sizeof(int64_t) == 8 && sizeof(uintptr_t) == 8 && sizeof(size_t) == 8);\n"
        "#include <climits>\n"
        "static_assert(LONG_MAX == long(~0UL >> 1) && ULONG_MAX == ~0UL && sizeof(ssize_t) == 8);\n"
        "static_assert(INT64_MAX == 0x7FFFFFFFFFFFFFFF && sizeof(INT64_C(1)) == 8);\n"
        "template <class T> __global__ void k(T *x) { *x = T(std::sqrt(float(*x))); }\n"
        "extern \"C\" __global__ void plain(int *x) { *x = 1; }");
    get_kernel(load_cuda(gpu, source, NULL), "k<__half>");
    CUDA(source, set_one_kernel, true);
    get_kernel(load_cuda(gpu, source, NULL), "plain");
}

RUN_TESTS(CACHED_TEST(files_load_from_unicode_and_long_paths),
          CACHED_TEST(the_cache_and_ptxas_work_for_a_user_with_a_unicode_name),
          CACHED_TEST(ptxas_is_found_on_the_path_and_without_its_suffix),
          CACHED_TEST(racing_writers_leave_one_whole_file),
          CACHED_TEST(arguments_reach_a_program_as_they_are), T(the_driver_is_nvcuda),
          CACHED_TEST(the_dll_exports_the_public_functions_alone),
          CACHED_TEST(nvrtc_and_its_cache_follow_windows_paths),
          CACHED_TEST(nvrtc_looks_only_beside_the_including_file),
          CACHED_TEST(nvrtc_reads_headers_from_unicode_folders),
          CACHED_TEST(an_include_with_a_unicode_name_is_an_error),
          CACHED_TEST(a_missing_unicode_folder_is_not_taken_for_another),
          CACHED_TEST(what_a_utf16_header_includes_is_never_stale),
          CACHED_TEST(standard_headers_and_the_one_kernel_route_work))
