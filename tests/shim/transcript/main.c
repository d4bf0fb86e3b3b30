/* transcript ROUTE [SCENARIO]. The route is how it reaches the driver. */
#include "driver.h"

#include <dlfcn.h>

CUcontext primary;
bool on_real_gpu;

static const char *route;
static void *driver;
static CUlibrary unloaded_at_exit;
/* cuGetProcAddress itself crashes once the driver has shut down. */
static __typeof__(&cuLibraryUnload) unload_library;

void test_failed(const char *file, int line, const char *message) {
    (void)fprintf(stderr, "%s:%d: %s\n", file, line, message);
    abort();
}

static any_call as_call(void *address) {
    any_call call = NULL;
    memcpy(&call, &address, sizeof call);
    return call;
}

any_call find_call(const char *name, const char *symbol) {
    void *address = NULL;
    if (strcmp(route, "runtime") == 0) {
        /* As the CUDA runtime does, it asks cuGetProcAddress even for itself. */
        __typeof__(&cuGetProcAddress) ask =
            (__typeof__(ask))as_call(dlsym(driver, "cuGetProcAddress_v2"));
        ask("cuGetProcAddress", &address, CUDA_VERSION, 0, NULL);
        ask = (__typeof__(ask))as_call(address);
        ask(name, &address, CUDA_VERSION, 0, NULL);
    } else if (strcmp(route, "first-proc-address") == 0) {
        CUresult (*ask)(const char *, void **, int, uint64_t) =
            (__typeof__(ask))as_call(dlsym(driver, "cuGetProcAddress"));
        ask(name, &address, CUDA_VERSION, 0);
    } else {
        address = dlsym(strcmp(route, "default") == 0 ? RTLD_DEFAULT : driver, symbol);
    }
    return as_call(address);
}

CUresult show(const char *call, CUresult result) {
    printf("%s -> %d\n", call, (int)result);
    return result;
}

void must(const char *call, CUresult result) {
    if (result != CUDA_SUCCESS) {
        test_failed(call, (int)result, "the call failed with that result");
    }
}

uint32_t read_number(CUdeviceptr address) {
    uint32_t number = 0;
    MUST(cuMemcpyDtoH, &number, address, sizeof number);
    return number;
}

uint32_t run_kernel(CUfunction kernel, uint32_t start) {
    CUdeviceptr cell = 0;
    MUST(cuMemAlloc, &cell, sizeof start);
    MUST(cuMemcpyHtoD, cell, &start, sizeof start);
    MUST(cuLaunchKernel, kernel, 1, 1, 1, 1, 1, 1, 256, NULL, (void *[]){&cell}, NULL);
    uint32_t result = read_number(cell);
    MUST(cuMemFree, cell);
    return result;
}

uint32_t run_named(CUmodule module, const char *name) {
    CUfunction kernel = NULL;
    MUST(cuModuleGetFunction, &kernel, module, name);
    return run_kernel(kernel, 0);
}

CUmodule module_of(const char *text) {
    CUmodule module = NULL;
    MUST(cuModuleLoadData, &module, text);
    return module;
}

CUlibrary library_of(const void *image) {
    CUlibrary library = NULL;
    MUST(cuLibraryLoadData, &library, image, NULL, NULL, 0, NULL, NULL, 0);
    return library;
}

/* Registered before the driver starts, so it runs after the driver has shut down. */
static void unload_too_late(void) {
    show("cuLibraryUnload at exit", unload_library(unloaded_at_exit));
}

/* It asks for enough to start compiling ahead, which is still going on at exit. */
static void leave_work_behind(void) {
    unloaded_at_exit = library_of(ptx_of_many_kernels(400, NONE_BROKEN));
    for (unsigned n = 0; n < 20; n++) {
        MUST(cuLibraryGetKernel, &(CUkernel){NULL}, unloaded_at_exit, formatted("k%u", n));
    }
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {
        {"loads", show_every_load},    {"traps", show_traps},
        {"options", show_options},     {"variables", show_special_variables},
        {"contexts", show_contexts},   {"threads", show_threads},
        {"fork", show_fork},           {"capture", show_capture},
        {"green", show_green_context}, {"reset", show_reset},
        {"failures", show_failures},   {"exit", leave_work_behind},
    };
    EXPECT_TRUE(argc > 1);
    route = argv[1];
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
#ifndef LINKED
    SHOW_VALUE(dlsym(RTLD_DEFAULT, "cuModuleLoadData") != NULL);
#endif
    driver = dlopen("libcuda.so.1", RTLD_NOW | (strcmp(route, "default") == 0 ? RTLD_GLOBAL : 0));
    EXPECT_TRUE(driver);
    on_real_gpu = !dlsym(driver, "fake_cuda_reset");
    SHOW_VALUE(dlsym(driver, "cudnnCreate") != NULL);
    SHOW(cuModuleLoadData, &(CUmodule){NULL}, ptx_of_many_kernels(8, NONE_BROKEN));

    unload_library = REACHED("cuLibraryUnload", cuLibraryUnload);
    EXPECT_TRUE(argc > 2 || atexit(unload_too_late) == 0);
    MUST(cuInit, 0);
    MUST(cuDevicePrimaryCtxRetain, &primary, 0);
    MUST(cuCtxPushCurrent, primary);
    scratch_begin();
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++) {
        if (argc == 2 || strcmp(argv[2], scenarios[i].name) == 0) {
            printf("== %s\n", scenarios[i].name);
            scenarios[i].run();
        }
    }
    scratch_end();
    release_all();
    return 0;
}
