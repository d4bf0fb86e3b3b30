// A kernel runs until the host releases it. Meanwhile the host copies to a variable that another
// kernel reads. That must not wait for the first.
#include <cstdio>

__constant__ int setting;

__global__ void reader(int *out) {
    *out = setting;
}

__device__ static long long nanoseconds() {
    long long now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

__global__ void serve(volatile int *flags) {
    flags[0] = 1;
    for (long long start = nanoseconds(); !flags[1] && nanoseconds() - start < 2000000000;) {
    }
    flags[2] = flags[1];
}

int main() {
    cudaStream_t first, second;
    cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
    volatile int *flags = nullptr;
    if (cudaHostAlloc((void **)&flags, 4 * sizeof(int), cudaHostAllocMapped))
        return 2;
    flags[0] = flags[1] = 0;
    serve<<<1, 1, 0, first>>>(flags);
    if (cudaGetLastError())
        return 2;
    while (!flags[0]) {
    }
    cudaMemcpyToSymbolAsync(setting, (void *)(flags + 3), sizeof setting, 0, cudaMemcpyHostToDevice,
                            second);
    cudaStreamSynchronize(second);
    flags[1] = 1;
    cudaDeviceSynchronize();
    cudaFuncAttributes attributes;
    cudaFuncGetAttributes(&attributes, serve);
    printf("released by the host: %d\nbytes of constants: %zu\n", flags[2],
           attributes.constSizeBytes);
}
