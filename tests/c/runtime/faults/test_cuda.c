/* Faults around NVRTC, nvcc and nvJitLink. Their own allocations are not failed. */
#include "steps.h"
#include "support/cuda_sources.h"

#include <stdlib.h>

static const char text[] =
    "#include \"held.h\"\n"
    "template <int N> __global__ void add(unsigned *out) { *out = value += N; }\n" STORING("1");

static ptxjit_cuda_source *step_source(const char *code, bool for_nvcc) {
    const char *header = "__device__ unsigned value = VALUE;";
    ptxjit_cuda_source *source = NULL;
    STEP(ptxjit_cuda_source_new(code, strlen(code), "test.cu", &source, error_slot()));
    own(OWNED_CUDA_SOURCE, source);
    STEP(ptxjit_cuda_source_add_header(source, "held.h", header, strlen(header), error_slot()));
    STEP(ptxjit_cuda_source_define(source, "VALUE", "5", error_slot()));
    STEP(ptxjit_cuda_source_set_nvcc_compatible(source, for_nvcc, error_slot()));
    return source;
}

static ptxjit_module *step_load_cuda(const ptxjit_cuda_source *source) {
    ptxjit_module *module = NULL;
    STEP(ptxjit_module_load_cuda(gpu, source, NULL, &module, error_slot()));
    return own(OWNED_MODULE, module);
}

/* After the first round the cache has every compile, which keeps the rest quick. */
static void load_and_instantiate(void) {
    ptxjit_module *module = step_load_cuda(step_source(text, false));
    STEP(ptxjit_module_instantiate(module, (const char *[]){"add<1>"}, 1, error_slot()));
    step_run(module, "add<1>");
    assert_int_equal(step_read_variable(module, "value"), 5);
    ptxjit_kernel *second = NULL;
    STEP_FAILS(ptxjit_module_get_kernel(module, "add<2>", &second, error_slot()),
               PTXJIT_STATUS_SHARED_VARIABLE);
    step_report(module);
}

TEST(instances) {
    sweep(load_and_instantiate);
}

static void load_one_kernel(void) {
    ptxjit_cuda_source *source = step_source(text, false);
    STEP(ptxjit_cuda_source_set_one_kernel(source, true, error_slot()));
    ptxjit_module *module = step_load_cuda(source);
    step_run(module, "k");
    STEP(INSTANTIATE(module, "add<1>", "add<2>"));
    step_run(module, "add<2>");
    assert_int_equal(step_read_variable(module, "value"), 5);
}

TEST(one_kernel_and_shared_instances) {
    sweep(load_one_kernel);
}

static void compile_with_headers(void) {
    ptxjit_cuda_source *source =
        step_source("#include <far.h>\n#include <cstdint>\nnamespace ops { template <int> "
                    "__global__ void t() {} }\n" STORING("FAR"),
                    true);
    const char *folder = scratch_path("include");
    STEP(ptxjit_cuda_source_add_include_dir(source, folder, error_slot()));
    STEP(ptxjit_cuda_source_add_flag(source, "-w", error_slot()));
    STEP(ptxjit_cuda_source_add_instance(source, "t<1>", error_slot()));
    ptxjit_compiled *compiled = NULL;
    STEP(ptxjit_cuda_source_compile(source, PTXJIT_IMAGE_KIND_PTX, SM(90), NULL, &compiled,
                                    error_slot()));
    EXPECT_AS_EVER(ptxjit_compiled_data(own(OWNED_COMPILED, compiled)));
}

TEST(compiling_without_the_cache) {
    write_text("include/far.h", "\xEF\xBB\xBF#define FAR 3\n");
    setenv("PTXJIT_CACHE_DISABLE", "1", 1);
    sweep(compile_with_headers);
}

/* The real one would take half a second each time. */
static const char quick_nvcc[] =
    "#!/bin/sh\necho 'release 13.0, V13.0.88'\nfor each; do case $each in\n"
    "--output-file=*) echo '.entry k' >\"${each#*=}\" ;;\n"
    "--keep-dir=*) echo '__ptxjit_addresses[0] = (k);' >\"${each#*=}/ptxjit_source.cudafe1.gpu\" "
    ";;\n"
    "esac; done\ncat \"$HEADER\" >/dev/null\n";

static void compile_by_nvcc(void) {
    ptxjit_cuda_source *source = step_source("#include <vector>", true);
    ptxjit_compiled *compiled = NULL;
    ptxjit_nvcc *nvcc = NULL;
    STEP(ptxjit_nvcc_find(NULL, &nvcc, error_slot()));
    ptxjit_nvcc_free(nvcc);
    STEP(ptxjit_cuda_source_add_instance(source, "k", error_slot()));
    STEP(ptxjit_cuda_source_compile(source, PTXJIT_IMAGE_KIND_PTX, SM(90), NULL, &compiled,
                                    error_slot()));
    EXPECT_AS_EVER(ptxjit_compiled_symbol(own(OWNED_COMPILED, compiled), "k"));
}

TEST(going_on_to_nvcc) {
    write_bytes(scratch_path("nvcc"), quick_nvcc, strlen(quick_nvcc), 0755);
    setenv("PTXJIT_NVCC", scratch_path("nvcc"), 1);
    setenv("HEADER", write_text("crt/host_config.h", ""), 1);
    sweep(compile_by_nvcc);
    setenv("PTXJIT_CACHE_DISABLE", "1", 1);
    sweep(compile_by_nvcc);
    unsetenv("PTXJIT_NVCC");
}

static void link_with_lto(void) {
    ptxjit_cuda_source *source = step_source(text, false);
    const char *object = image_path("lto.fatbin");
    ptxjit_linker *linker = NULL;
    ptxjit_linked *linked = NULL;
    STEP(ptxjit_linker_new_lto(SM(90), NULL, &linker, error_slot()));
    own(OWNED_LINKER, linker);
    STEP(ptxjit_linker_add_cuda(linker, source, error_slot()));
    STEP(ptxjit_linker_add_file(linker, object, error_slot()));
    STEP(ptxjit_linker_link(linker, &linked, error_slot()));
    EXPECT_AS_EVER(ptxjit_linked_text(own(OWNED_LINKED, linked)));
}

TEST(linking) {
    sweep(link_with_lto);
}

static void find_and_warm(void) {
    ptxjit_nvrtc *nvrtc = NULL;
    ptxjit_disk_cache *cache = NULL;
    ptxjit_cuda_source *source = step_source(STORING("1"), false);
    STEP(ptxjit_nvrtc_find(NULL, &nvrtc, error_slot()));
    EXPECT_AS_EVER(ptxjit_nvrtc_include_dir(nvrtc, 1));
    ptxjit_nvrtc_free(nvrtc);
    STEP(ptxjit_disk_cache_new(NULL, &cache, error_slot()));
    STEP(ptxjit_disk_cache_warm_cuda(cache, source, SM(90), NULL, NULL, NULL, error_slot()));
    ptxjit_disk_cache_free(cache);
}

TEST(finding_and_warming) {
    setenv("PTXJIT_PTXAS", quick_ptxas("13.0.88"), 1);
    sweep(find_and_warm);
}

RUN_TESTS(CACHED_TEST(instances), CACHED_TEST(one_kernel_and_shared_instances),
          CACHED_TEST(compiling_without_the_cache), CACHED_TEST(going_on_to_nvcc),
          CACHED_TEST(linking), CACHED_TEST(finding_and_warming))
