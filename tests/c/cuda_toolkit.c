/* Finding NVRTC, and linking with the nvJitLink beside it. Neither needs a driver. */
#include "support/cuda_sources.h"
#include "unit_test.h"

#include <unistd.h>

static const char *const variables[] = {"PTXJIT_NVRTC", "CUDA_HOME",      "CUDA_PATH",
                                        "PYTHONPATH",   "VIRTUAL_ENV",    "CONDA_PREFIX",
                                        "PATH",         "LD_LIBRARY_PATH"};

static const char *absolute(const char *path) {
    return own(OWNED_MEMORY, realpath(path, NULL));
}

/* With only this variable set. Gives the version, the first folder of headers, and nvJitLink. */
static ptxjit_status find_by(const char *variable, const char *value, const char **found) {
    const char *before[COUNT_OF(variables)];
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        before[i] = getenv(variables[i]) ? formatted("%s", getenv(variables[i])) : NULL;
        unsetenv(variables[i]);
    }
    setenv(variable, value, 1);
    ptxjit_nvrtc *nvrtc = NULL;
    ptxjit_status status = ptxjit_nvrtc_find(NULL, &nvrtc, error_slot());
    *found =
        formatted("%s %s %s", ptxjit_nvrtc_version(nvrtc),
                  nvrtc ? ptxjit_nvrtc_include_dir(nvrtc, 0) : "", ptxjit_nvrtc_linker_path(nvrtc));
    ptxjit_nvrtc_free(nvrtc);
    unsetenv(variable);
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        if (before[i]) {
            setenv(variables[i], before[i], 1);
        }
    }
    return status;
}

TEST(each_kind_of_root_gives_its_own_headers_and_linker) {
    const char *toolkit = absolute(".tools/cuda"), *wheels = absolute(OLDER_NVRTC);
    write_text("conda [1]/targets/x86_64-linux/.keep", "");
    assert_int_equal(
        symlink(formatted("%s/lib", toolkit), scratch_path("conda [1]/targets/x86_64-linux/lib")),
        0);
    const struct {
        const char *variable, *value, *start, *linker;
    } rows[] = {
        {"PTXJIT_NVRTC", ".tools/cuda/lib/libnvrtc.so.13", formatted("13.0 %s/include ", toolkit),
         "libnvJitLink.so.13"},
        {"CUDA_HOME", toolkit, formatted("13.0 %s/include ", toolkit), "libnvJitLink.so.13"},
        {"CUDA_PATH", toolkit, "13.0", "libnvJitLink.so.13"},
        {"CONDA_PREFIX", scratch_path("conda [1]"), "13.0", "libnvJitLink.so.13"},
        {"LD_LIBRARY_PATH", formatted("/nowhere:%s/lib", toolkit), "13.0", "libnvJitLink.so.13"},
        {"VIRTUAL_ENV", wheels, formatted("12.9 %s/", wheels), "nvjitlink/lib/libnvJitLink.so.12"},
        {"PATH", formatted("%s/bin", wheels), "12.9", "libnvJitLink.so.12"},
        {"PTXJIT_NVRTC", NEWER_NVRTC, formatted("13.5 %s/nvrtc-headers-", cache_folder()), ""},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const char *found = NULL;
        EXPECT_OK(find_by(rows[i].variable, rows[i].value, &found));
        EXPECT_CONTAINS(found, rows[i].start);
        EXPECT_CONTAINS(found, rows[i].linker);
    }
}

/* A root of links to the newest NVRTC, under the release `minor`, and to the runtime's headers. */
static const char *make_root(const char *minor) {
    ptxjit_nvrtc *newest = NULL;
    EXPECT_OK(ptxjit_nvrtc_find(with_nvrtc(NEWER_NVRTC), &newest, error_slot()));
    const char *library = formatted("%s", ptxjit_nvrtc_path(newest));
    ptxjit_nvrtc_free(newest);
    write_text("root/lib/.keep", "");
    write_text("root/include/.keep", "");
    const char *links[][2] = {
        {library, "root/lib/libnvrtc.so.13"},
        {formatted("%.*s-builtins.so.13.5", (int)(strlen(library) - strlen(".so.13")), library),
         formatted("root/lib/libnvrtc-builtins.so.13.%s", minor)},
        {absolute(".tools/cuda-newer/include/cuda_fp16.h"), "root/include/cuda_fp16.h"}};
    for (size_t i = 0; i < COUNT_OF(links); i++) {
        assert_int_equal(symlink(links[i][0], scratch_path(links[i][1])), 0);
    }
    return scratch_path("root");
}

