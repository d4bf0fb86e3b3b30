/* A program of the CUDA runtime, which uses ptxjit only to load and launch a kernel. */
#include <cuda_runtime_api.h>
#include <ptxjit.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    COUNT = 10000
};

static ptxjit_error *error;

static void check(ptxjit_status status) {
    if (status != PTXJIT_STATUS_OK) {
        fprintf(stderr, "error: %s\n", ptxjit_error_message(error));
        exit(EXIT_FAILURE);
    }
}

static void check_cuda(cudaError_t result) {
    if (result != cudaSuccess) {
        fprintf(stderr, "error: %s\n", cudaGetErrorString(result));
        exit(EXIT_FAILURE);
    }
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fprintf(stderr, "usage: %s KERNELS.ptx\n", argv[0]);
        return 2;
    }
    static float xs[COUNT], ys[COUNT];
    for (int i = 0; i < COUNT; i++) {
        xs[i] = (float)i;
        ys[i] = 1.0f;
    }

    /* The device, the stream and the memory are the runtime's. */
    cudaStream_t cuda_stream;
    float *x, *y;
    check_cuda(cudaSetDevice(0));
    check_cuda(cudaStreamCreateWithFlags(&cuda_stream, cudaStreamNonBlocking));
    check_cuda(cudaMalloc((void **)&x, sizeof xs));
    check_cuda(cudaMalloc((void **)&y, sizeof ys));
    check_cuda(cudaMemcpyAsync(x, xs, sizeof xs, cudaMemcpyHostToDevice, cuda_stream));
    check_cuda(cudaMemcpyAsync(y, ys, sizeof ys, cudaMemcpyHostToDevice, cuda_stream));

    /* Both use the device's primary context, so streams and pointers pass as they are. */
    ptxjit_context *gpu;
    ptxjit_stream *stream;
    ptxjit_module *module;
    ptxjit_kernel *saxpy;
    check(ptxjit_context_new(0, &gpu, &error));
    check(ptxjit_stream_adopt(gpu, cuda_stream, &stream, &error));
    check(ptxjit_module_load_file(gpu, argv[1], NULL, &module, &error));
    check(ptxjit_module_get_kernel(module, "saxpy", &saxpy, &error));

    float a = 2.0f;
    ptxjit_arg args[] = {PTXJIT_ARG(a), PTXJIT_ARG(x), PTXJIT_ARG(y), PTXJIT_ARG(COUNT)};
    ptxjit_launch_config config = PTXJIT_LAUNCH_CONFIG((COUNT + 255) / 256, 256);
    config.stream = stream;
    check(ptxjit_kernel_launch(saxpy, &config, args, sizeof args / sizeof args[0], &error));

    check_cuda(cudaMemcpyAsync(ys, y, sizeof ys, cudaMemcpyDeviceToHost, cuda_stream));
    check_cuda(cudaStreamSynchronize(cuda_stream));

    /* Small whole numbers are exact in a float, so the results must be equal. */
    int right = 0;
    for (int i = 0; i < COUNT; i++)
        right += ys[i] == a * xs[i] + 1.0f;
    printf("Launched saxpy beside the CUDA runtime on %s: %d of %d results are right.\n",
           ptxjit_context_device_name(gpu), right, COUNT);

    /* Freeing our handles leaves the runtime's stream and memory alone. */
    ptxjit_kernel_free(saxpy);
    ptxjit_module_free(module);
    ptxjit_stream_free(stream);
    ptxjit_context_free(gpu);
    check_cuda(cudaFree(x));
    check_cuda(cudaFree(y));
    check_cuda(cudaStreamDestroy(cuda_stream));
    return right == COUNT ? EXIT_SUCCESS : EXIT_FAILURE;
}
