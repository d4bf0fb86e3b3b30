/* Launches, which are checked and recorded but run nothing. */
#include "internal.h"
#include "program.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_THREADS = 1024
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static fake_cuda_launch latest;

static void record_args(fake_cuda_launch *launch, const symbol *kernel, void **args) {
    for (size_t i = 0; i < kernel->param_count; i++) {
        size_t room = sizeof launch->args - launch->args_size;
        size_t size = kernel->param_sizes[i] < room ? kernel->param_sizes[i] : room;
        memcpy(launch->args + launch->args_size, args[i], size);
        launch->args_size += size;
    }
}

CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ,
                        unsigned blockDimX, unsigned blockDimY, unsigned blockDimZ,
                        unsigned sharedMemBytes, CUstream hStream, void **kernelParams,
                        void **extra) {
    BEGIN_CALL(NEEDS_CONTEXT);
    if (!object_holds(FAKE_CUDA_KERNEL, f, 1) ||
        (hStream && !object_holds(FAKE_CUDA_STREAM, hStream, 1))) {
        return misuse(__func__, "no such function or stream", CUDA_ERROR_INVALID_HANDLE);
    }
    const symbol *kernel = (const symbol *)f;
    if (extra || (kernel->param_count && !kernelParams)) {
        return misuse(__func__, "arguments belong in kernelParams", CUDA_ERROR_INVALID_VALUE);
    }
    uint64_t threads = (uint64_t)blockDimX * blockDimY * blockDimZ;
    if (!gridDimX || !gridDimY || !gridDimZ || !threads || threads > MAX_THREADS) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    fake_cuda_launch launch = {
        .grid = {gridDimX, gridDimY, gridDimZ},
        .block = {blockDimX, blockDimY, blockDimZ},
        .shared_bytes = sharedMemBytes,
        .stream = hStream,
        .context = context_current(),
    };
    (void)snprintf(launch.kernel, sizeof launch.kernel, "%s", kernel->name);
    record_args(&launch, kernel, kernelParams);
    pthread_mutex_lock(&lock);
    latest = launch;
    pthread_mutex_unlock(&lock);
    return CUDA_SUCCESS;
}

fake_cuda_launch fake_cuda_last_launch(void) {
    pthread_mutex_lock(&lock);
    fake_cuda_launch launch = latest;
    pthread_mutex_unlock(&lock);
    return launch;
}
