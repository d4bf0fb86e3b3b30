/* Device memory, which is host memory here. */
#include "internal.h"

#include <stdlib.h>
#include <string.h>

#define DEVICE_BYTES ((size_t)1 << 30)

static void *to_host(CUdeviceptr address) {
    return (void *)(uintptr_t)address;
}

static CUresult check_range(const char *function, CUdeviceptr address, size_t size) {
    trace(" size %zu", size);
    if (size == 0 || object_holds(FAKE_CUDA_MEMORY, to_host(address), size) ||
        object_holds(FAKE_CUDA_VARIABLE, to_host(address), size)) {
        return CUDA_SUCCESS;
    }
    return misuse(function, "the range is not device memory", CUDA_ERROR_INVALID_VALUE);
}

CUresult cuMemGetInfo_v2(size_t *free, size_t *total) {
    BEGIN_CALL(NEEDS_CONTEXT);
    *free = DEVICE_BYTES / 2;
    *total = DEVICE_BYTES;
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc_v2(CUdeviceptr *dptr, size_t bytesize) {
    BEGIN_CALL(NEEDS_CONTEXT);
    if (bytesize == 0) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    if (bytesize > DEVICE_BYTES / 2) {
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    CUresult result = capture_check_unsafe_call();
    if (result == CUDA_SUCCESS) {
        /* Fresh device memory is not zero. */
        void *memory = memset(resize(NULL, bytesize), 0xa5, bytesize);
        object_add(FAKE_CUDA_MEMORY, memory, bytesize);
        *dptr = (uintptr_t)memory;
    }
    return result;
}

CUresult cuMemFree_v2(CUdeviceptr dptr) {
    BEGIN_CALL(NEEDS_CONTEXT);
    CUresult result = capture_check_unsafe_call();
    if (result != CUDA_SUCCESS || dptr == 0) {
        return result;
    }
    if (!object_remove(FAKE_CUDA_MEMORY, to_host(dptr))) {
        return misuse(__func__, "no such allocation", CUDA_ERROR_INVALID_VALUE);
    }
    free(to_host(dptr));
    return CUDA_SUCCESS;
}

CUresult cuMemsetD8_v2(CUdeviceptr dstDevice, unsigned char uc, size_t N) {
    BEGIN_CALL(NEEDS_CONTEXT);
    CUresult result = check_range(__func__, dstDevice, N);
    if (result == CUDA_SUCCESS && N > 0) {
        memset(to_host(dstDevice), uc, N);
    }
    return result;
}

CUresult cuMemcpyHtoD_v2(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount) {
    BEGIN_CALL(NEEDS_CONTEXT);
    CUresult result = check_range(__func__, dstDevice, ByteCount);
    if (result == CUDA_SUCCESS && ByteCount > 0) {
        trace_bytes(srcHost, ByteCount);
        memcpy(to_host(dstDevice), srcHost, ByteCount);
    }
    return result;
}

CUresult cuMemcpyDtoH_v2(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount) {
    BEGIN_CALL(NEEDS_CONTEXT);
    CUresult result = check_range(__func__, srcDevice, ByteCount);
    if (result == CUDA_SUCCESS && ByteCount > 0) {
        memcpy(dstHost, to_host(srcDevice), ByteCount);
    }
    return result;
}
