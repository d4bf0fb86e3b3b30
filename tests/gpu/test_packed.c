/* Packed fatbins, as a program that knows nothing of ptxjit loads them. */
#include "ahead.h"
#include "raw_driver.h"

static void expect_runs(const char *name) {
    need_sm_90();
    CUmodule module = NULL;
    RAW_OK(cuModuleLoadData, &module, read_packed(name).data);
    ptxjit_buffer *number = new_buffer(gpu, sizeof(uint32_t));
    raw_run(module, "add_seven", number);
    CHECK_EQUAL(read_u32(number), 7);
    RAW_OK(cuModuleUnload, module);
}

static void the_cubin_runs(void) {
    expect_runs("sm_80+sm_90.fatbin");
}

static void the_ptx_runs_where_no_cubin_fits(void) {
    expect_runs("sm_80.fatbin");
}

/* The control: it was the PTX that ran. */
static void the_ptx_needs_a_compiler(void) {
    need_sm_90();
    const char *fatbin = read_packed("sm_80.fatbin").data;
    CUmodule module = NULL;
    CUfunction function = NULL;
    raw_enter();
    CUresult result = RAW(cuModuleLoadData)(&module, fatbin);
    if (result == CUDA_SUCCESS) {
        result = RAW(cuModuleGetFunction)(&function, module, "add_seven");
    }
    raw_leave();
    CHECK(result != CUDA_SUCCESS, "it loaded with CUDA_DISABLE_PTX_JIT=1");
}

static void again_without_compilers(void) {
    expect_rerun_passes("without-compilers");
}

int main(int argc, char **argv) {
    (void)argv;
    if (argc > 1) {
        gpu_begin_without_compilers();
        GPU_CASE(the_cubin_runs);
        GPU_CASE(the_ptx_needs_a_compiler);
    } else {
        gpu_begin();
        GPU_CASE(the_cubin_runs);
        GPU_CASE(the_ptx_runs_where_no_cubin_fits);
        GPU_CASE(again_without_compilers);
    }
    return gpu_end();
}
