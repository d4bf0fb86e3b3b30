#include "raw_driver.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

raw_function raw_find(const char *symbol) {
    static void *driver;
    if (!driver) {
        const char *path = getenv("PTXJIT_DRIVER");
        driver = dlopen(path && *path ? path : "libcuda.so.1", RTLD_NOW);
        CHECK(driver, "%s", dlerror());
    }
    void *address = dlsym(driver, symbol);
    CHECK(address, "the driver has no %s", symbol);
    raw_function function = NULL;
    memcpy((void *)&function, (const void *)&address, sizeof function);
    return function;
}

void raw_enter(void) {
    CHECK_EQUAL(RAW(cuCtxPushCurrent)(ptxjit_context_raw(gpu)), CUDA_SUCCESS);
}

void raw_leave(void) {
    CUcontext left = NULL;
    CHECK_EQUAL(RAW(cuCtxPopCurrent)(&left), CUDA_SUCCESS);
}

ptxjit_stream *non_blocking_stream(void) {
    static CUstream raw_stream;
    if (!raw_stream) {
        RAW_OK(cuStreamCreate, &raw_stream, CU_STREAM_NON_BLOCKING);
    }
    ptxjit_stream *stream = NULL;
    EXPECT_OK(ptxjit_stream_adopt(gpu, raw_stream, &stream, error_slot()));
    return own(OWNED_STREAM, stream);
}

void *raw_scalar(uintptr_t number) {
    void *value = NULL;
    memcpy((void *)&value, &number, sizeof value);
    return value;
}

CUresult raw_load(const char *name, const ptxjit_fallback *strategy, CUmodule *module) {
    const char *data = read_image(name).data;
    CUjit_option key = CU_JIT_FALLBACK_STRATEGY;
    void *value = raw_scalar(strategy ? *strategy : 0);
    raw_enter();
    CUresult result = RAW(cuModuleLoadDataEx)(module, data, strategy ? 1 : 0, &key, &value);
    raw_leave();
    return result;
}

void raw_run(CUmodule module, const char *kernel, const ptxjit_buffer *buffer) {
    CUfunction function = NULL;
    uint64_t address = ptxjit_buffer_address(buffer);
    void *args[] = {&address};
    RAW_OK(cuModuleGetFunction, &function, module, kernel);
    RAW_OK(cuLaunchKernel, function, 1, 1, 1, 1, 1, 1, 0, NULL, args, NULL);
    EXPECT_OK(ptxjit_context_synchronize(gpu, error_slot()));
}

uint32_t kernel_attribute(const ptxjit_kernel *kernel, CUfunction_attribute attribute) {
    int value = 0;
    RAW_OK(cuFuncGetAttribute, &value, attribute, ptxjit_kernel_raw(kernel));
    return (uint32_t)value;
}
