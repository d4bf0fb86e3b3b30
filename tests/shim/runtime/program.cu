// A program on the CUDA runtime, which prints what it computes. It knows nothing of the shim.
#include "runtime.h"

#include <thread>
#include <vector>

__device__ unsigned counter = 100;
__constant__ unsigned factor = 2;
__managed__ unsigned shared_with_host = 7;
__device__ unsigned never_named_by_a_kernel = 9;

__device__ __noinline__ unsigned twice(unsigned x) {
    return 2 * x;
}
__device__ __noinline__ unsigned square(unsigned x) {
    return x * x;
}
__device__ unsigned (*operations[])(unsigned) = {twice, square};

__global__ void count(unsigned *out) {
    *out = ++counter;
}
__global__ void peek(unsigned *out) {
    *out = counter;
}
__global__ void scale(unsigned *out) {
    *out = 10 * factor;
}
__global__ void bump_managed(unsigned *out) {
    *out = ++shared_with_host;
}
__global__ void through_pointer(unsigned *out) {
    *out = operations[*out % 2](*out + 12);
}
static __global__ void speak(unsigned *out) {
    printf("the GPU says %u\n", *out);
}

template <unsigned N> __global__ void numbered(unsigned *out) {
    *out += (unsigned)(1000 * sinf(N + *out) + 1000);
}

template <unsigned... N>
static std::vector<const void *> list(std::integer_sequence<unsigned, N...>) {
    return {(const void *)numbered<N>...};
}

#define SHOW(value) printf("%s = %u\n", #value, (unsigned)(value))
#define RUN(kernel) run_kernel((const void *)kernel, 0)

unsigned run_kernel(const void *kernel, unsigned start) {
    unsigned *cell = nullptr;
    void *arguments[] = {&cell};
    MUST(cudaMalloc(&cell, sizeof start));
    MUST(cudaMemcpy(cell, &start, sizeof start, cudaMemcpyHostToDevice));
    MUST(cudaLaunchKernel(kernel, 1, 1, arguments, 256, nullptr));
    MUST(cudaMemcpy(&start, cell, sizeof start, cudaMemcpyDeviceToHost));
    MUST(cudaFree(cell));
    return start;
}

static void show_variables() {
    unsigned value = 5;
    size_t size = 0;
    SHOW(RUN(count));
    MUST(cudaMemcpyToSymbol(factor, &value, sizeof value));
    SHOW(RUN(scale));
    MUST(cudaMemcpyFromSymbol(&value, counter, sizeof value));
    SHOW(value);
    MUST(cudaMemcpyToSymbol(counter, &(value *= 3), sizeof value));
    SHOW(RUN(peek));
    MUST(cudaMemcpyFromSymbol(&value, never_named_by_a_kernel, sizeof value));
    SHOW(value);
    MUST(cudaGetSymbolSize(&size, operations));
    SHOW(size);
    shared_with_host += 20;
    SHOW(RUN(bump_managed));
    SHOW(shared_with_host);
    SHOW(RUN(through_pointer));
    SHOW(RUN(speak));
}

static void show_attributes(const void *kernel) {
    cudaFuncAttributes attributes;
    MUST(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 60000));
    MUST(cudaFuncGetAttributes(&attributes, kernel));
    SHOW(attributes.ptxVersion);
    SHOW(attributes.binaryVersion);
    SHOW(attributes.numRegs);
    SHOW(attributes.localSizeBytes);
    SHOW(attributes.maxDynamicSharedSizeBytes);
}

// The kernels are first used while they are captured.
static void show_graph() {
    unsigned *cell = nullptr, result = 0;
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t ready;
    MUST(cudaMalloc(&cell, sizeof result));
    MUST(cudaMemset(cell, 0, sizeof result));
    MUST(cudaStreamCreate(&stream));
    MUST(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    numbered<100><<<1, 1, 0, stream>>>(cell);
    numbered<101><<<1, 1, 0, stream>>>(cell);
    MUST(cudaStreamEndCapture(stream, &graph));
    MUST(cudaGraphInstantiate(&ready, graph));
    MUST(cudaGraphLaunch(ready, stream));
    MUST(cudaMemcpy(&result, cell, sizeof result, cudaMemcpyDeviceToHost));
    SHOW(result);
}

static void show_threads() {
    std::vector<unsigned> sums(4);
    std::vector<std::thread> threads;
    for (unsigned &sum : sums)
        threads.emplace_back([&sum] {
            for (const void *kernel : list(std::make_integer_sequence<unsigned, 24>()))
                sum += run_kernel(kernel, 1);
        });
    for (size_t i = 0; i < threads.size(); i++) {
        threads[i].join();
        SHOW(sums[i]);
    }
}

int main(int argc, char **argv) {
    if (argc > 1)
        register_traps(argv[1]);
    SHOW(shared_with_host);
    show_variables();
    show_attributes((const void *)numbered<0>);
    show_graph();
    show_threads();
    MUST(cudaDeviceReset());
    SHOW(RUN(peek));
    show_variables();
    show_attributes((const void *)numbered<1>);
    show_traps();
}