TEST(nvrtcs_own_headers_fill_in_for_missing_ones) {
    ptxjit_cuda_source *source = new_cuda(
        "#include <cooperative_groups.h>\n#include <cuda/std/limits>\n#include <mma.h>\n" STORING(
            "1"));
    CUDA(source, set_compiler, PTXJIT_CUDA_COMPILER_NVRTC);
    EXPECT_OK(try_cuda(source, with_nvrtc(make_root("5"))));
    EXPECT_ERROR(try_cuda(source, with_nvrtc(OLDER_NVRTC)), PTXJIT_STATUS_COMPILE_FAILED,
                 "nvidia-cuda-crt");
}

TEST(a_minor_version_may_have_two_digits) {
    const char *found = NULL;
    EXPECT_OK(find_by("PTXJIT_NVRTC", make_root("10"), &found));
    EXPECT_CONTAINS(found, "13.10 ");
}

TEST(a_missing_nvrtc_is_explained) {
    const char *found = NULL;
    EXPECT_ERROR(find_by("PTXJIT_NVRTC", scratch_path("."), &found), PTXJIT_STATUS_NO_NVRTC,
                 "PTXJIT_NVRTC names");
    EXPECT_ERROR(find_by("PTXJIT_NVRTC", write_text("libnvrtc.so.13", "text"), &found),
                 PTXJIT_STATUS_NO_NVRTC, "cannot open");
    EXPECT_ERROR(find_by("PTXJIT_NVRTC", ".tools/cuda/lib/libnvJitLink.so.13", &found),
                 PTXJIT_STATUS_NO_NVRTC, "has no nvrtcVersion");
    if (find_by("CUDA_HOME", "/nowhere", &found) == PTXJIT_STATUS_OK) {
        print_message("SKIPPED the list of places, since this machine has NVRTC installed\n");
        return;
    }
    EXPECT_CONTAINS(last_message(), "CUDA_HOME (/nowhere)");
    EXPECT_CONTAINS(last_message(), "/usr/local/cuda");
    EXPECT_CONTAINS(last_message(), "pip install nvidia-cuda-nvrtc");
}

static const char caller[] =
    "__constant__ float gain = 3;\n__device__ float users_function(float);\n"
    "extern \"C\" __global__ void apply(float *x) { *x = users_function(*x) * gain; }";
static const char callee[] = "__device__ float users_function(float x) { return x * x + 1; }";

static bool linked_has(const ptxjit_linked *linked, const char *words) {
    return memmem(ptxjit_linked_cubin(linked), ptxjit_linked_cubin_size(linked), words,
                  strlen(words));
}

static void add_compiled(ptxjit_linker *linker, const char *text, ptxjit_image_kind kind,
                         const ptxjit_options *options) {
    ptxjit_cuda_source *source = new_cuda(text);
    CUDA(source, add_flag, "-rdc=true");
    ptxjit_compiled *compiled = compile_cuda(source, kind, options);
    EXPECT_OK(ptxjit_linker_add(linker, ptxjit_compiled_data(compiled),
                                ptxjit_compiled_size(compiled), "part", error_slot()));
}

TEST(a_function_is_inlined_only_from_link_time_ir) {
    const ptxjit_image_kind kinds[] = {PTXJIT_IMAGE_KIND_NVVM, PTXJIT_IMAGE_KIND_PTX,
                                       PTXJIT_IMAGE_KIND_CUBIN};
    for (size_t i = 0; i < 2 * COUNT_OF(kinds); i++) {
        const ptxjit_options *options = i % 2 ? with_nvrtc(OLDER_NVRTC) : NULL;
        ptxjit_linker *linker = new_lto_linker(options);
        add_compiled(linker, caller, PTXJIT_IMAGE_KIND_NVVM, options);
        EXPECT_ERROR(try_link(linker), PTXJIT_STATUS_LINK_FAILED, "users_function(float)");
        add_compiled(linker, callee, kinds[i / 2], options);
        ptxjit_linked *linked = link_inputs(linker);
        assert_int_equal(linked_arch(linked), 90);
        assert_true(linked_has(linked, "gain") && linked_has(linked, ".text.apply"));
        assert_int_equal(linked_has(linked, ".text._Z14users_functionf"), i / 2 > 0);
    }
}

TEST(every_nvjitlink_links) {
    const char *roots[] = {OLDEST_NVRTCS};
    for (size_t i = 0; i < COUNT_OF(roots); i++) {
        ptxjit_linker *linker = new_lto_linker(with_nvrtc(roots[i]));
        EXPECT_OK(ptxjit_linker_add_cuda(linker, new_cuda(caller), error_slot()));
        EXPECT_OK(ptxjit_linker_add_cuda(linker, new_cuda(callee), error_slot()));
        assert_true(linked_has(link_inputs(linker), ".text.apply"));
    }
}

