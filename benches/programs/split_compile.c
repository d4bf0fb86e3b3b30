/*
 * A preloaded library that adds CU_JIT_SPLIT_COMPILE to the CUDA runtime's loads. It stands for
 * the threaded compiling that newer drivers offer any program, which is the fair baseline.
 */
#include <cuda.h>
#include <dlfcn.h>
#include <string.h>

typedef union address {
    void *raw;
    void *(*find)(void *, const char *);
    __typeof__(&cuGetProcAddress) ask;
    __typeof__(&cuLibraryLoadData) load;
} address;

static address driver_ask, driver_load;

static CUresult load(CUlibrary *library, const void *code, CUjit_option *options, void **values,
                     unsigned count, CUlibraryOption *library_options, void **library_values,
                     unsigned library_count) {
    static CUjit_option split[] = {CU_JIT_SPLIT_COMPILE};
    static void *on_every_core[] = {NULL};
    return driver_load.load(library, code, count ? options : split, count ? values : on_every_core,
                            count ? count : 1, library_options, library_values, library_count);
}

static CUresult ask(const char *name, void **out, int version, cuuint64_t flags,
                    CUdriverProcAddressQueryResult *found) {
    CUresult result = driver_ask.ask(name, out, version, flags, found);
    if (result == CUDA_SUCCESS && strcmp(name, "cuLibraryLoadData") == 0) {
        driver_load.raw = *out;
        *out = (address){.load = load}.raw;
    } else if (result == CUDA_SUCCESS && *out == driver_ask.raw) {
        *out = (address){.ask = ask}.raw;
    }
    return result;
}

void *dlsym(void *handle, const char *name) {
    void *found = (address){dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34")}.find(handle, name);
    if (!found || strcmp(name, "cuGetProcAddress_v2") != 0)
        return found;
    driver_ask.raw = found;
    return (address){.ask = ask}.raw;
}
