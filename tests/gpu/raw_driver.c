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

uint32_t kernel_attribute(const ptxjit_kernel *kernel, CUfunction_attribute attribute) {
    int value = 0;
    RAW_OK(cuFuncGetAttribute, &value, attribute, ptxjit_kernel_raw(kernel));
    return (uint32_t)value;
}
