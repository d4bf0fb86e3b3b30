/* Running what comes in cubins, fatbins and host files. */
#include "image_kernels.h"
#include "raw_driver.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The file of the running case. */
static const char *file;

static ptxjit_image_kind kind_of(const ptxjit_module *module) {
    return ptxjit_report_image_kind(get_report(module));
}

static void need_the_file(void) {
    if (strstr(file, "cuda12") && !image_exists(file)) {
        gpu_skip("CUDA 12's nvcc was not there to build it");
    }
}

static void its_cubin_runs(void) {
    need_sm_90();
    need_the_file();
    ptxjit_module *module = load_image(gpu, file, NULL);
    CHECK_MODULE(module, kind_of(module) == PTXJIT_IMAGE_KIND_CUBIN);
    expect_saxpy_works(module);
}

/* Our library reads the variable at each load. The driver read it when it started. */
static void its_ptx_runs(void) {
    need_ptx_version(90);
    need_the_file();
    ptxjit_module *module = NULL;
    const char *path = image_path(file);
    setenv("CUDA_FORCE_PTX_JIT", "1", 1);
    ptxjit_status status = ptxjit_module_load_file(gpu, path, NULL, &module, error_slot());
    unsetenv("CUDA_FORCE_PTX_JIT");
    EXPECT_OK(status);
    own(OWNED_MODULE, module);
    CHECK_MODULE(module, kind_of(module) == PTXJIT_IMAGE_KIND_PTX);
    expect_saxpy_works(module);
}

static void file_case(const char *name, const char *what, void (*body)(void)) {
    char title[128];
    (void)snprintf(title, sizeof title, "%s (%s)", what, name);
    file = name;
    gpu_case(title, body);
}

static void each_fatbin_of_a_library_runs(void) {
    need_sm_90();
    ptxjit_options *options = new_options(PTXJIT_LOAD_MODE_LAZY);
    SET_OPTION(options, fatbin, 0);
    expect_saxpy_works(load_image(gpu, "two.so", options));
    SET_OPTION(options, fatbin, 1);
    CHECK_EQUAL(word_from(load_image(gpu, "two.so", options), "other"), 5);
}

static CUmodule driver_module(const char *name) {
    CUmodule module = NULL;
    CHECK_EQUAL(raw_load(name, NULL, &module), CUDA_SUCCESS);
    return module;
}

static uint32_t registers_like_the_drivers(const char *name, ptxjit_load_mode expected_mode) {
    CUmodule theirs = driver_module(name);
    CUfunction function = NULL;
    int expected = 0;
    RAW_OK(cuModuleGetFunction, &function, theirs, "hungry");
    RAW_OK(cuFuncGetAttribute, &expected, CU_FUNC_ATTRIBUTE_NUM_REGS, function);
    RAW_OK(cuModuleUnload, theirs);

    ptxjit_module *module = load_image(gpu, name, NULL);
    uint32_t count = kernel_attribute(get_kernel(module, "hungry"), CU_FUNC_ATTRIBUTE_NUM_REGS);
    CHECK(count == (uint32_t)expected, "%s: %u registers, but %d from the driver", name, count,
          expected);
    CHECK_MODULE(module, ptxjit_report_mode(get_report(module)) == expected_mode);
    return count;
}

static void stored_options_give_the_drivers_registers(void) {
    need_ptx_version(90);
    uint32_t plain = registers_like_the_drivers("options/plain.fatbin", PTXJIT_LOAD_MODE_LAZY);
    uint32_t capped = registers_like_the_drivers("options/maxreg.fatbin", PTXJIT_LOAD_MODE_LAZY);
    CHECK(capped <= 32 && plain > 40, "%u registers with the cap, and %u without", capped, plain);
    registers_like_the_drivers("options/lineinfo.fatbin", PTXJIT_LOAD_MODE_LAZY);
    registers_like_the_drivers("options/fmad.fatbin", PTXJIT_LOAD_MODE_WHOLE);
    registers_like_the_drivers("options/debug.fatbin", PTXJIT_LOAD_MODE_WHOLE);
}

static uint32_t result_like_the_drivers(const char *name) {
    CUmodule theirs = driver_module(name);
    ptxjit_buffer *operands = mul_add_operands();
    raw_run(theirs, "mul_add", operands);
    RAW_OK(cuModuleUnload, theirs);
    uint32_t bits = mul_add_result(load_image(gpu, name, NULL));
    CHECK(bits == read_u32(operands), "%s: %#x, but %#x from the driver", name, bits,
          read_u32(operands));
    return bits;
}

static void stored_fmad_gives_the_drivers_rounding(void) {
    need_ptx_version(90);
    CHECK_EQUAL(result_like_the_drivers("options/fmad.fatbin"), 0);
    CHECK(result_like_the_drivers("options/plain.fatbin") != 0, "nothing was fused by default");
}

static void no_image_explains_itself(void) {
    need_sm_90();
    EXPECT_ERROR(try_image(gpu, "rows/cubin80.fatbin", NULL, NULL), PTXJIT_STATUS_NO_IMAGE,
                 "-gencode");
    puts(last_message());
}

int main(void) {
    const char *fatbins[] = {
        "saxpy.fatbin",
        "saxpy.o",
        "saxpy.so",
        "saxpy.exe",
        "cuda13/none.fatbin",
        "cuda13/speed.fatbin",
        "cuda13/size.fatbin",
        "cuda13/balance.fatbin",
        "cuda13/default.fatbin",
        "cuda12/none.fatbin",
        "cuda12/speed.fatbin",
        "cuda12/size.fatbin",
        "cuda12/balance.fatbin",
        "cuda12/default.fatbin",
    };
    gpu_begin();
    file_case("saxpy.ptx", "its_ptx_runs", its_ptx_runs);
    file_case("saxpy.cubin", "its_cubin_runs", its_cubin_runs);
    for (size_t i = 0; i < COUNT_OF(fatbins); i++) {
        file_case(fatbins[i], "its_cubin_runs", its_cubin_runs);
        file_case(fatbins[i], "its_ptx_runs", its_ptx_runs);
    }
    GPU_CASE(each_fatbin_of_a_library_runs);
    GPU_CASE(stored_options_give_the_drivers_registers);
    GPU_CASE(stored_fmad_gives_the_drivers_rounding);
    GPU_CASE(no_image_explains_itself);
    return gpu_end();
}
