/* Captures a launch in a CUDA graph, and replays it. */
#include <cuda_runtime_api.h>
#include <ptxjit.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    COUNT = 10000,
    REPLAYS = 5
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

/* The graph copies the arguments, but the kernel and the buffers must outlive it. */
static cudaGraphExec_t capture_saxpy(const ptxjit_kernel *saxpy, const ptxjit_stream *stream,
                                     float a, const ptxjit_buffer *x, ptxjit_buffer *y) {
    ptxjit_arg args[] = {PTXJIT_ARG(a), PTXJIT_ARG(x), PTXJIT_ARG(y), PTXJIT_ARG(COUNT)};
    ptxjit_launch_config config = PTXJIT_LAUNCH_CONFIG((COUNT + 255) / 256, 256);
    config.stream = stream;

    cudaGraph_t graph;
    check_cuda(cudaStreamBeginCapture(ptxjit_stream_raw(stream), cudaStreamCaptureModeGlobal));
    check(ptxjit_kernel_launch(saxpy, &config, args, sizeof args / sizeof args[0], &error));
    check_cuda(cudaStreamEndCapture(ptxjit_stream_raw(stream), &graph));

    cudaGraphExec_t replay;
    check_cuda(cudaGraphInstantiate(&replay, graph, 0));
    check_cuda(cudaGraphDestroy(graph));
    return replay;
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

    ptxjit_context *gpu;
    ptxjit_stream *stream;
    ptxjit_module *module;
    ptxjit_kernel *saxpy;
    ptxjit_buffer *x, *y;
    check(ptxjit_context_new(0, &gpu, &error));
    check(ptxjit_stream_new(gpu, &stream, &error));
    check(ptxjit_module_load_file(gpu, argv[1], NULL, &module, &error));
    check(ptxjit_module_get_kernel(module, "saxpy", &saxpy, &error));
    check(ptxjit_buffer_upload(gpu, xs, sizeof xs, &x, &error));
    check(ptxjit_buffer_upload(gpu, ys, sizeof ys, &y, &error));

    float a = 2.0f;
    cudaGraphExec_t replay = capture_saxpy(saxpy, stream, a, x, y);
    for (int i = 0; i < REPLAYS; i++)
        check_cuda(cudaGraphLaunch(replay, ptxjit_stream_raw(stream)));
    check(ptxjit_buffer_read(y, 0, ys, sizeof ys, &error));

    /* Each replay adds a * x, and the capture adds nothing. These numbers are exact in a float. */
    int right = 0;
    for (int i = 0; i < COUNT; i++)
        right += ys[i] == REPLAYS * a * xs[i] + 1.0f;
    printf("Replayed saxpy %d times from a graph on %s: %d of %d results are right.\n", REPLAYS,
           ptxjit_context_device_name(gpu), right, COUNT);

    check_cuda(cudaGraphExecDestroy(replay));
    ptxjit_buffer_free(x);
    ptxjit_buffer_free(y);
    ptxjit_kernel_free(saxpy);
    ptxjit_module_free(module);
    ptxjit_stream_free(stream);
    ptxjit_context_free(gpu);
    return right == COUNT ? EXIT_SUCCESS : EXIT_FAILURE;
}
