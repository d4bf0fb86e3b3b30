#include "harness.h"

#include <unistd.h>

/* Only ends a deadlock. */
enum {
    WATCHDOG_SECONDS = 300
};

void test_failed(const char *file, int line, const char *message) {
    print_error("%s\n", message);
    _fail(file, line);
    abort();
}

int shim_set_up(void **state) {
    static const char *const cleared[] = {"CUDA_MODULE_LOADING", "FAKE_CUDA_STATE",
                                          "PTXJIT_SHIM_DISABLE", "PTXJIT_SHIM_COMPILE_AHEAD",
                                          "PTXJIT_SHIM_LOG",     "CUDA_CACHE_DISABLE"};
    alarm(WATCHDOG_SECONDS);
    cache_set_up(state);
    for (size_t i = 0; i < sizeof cleared / sizeof *cleared; i++) {
        unsetenv(cleared[i]);
    }
    setenv("PTXJIT_SHIM_MIN_SIZE", "0", 1);
    setenv("PTXJIT_SHIM_JOBS", "2", 1);
    setenv("PTXJIT_SHIM_REPORT", scratch_path("report"), 1);
    write_bytes(scratch_path("report"), "", 0, 0644);
    CUcontext context = NULL;
    OK(cuInit(0));
    OK(cuDevicePrimaryCtxRetain(&context, 0));
    OK(cuCtxPushCurrent(context));
    fake_cuda_reset();
    return 0;
}

int shim_tear_down(void **state) {
    fake_cuda_open_gate();
    fake_cuda_fail("", CUDA_SUCCESS);
    OK(cuCtxPopCurrent(NULL));
    assert_null(fake_cuda_current_context());
    /* Modules end with their context, and so must all that the shim has loaded for them. */
    OK(cuDevicePrimaryCtxRelease(0));
    assert_string_equal(fake_cuda_misuse(), "");
    assert_int_equal(fake_cuda_live(FAKE_CUDA_LIBRARY), 0);
    assert_int_equal(fake_cuda_live(FAKE_CUDA_CONTEXT), 0);
    return cache_tear_down(state);
}

CUmodule load_module(const void *image) {
    CUmodule module = NULL;
    OK(cuModuleLoadData(&module, image));
    return module;
}

CUlibrary load_library(const void *image) {
    CUlibrary library = NULL;
    OK(cuLibraryLoadData(&library, image, NULL, NULL, 0, NULL, NULL, 0));
    return library;
}

CUfunction get_function(CUmodule module, const char *name) {
    CUfunction function = NULL;
    OK(cuModuleGetFunction(&function, module, name));
    return function;
}

CUdeviceptr get_global(CUmodule module, const char *name) {
    CUdeviceptr address = 0;
    OK(cuModuleGetGlobal(&address, &(size_t){0}, module, name));
    return address;
}

const char *with_version(const char *text, const char *version) {
    return formatted(".version %s%s", version, strchr(text, '\n'));
}

const char *report(void) {
    file_bytes bytes = read_bytes(scratch_path("report"));
    return formatted("%.*s", (int)bytes.size, (const char *)bytes.data);
}

size_t count_in_report(const char *words) {
    size_t count = 0;
    for (const char *at = report(); (at = strstr(at, words)); at++) {
        count++;
    }
    return count;
}
