/* A cache that was warmed without a GPU serves a process that cannot compile. */
#include "ahead.h"

#include "support/slicing_cases.h"

#include <glob.h>
#include <stdio.h>
#include <string.h>

static const char *real_file;
static const slicing_case *fixture;
static ptxjit_load_mode mode;

static void every_kernel_loads(void) {
    need_sm_90();
    ptxjit_module *module = NULL;
    EXPECT_OK(ptxjit_module_load_file(gpu, real_file, new_options(mode), &module, error_slot()));
    own(OWNED_MODULE, module);
    size_t count = ptxjit_module_signature_count(module);
    CHECK(count, "the module has no kernels");
    for (size_t i = 0; i < count; i++) {
        release(get_kernel(module, ptxjit_signature_name(ptxjit_module_signature(module, i))));
    }
    expect_all_from_cache(module);
    printf("        %zu kernels, all from the cache:\n", count);
}

static void fixture_gives_its_number(void) {
    need_sm_90();
    ptxjit_module *module = load_in(gpu, fixture->text, mode);
    ptxjit_buffer *number = new_buffer(gpu, sizeof(uint32_t));
    for (size_t i = 0; i < fixture->run.count; i++) {
        launch_on(get_kernel(module, fixture->run.names[i]), number, NULL);
    }
    expect_all_from_cache(module);
    CHECK_EQUAL(read_u32(number), fixture->expect);
}

/* The control: it shows that nothing else could have compiled the other cases. */
static void without_the_cache_nothing_loads(void) {
    ptxjit_ptxas *ptxas = NULL;
    EXPECT_ERROR(ptxjit_ptxas_find(NULL, &ptxas, error_slot()), PTXJIT_STATUS_NO_PTXAS, "");
    ptxjit_options *options = new_options(PTXJIT_LOAD_MODE_LAZY);
    SET_OPTION(options, use_disk_cache, false);
    ptxjit_module *module = NULL;
    ptxjit_kernel *kernel = NULL;
    EXPECT_OK(
        ptxjit_module_load_file(gpu, real_path("binary.ptx"), options, &module, error_slot()));
    own(OWNED_MODULE, module);
    ptxjit_status status = ptxjit_module_get_kernel(module, "badd_f32", &kernel, error_slot());
    ptxjit_kernel_free(kernel);
    CHECK_MODULE(module, status != PTXJIT_STATUS_OK);
    printf("        %s: %s\n", ptxjit_status_name(status), last_message());
}

static void in_both_modes(const char *path, void (*body)(void)) {
    const ptxjit_load_mode modes[] = {PTXJIT_LOAD_MODE_LAZY, PTXJIT_LOAD_MODE_EAGER};
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        char name[256];
        mode = modes[i];
        (void)snprintf(name, sizeof name, "%s, %s", strrchr(path, '/') + 1,
                       ptxjit_load_mode_name(mode));
        gpu_case(name, body);
    }
}

int main(void) {
    gpu_begin_without_compilers();
    GPU_CASE(without_the_cache_nothing_loads);

    glob_t files;
    CHECK(glob(real_path("*.ptx"), 0, NULL, &files) == 0, "there is no real input");
    for (size_t i = 0; i < files.gl_pathc; i++) {
        real_file = files.gl_pathv[i];
        in_both_modes(real_file, every_kernel_loads);
    }
    globfree(&files);

    size_t count = 0;
    slicing_case *cases = slicing_cases_read(&count);
    CHECK(cases, "the slicing cases could not be read");
    for (fixture = cases; fixture < cases + count; fixture++) {
        in_both_modes(fixture->path, fixture_gives_its_number);
    }
    slicing_cases_free(cases, count);
    return gpu_end();
}
