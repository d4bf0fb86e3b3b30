#include "raw_driver.h"

#include "fail.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static struct {
    __typeof__(cuInit) *cuInit;
    __typeof__(cuDeviceGet) *cuDeviceGet;
    __typeof__(cuDevicePrimaryCtxRetain) *cuDevicePrimaryCtxRetain;
    __typeof__(cuCtxPushCurrent_v2) *cuCtxPushCurrent_v2;
    __typeof__(cuCtxPopCurrent_v2) *cuCtxPopCurrent_v2;
    __typeof__(cuLaunchKernel) *cuLaunchKernel;
    __typeof__(cuModuleLoadDataEx) *cuModuleLoadDataEx;
    __typeof__(cuModuleGetFunction) *cuModuleGetFunction;
    __typeof__(cuLibraryLoadData) *cuLibraryLoadData;
    __typeof__(cuLibraryGetKernel) *cuLibraryGetKernel;
    __typeof__(cuKernelGetFunction) *cuKernelGetFunction;
    __typeof__(cuFuncIsLoaded) *cuFuncIsLoaded;
    __typeof__(cuFuncLoad) *cuFuncLoad;
    __typeof__(cuMemGetInfo_v2) *cuMemGetInfo_v2;
} driver;

static void bind(void *library, const char *name, void *slot) {
    void *address = dlsym(library, name);
    if (!address)
        fail("the driver has no %s; the benchmark needs one for CUDA 13.0 or later", name);
    memcpy(slot, &address, sizeof address);
}

static void check(CUresult result, const char *name) {
    if (result != CUDA_SUCCESS)
        fail("%s failed with CUresult %d", name, (int)result);
}

#define BIND(name) bind(library, #name, &driver.name)
#define CALL(name, ...) check(driver.name(__VA_ARGS__), #name)

void raw_start(void) {
    const char *path = getenv("PTXJIT_DRIVER");
    void *library = dlopen(path ? path : "libcuda.so.1", RTLD_NOW);
    if (!library)
        fail("%s", dlerror());
    BIND(cuInit);
    BIND(cuDeviceGet);
    BIND(cuDevicePrimaryCtxRetain);
    BIND(cuCtxPushCurrent_v2);
    BIND(cuCtxPopCurrent_v2);
    BIND(cuLaunchKernel);
    BIND(cuModuleLoadDataEx);
    BIND(cuModuleGetFunction);
    BIND(cuLibraryLoadData);
    BIND(cuLibraryGetKernel);
    BIND(cuKernelGetFunction);
    BIND(cuFuncIsLoaded);
    BIND(cuFuncLoad);
    BIND(cuMemGetInfo_v2);

    CUdevice device;
    CUcontext context;
    CALL(cuInit, 0);
    CALL(cuDeviceGet, &device, 0);
    CALL(cuDevicePrimaryCtxRetain, &context, device);
    raw_push_context(context);
}

void raw_push_context(CUcontext context) {
    CALL(cuCtxPushCurrent_v2, context);
}

CUcontext raw_pop_context(void) {
    CUcontext context;
    CALL(cuCtxPopCurrent_v2, &context);
    return context;
}

raw_launcher *raw_get_launcher(void) {
    return driver.cuLaunchKernel;
}

CUmodule raw_load_module(const char *text, unsigned split_threads) {
    CUmodule module;
    CUjit_option option = CU_JIT_SPLIT_COMPILE;
    void *value = (void *)(uintptr_t)split_threads;
    CALL(cuModuleLoadDataEx, &module, text, split_threads ? 1 : 0, &option, &value);
    return module;
}

CUfunction raw_get_function(CUmodule module, const char *name) {
    CUfunction function;
    CALL(cuModuleGetFunction, &function, module, name);
    return function;
}

CUlibrary raw_load_library(const char *text) {
    CUlibrary library;
    CALL(cuLibraryLoadData, &library, text, NULL, NULL, 0, NULL, NULL, 0);
    return library;
}

CUfunction raw_get_library_function(CUlibrary library, const char *name) {
    CUkernel kernel;
    CUfunction function;
    CALL(cuLibraryGetKernel, &kernel, library, name);
    CALL(cuKernelGetFunction, &function, kernel);
    return function;
}

void raw_finish_loading(CUfunction function) {
    CUfunctionLoadingState state;
    CALL(cuFuncIsLoaded, &state, function);
    if (state != CU_FUNCTION_LOADING_STATE_LOADED)
        CALL(cuFuncLoad, function);
}

size_t raw_free_memory(void) {
    size_t free_bytes, total_bytes;
    CALL(cuMemGetInfo_v2, &free_bytes, &total_bytes);
    return free_bytes;
}
