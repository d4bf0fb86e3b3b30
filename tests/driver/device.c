/* What the driver says about itself and its one device. */
#include "internal.h"

#include <stdio.h>

typedef struct result_text {
    CUresult result;
    const char *name;
    const char *text;
} result_text;

#define RESULT(name, text)                                                                         \
    { name, #name, text }

static const result_text result_texts[] = {
    RESULT(CUDA_SUCCESS, "no error"),
    RESULT(CUDA_ERROR_INVALID_VALUE, "invalid argument"),
    RESULT(CUDA_ERROR_OUT_OF_MEMORY, "out of memory"),
    RESULT(CUDA_ERROR_NOT_INITIALIZED, "initialization error"),
    RESULT(CUDA_ERROR_DEINITIALIZED, "driver shutting down"),
    RESULT(CUDA_ERROR_NO_DEVICE, "no CUDA-capable device is detected"),
    RESULT(CUDA_ERROR_INVALID_DEVICE, "invalid device ordinal"),
    RESULT(CUDA_ERROR_INVALID_IMAGE, "device kernel image is invalid"),
    RESULT(CUDA_ERROR_INVALID_CONTEXT, "invalid device context"),
    RESULT(CUDA_ERROR_NO_BINARY_FOR_GPU, "no kernel image is available for execution"),
    RESULT(CUDA_ERROR_INVALID_PTX, "a PTX JIT compilation failed"),
    RESULT(CUDA_ERROR_JIT_COMPILER_NOT_FOUND, "PTX JIT compiler library not found"),
    RESULT(CUDA_ERROR_UNSUPPORTED_PTX_VERSION, "the PTX is from an unsupported toolchain"),
    RESULT(CUDA_ERROR_JIT_COMPILATION_DISABLED, "PTX JIT compilation was disabled"),
    RESULT(CUDA_ERROR_INVALID_SOURCE, "device kernel source is invalid"),
    RESULT(CUDA_ERROR_INVALID_HANDLE, "invalid resource handle"),
    RESULT(CUDA_ERROR_NOT_FOUND, "named symbol not found"),
    RESULT(CUDA_ERROR_ILLEGAL_ADDRESS, "an illegal memory access was encountered"),
    RESULT(CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, "too many resources requested for launch"),
    RESULT(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "not permitted when stream is capturing"),
    RESULT(CUDA_ERROR_UNKNOWN, "unknown error"),
};

static result_text find_result(CUresult result) {
    for (size_t i = 0; i < sizeof result_texts / sizeof *result_texts; i++) {
        if (result_texts[i].result == result) {
            return result_texts[i];
        }
    }
    return (result_text){result, NULL, NULL};
}

CUresult cuGetErrorName(CUresult error, const char **pStr) {
    BEGIN_CALL(NEEDS_NOTHING);
    *pStr = find_result(error).name;
    return *pStr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorString(CUresult error, const char **pStr) {
    BEGIN_CALL(NEEDS_NOTHING);
    *pStr = find_result(error).text;
    return *pStr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDriverGetVersion(int *driverVersion) {
    BEGIN_CALL(NEEDS_NOTHING);
    *driverVersion = state_is("old") ? 11080 : 13000;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count) {
    BEGIN_CALL(NEEDS_INIT);
    *count = 1;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
    BEGIN_CALL(NEEDS_INIT);
    *device = 0;
    return ordinal == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetName(char *name, int len, CUdevice dev) {
    BEGIN_CALL(NEEDS_INIT);
    (void)snprintf(name, (size_t)len, "Test GPU");
    return dev == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev) {
    BEGIN_CALL(NEEDS_INIT);
    if (dev != 0) {
        return CUDA_ERROR_INVALID_DEVICE;
    }
    switch (attrib) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
        *pi = 9;
        return CUDA_SUCCESS;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
        *pi = 0;
        return CUDA_SUCCESS;
    default:
        return misuse(__func__, "the test driver lacks this attribute", CUDA_ERROR_INVALID_VALUE);
    }
}
