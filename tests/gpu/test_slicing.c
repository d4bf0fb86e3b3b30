/* Every slicing case gives its number in every mode, however the driver loads modules. */
#include "gpu_test.h"

#include "support/slicing_cases.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const slicing_case *current;
static ptxjit_load_mode mode;

static void run_current(void) {
    ptxjit_module *module = load_in(gpu, current->text, mode);
    ptxjit_buffer *number = new_buffer(gpu, sizeof(uint32_t));
    for (size_t i = 0; i < current->run.count; i++) {
        launch_on(get_kernel(module, current->run.names[i]), number, NULL);
    }
    CHECK_EQUAL(read_u32(number), current->expect);
}

static void all_again_with_eager_module_loading(void) {
    expect_rerun_passes("EAGER");
}

int main(int argc, char **argv) {
    const char *loading = argc > 1 ? argv[1] : "LAZY";
    setenv("CUDA_MODULE_LOADING", loading, 1);
    gpu_begin();
    size_t count = 0;
    slicing_case *cases = slicing_cases_read(&count);
    CHECK(cases, "the slicing cases could not be read");
    for (current = cases; current < cases + count; current++) {
        for (size_t i = 0; i < COUNT_OF(all_modes); i++) {
            mode = all_modes[i];
            char name[256];
            (void)snprintf(name, sizeof name, "%s, %s, CUDA_MODULE_LOADING=%s",
                           strrchr(current->path, '/') + 1, ptxjit_load_mode_name(mode), loading);
            gpu_case(name, run_current);
        }
    }
    slicing_cases_free(cases, count);
    if (argc == 1) {
        GPU_CASE(all_again_with_eager_module_loading);
    }
    return gpu_end();
}
