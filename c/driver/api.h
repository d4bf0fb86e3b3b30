/* The part of cuda.h that the library uses. A test holds it against the real header. */
#ifndef PTXJIT_DRIVER_API_H
#define PTXJIT_DRIVER_API_H

#include <stddef.h>

typedef unsigned cu_result;
typedef unsigned long long cu_address;
typedef struct CUctx_st *cu_context;
typedef struct CUstream_st *cu_stream;
typedef struct CUlib_st *cu_library;
typedef struct CUmod_st *cu_module;
typedef struct CUkern_st *cu_kernel;
typedef struct CUfunc_st *cu_function;
typedef struct CUlinkState_st *cu_link;

/* X(our name, cuda.h's name, value) */
#define DRIVER_CONSTANTS(X)                                                                        \
    X(CU_OK, CUDA_SUCCESS, 0)                                                                      \
    X(CU_INVALID_VALUE, CUDA_ERROR_INVALID_VALUE, 1)                                               \
    X(CU_OUT_OF_MEMORY, CUDA_ERROR_OUT_OF_MEMORY, 2)                                               \
    X(CU_NOT_INITIALIZED, CUDA_ERROR_NOT_INITIALIZED, 3)                                           \
    X(CU_STUB_LIBRARY, CUDA_ERROR_STUB_LIBRARY, 34)                                                \
    X(CU_NO_DEVICE, CUDA_ERROR_NO_DEVICE, 100)                                                     \
    X(CU_INVALID_IMAGE, CUDA_ERROR_INVALID_IMAGE, 200)                                             \
    X(CU_NO_BINARY_FOR_GPU, CUDA_ERROR_NO_BINARY_FOR_GPU, 209)                                     \
    X(CU_INVALID_PTX, CUDA_ERROR_INVALID_PTX, 218)                                                 \
    X(CU_JIT_COMPILER_NOT_FOUND, CUDA_ERROR_JIT_COMPILER_NOT_FOUND, 221)                           \
    X(CU_UNSUPPORTED_PTX_VERSION, CUDA_ERROR_UNSUPPORTED_PTX_VERSION, 222)                         \
    X(CU_JIT_COMPILATION_DISABLED, CUDA_ERROR_JIT_COMPILATION_DISABLED, 223)                       \
    X(CU_INVALID_SOURCE, CUDA_ERROR_INVALID_SOURCE, 300)                                           \
    X(CU_NOT_FOUND, CUDA_ERROR_NOT_FOUND, 500)                                                     \
    X(CU_SYSTEM_DRIVER_MISMATCH, CUDA_ERROR_SYSTEM_DRIVER_MISMATCH, 803)                           \
    X(CU_CAPABILITY_MAJOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)                       \
    X(CU_CAPABILITY_MINOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)                       \
    X(CU_BLOCKING_STREAM, CU_STREAM_DEFAULT, 0)                                                    \
    X(CU_CAPTURE_RELAXED, CU_STREAM_CAPTURE_MODE_RELAXED, 2)

/* X(field, exact symbol, parameters). Every driver from CUDA 12.0 on has them all. */
#define DRIVER_FUNCTIONS(X)                                                                        \
    X(init, cuInit, (unsigned))                                                                    \
    X(get_version, cuDriverGetVersion, (int *))                                                    \
    X(get_error_name, cuGetErrorName, (cu_result, const char **))                                  \
    X(get_error_string, cuGetErrorString, (cu_result, const char **))                              \
    X(device_count, cuDeviceGetCount, (int *))                                                     \
    X(device_get, cuDeviceGet, (int *, int))                                                       \
    X(device_name, cuDeviceGetName, (char *, int, int))                                            \
    X(device_attribute, cuDeviceGetAttribute, (int *, unsigned, int))                              \
    X(primary_retain, cuDevicePrimaryCtxRetain, (cu_context *, int))                               \
    X(primary_release, cuDevicePrimaryCtxRelease_v2, (int))                                        \
    X(context_current, cuCtxGetCurrent, (cu_context *))                                            \
    X(context_push, cuCtxPushCurrent_v2, (cu_context))                                             \
    X(context_pop, cuCtxPopCurrent_v2, (cu_context *))                                             \
    X(context_device, cuCtxGetDevice, (int *))                                                     \
    X(context_synchronize, cuCtxSynchronize, (void))                                               \
    X(memory_info, cuMemGetInfo_v2, (size_t *, size_t *))                                          \
    X(memory_alloc, cuMemAlloc_v2, (cu_address *, size_t))                                         \
    X(memory_free, cuMemFree_v2, (cu_address))                                                     \
    X(memory_set, cuMemsetD8_v2, (cu_address, unsigned char, size_t))                              \
    X(copy_to_device, cuMemcpyHtoD_v2, (cu_address, const void *, size_t))                         \
    X(copy_to_host, cuMemcpyDtoH_v2, (void *, cu_address, size_t))                                 \
    X(stream_create, cuStreamCreate, (cu_stream *, unsigned))                                      \
    X(stream_destroy, cuStreamDestroy_v2, (cu_stream))                                             \
    X(stream_synchronize, cuStreamSynchronize, (cu_stream))                                        \
    X(exchange_capture_mode, cuThreadExchangeStreamCaptureMode, (unsigned *))                      \
    X(library_load, cuLibraryLoadData,                                                             \
      (cu_library *, const void *, unsigned *, void **, unsigned, unsigned *, void **, unsigned))  \
    X(library_unload, cuLibraryUnload, (cu_library))                                               \
    X(library_kernel, cuLibraryGetKernel, (cu_kernel *, cu_library, const char *))                 \
    X(library_module, cuLibraryGetModule, (cu_module *, cu_library))                               \
    X(library_global, cuLibraryGetGlobal, (cu_address *, size_t *, cu_library, const char *))      \
    X(library_managed, cuLibraryGetManaged, (cu_address *, size_t *, cu_library, const char *))    \
    X(kernel_function, cuKernelGetFunction, (cu_function *, cu_kernel))                            \
    X(link_create, cuLinkCreate_v2, (unsigned, unsigned *, void **, cu_link *))                    \
    X(link_add, cuLinkAddData_v2,                                                                  \
      (cu_link, unsigned, void *, size_t, const char *, unsigned, unsigned *, void **))            \
    X(link_complete, cuLinkComplete, (cu_link, void **, size_t *))                                 \
    X(link_destroy, cuLinkDestroy, (cu_link))                                                      \
    X(launch, cuLaunchKernel,                                                                      \
      (cu_function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,          \
       cu_stream, void **, void **))

#define DRIVER_CONSTANT(name, cuda_name, value) name = (value),
enum {
    DRIVER_CONSTANTS(DRIVER_CONSTANT)
    /* Not the driver's: what a call comes to in a forked child, where the driver is never called.
     */
    CU_FORKED = 1 << 30,
};

/* NOLINTNEXTLINE(bugprone-macro-parentheses): these are parts of a declarator */
#define DRIVER_FIELD(field, symbol, parameters) cu_result(*field) parameters;
typedef struct driver_api {
    DRIVER_FUNCTIONS(DRIVER_FIELD)
} driver_api;

#endif
