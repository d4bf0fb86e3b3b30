/* cuGetProcAddress, for the calls that the shim's tests ask it for. */
#define CUDA_ENABLE_DEPRECATED
#include "internal.h"

#include <string.h>

/* The name stays as it is written, while cuda.h gives the function its version. */
#define ROW(function)                                                                              \
    { #function, (void (*)(void))(function) }

static const struct {
    const char *name;
    void (*function)(void);
} rows[] = {
    ROW(cuInit),
    ROW(cuDeviceGet),
    ROW(cuDevicePrimaryCtxRetain),
    ROW(cuDevicePrimaryCtxRelease),
    ROW(cuDevicePrimaryCtxReset),
    ROW(cuCtxCreate),
    ROW(cuCtxDestroy),
    ROW(cuCtxDetach),
    ROW(cuCtxPushCurrent),
    ROW(cuCtxPopCurrent),

    ROW(cuMemAlloc),
    ROW(cuMemFree),
    ROW(cuMemcpyHtoD),
    ROW(cuMemcpyDtoH),
    ROW(cuLaunchKernel),
    ROW(cuFuncGetAttribute),
    ROW(cuFuncGetModule),
    ROW(cuFuncGetName),
    ROW(cuKernelGetAttribute),
    ROW(cuKernelGetFunction),
    ROW(cuKernelGetLibrary),
    ROW(cuKernelGetName),
    ROW(cuModuleLoad),
    ROW(cuModuleLoadData),
    ROW(cuModuleLoadDataEx),
    ROW(cuModuleLoadFatBinary),
    ROW(cuModuleUnload),
    ROW(cuModuleGetFunction),
    ROW(cuModuleGetFunctionCount),
    ROW(cuModuleEnumerateFunctions),
    ROW(cuModuleGetGlobal),
    ROW(cuModuleGetTexRef),
    ROW(cuModuleGetSurfRef),
    ROW(cuLibraryLoadData),
    ROW(cuLibraryLoadFromFile),
    ROW(cuLibraryUnload),
    ROW(cuLibraryGetKernel),
    ROW(cuLibraryGetKernelCount),
    ROW(cuLibraryEnumerateKernels),
    ROW(cuLibraryGetModule),
    ROW(cuLibraryGetGlobal),
    ROW(cuLibraryGetManaged),
    ROW(cuLibraryGetUnifiedFunction),
    ROW(cuGetProcAddress),
};

static CUresult newer_form(void) {
    return CUDA_ERROR_NOT_SUPPORTED;
}

CUresult cuGetProcAddress_v2(const char *symbol, void **pfn, int cudaVersion, cuuint64_t flags,
                             CUdriverProcAddressQueryResult *symbolStatus) {
    BEGIN_CALL(NEEDS_NOTHING);
    (void)flags;
    void (*found)(void) = NULL;
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        if (strcmp(rows[i].name, symbol) == 0) {
            found = cudaVersion > CUDA_VERSION ? (void (*)(void))newer_form : rows[i].function;
        }
    }
    memcpy((void *)pfn, &found, sizeof found);
    if (symbolStatus) {
        *symbolStatus = found ? CU_GET_PROC_ADDRESS_SUCCESS : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
    }
    return CUDA_SUCCESS;
}

#undef cuGetProcAddress
CUresult cuGetProcAddress(const char *symbol, void **pfn, int cudaVersion, cuuint64_t flags) {
    return cuGetProcAddress_v2(symbol, pfn, cudaVersion, flags, NULL);
}
