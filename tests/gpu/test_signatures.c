/* The signatures that we read, against cuFuncGetParamInfo. */
#include "raw_driver.h"

#include <glob.h>
#include <stdio.h>

static bool agrees(const ptxjit_kernel *kernel) {
    const ptxjit_signature *signature = ptxjit_kernel_signature(kernel);
    CHECK(signature, "%s has no signature", ptxjit_kernel_name(kernel));
    size_t count = ptxjit_signature_param_count(signature);
    for (size_t i = 0; i <= count; i++) {
        size_t offset = 0, size = 0;
        raw_enter();
        CUresult result = RAW(cuFuncGetParamInfo)(ptxjit_kernel_raw(kernel), i, &offset, &size);
        raw_leave();
        size_t ours = i < count ? ptxjit_symbol_size(ptxjit_signature_param(signature, i)) : 0;
        if (i < count ? result != CUDA_SUCCESS || size != ours
                      : result != CUDA_ERROR_INVALID_VALUE) {
            printf("%s, index %zu of %zu: we hold %zu bytes, and the driver %zu with result %d\n",
                   ptxjit_kernel_name(kernel), i, count, ours, size, (int)result);
            return false;
        }
    }
    return true;
}

static size_t count_disagreements(const char *path) {
    ptxjit_module *module = NULL;
    EXPECT_OK(ptxjit_module_load_file(gpu, path, new_options(PTXJIT_LOAD_MODE_EAGER), &module,
                                      error_slot()));
    own(OWNED_MODULE, module);
    size_t count = ptxjit_module_signature_count(module), faults = 0;
    CHECK(count > 0, "%s has no kernels", path);
    for (size_t i = 0; i < count; i++) {
        ptxjit_kernel *kernel =
            get_kernel(module, ptxjit_signature_name(ptxjit_module_signature(module, i)));
        faults += !agrees(kernel);
        release(kernel);
    }
    printf("%s: %zu of %zu kernels agree\n", path, count - faults, count);
    release(module);
    return faults;
}

static void every_kernel_of_the_real_input_agrees(void) {
    need_ptx_version(90);
    glob_t files;
    const char *pattern = real_path("*.ptx");
    CHECK(glob(pattern, 0, NULL, &files) == 0, "nothing matches %s", pattern);
    size_t faults = 0;
    for (size_t i = 0; i < files.gl_pathc; i++) {
        faults += count_disagreements(files.gl_pathv[i]);
    }
    globfree(&files);
    CHECK_EQUAL(faults, 0);
}

static void cubins_and_unusual_parameters_agree(void) {
    need_ptx_version(90);
    need_sm_90();
    const char *names[] = {"kernels/launch.ptx", "kernels/launch.cubin", "saxpy.cubin", "saxpy.so",
                           "cuda12/default.fatbin"};
    size_t faults = 0;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        /* Not every machine can build the last. */
        if (i + 1 < COUNT_OF(names) || image_exists(names[i])) {
            faults += count_disagreements(image_path(names[i]));
        }
    }
    CHECK_EQUAL(faults, 0);
}

int main(void) {
    gpu_begin();
    GPU_CASE(cubins_and_unusual_parameters_agree);
    GPU_CASE(every_kernel_of_the_real_input_agrees);
    return gpu_end();
}