TEST(sources_of_both_compilers_link) {
    ptxjit_linker *linker = new_lto_linker(NULL);
    EXPECT_OK(ptxjit_linker_add_cuda(
        linker, new_cuda(formatted("%s\nint main() { apply<<<1, 1>>>(0); }", caller)),
        error_slot()));
    EXPECT_OK(ptxjit_linker_add_cuda(linker, new_cuda(callee), error_slot()));
    ptxjit_linked *linked = link_inputs(linker);
    EXPECT_CONTAINS(ptxjit_linked_text(linked), "IR from nvcc");
    assert_true(linked_has(linked, ".text.apply") &&
                !linked_has(linked, ".text._Z14users_functionf"));
}

TEST(nvccs_ir_shares_its_functions_and_variables) {
    ptxjit_linker *linker = new_lto_linker(NULL);
    const char *texts[] = {caller,
                           "extern __device__ float offset;\n__device__ float users_function(float "
                           "x) { return x + offset; }",
                           "__device__ float offset = 2;"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        ptxjit_cuda_source *source = new_cuda(texts[i]);
        CUDA(source, set_compiler, PTXJIT_CUDA_COMPILER_NVCC);
        EXPECT_OK(ptxjit_linker_add_cuda(linker, source, error_slot()));
    }
    ptxjit_linked *linked = link_inputs(linker);
    assert_true(linked_has(linked, "offset") && !linked_has(linked, "offset$"));
}

TEST(an_object_from_nvcc_links_with_our_own_compile) {
    ptxjit_linker *linker = new_lto_linker(NULL);
    EXPECT_OK(add_image(linker, "lto-a.obj"));
    EXPECT_OK(ptxjit_linker_add_cuda(linker, read_cuda("tests/images/b.cu"), error_slot()));
    ptxjit_linked *linked = link_inputs(linker);
    EXPECT_CONTAINS(ptxjit_linked_text(linked), "NVVM IR for sm_80");
    assert_true(linked_has(linked, ".text.linked"));

    EXPECT_OK(ptxjit_linker_add_cuda(linker, read_cuda("tests/images/b.cu"), error_slot()));
    EXPECT_ERROR(try_link(linker), PTXJIT_STATUS_LINK_FAILED, "");
}

TEST(what_a_link_cannot_honour_is_refused) {
    ptxjit_linker *linker = new_lto_linker(NULL), *none = NULL;
    EXPECT_ERROR(try_link(linker), PTXJIT_STATUS_INVALID_ARGUMENT, "nothing to link");
    EXPECT_OK(ptxjit_linker_add_cuda(linker, new_cuda(caller), error_slot()));
    ptxjit_cuda_source *fast = new_cuda(callee);
    CUDA(fast, set_fast_math, true);
    EXPECT_ERROR(ptxjit_linker_add_cuda(linker, fast, error_slot()), PTXJIT_STATUS_OPTION_CONFLICT,
                 "maths flags");
    EXPECT_ERROR(add_image(linker, "rows/ptx100.fatbin"), PTXJIT_STATUS_NO_IMAGE, "newer GPU");
    EXPECT_OK(ptxjit_linker_add_cuda(linker, new_cuda(callee), error_slot()));
    EXPECT_OK(try_link(linker));
    EXPECT_ERROR(ptxjit_linker_new_lto(SM(90), with_nvrtc(NEWER_NVRTC), &none, error_slot()),
                 PTXJIT_STATUS_NO_NVRTC, "nvidia-nvjitlink");
}

TEST(an_object_brings_its_maths_flags) {
    ptxjit_linker *linker = new_lto_linker(NULL);
    EXPECT_OK(add_image(linker, "lto-b-unfused.obj"));
    EXPECT_ERROR(add_image(linker, "lto-a.obj"), PTXJIT_STATUS_OPTION_CONFLICT, "maths flags");
    ptxjit_cuda_source *source = read_cuda("tests/images/a.cu");
    CUDA(source, set_fused_multiply_add, false);
    EXPECT_OK(ptxjit_linker_add_cuda(linker, source, error_slot()));
    EXPECT_OK(try_link(linker));
}

RUN_UNIT_TESTS(CACHE_TEST(each_kind_of_root_gives_its_own_headers_and_linker),
               CACHE_TEST(nvrtcs_own_headers_fill_in_for_missing_ones),
               CACHE_TEST(a_minor_version_may_have_two_digits),
               CACHE_TEST(a_missing_nvrtc_is_explained),
               CACHE_TEST(a_function_is_inlined_only_from_link_time_ir),
               CACHE_TEST(every_nvjitlink_links), CACHE_TEST(sources_of_both_compilers_link),
               CACHE_TEST(nvccs_ir_shares_its_functions_and_variables),
               CACHE_TEST(an_object_from_nvcc_links_with_our_own_compile),
               CACHE_TEST(what_a_link_cannot_honour_is_refused),
               CACHE_TEST(an_object_brings_its_maths_flags))
