// Kernels for the tests of launches. The build appends directives.ptx to their PTX.
#include <cooperative_groups.h>

// Needs so many registers that a block of 1024 threads does not fit.
extern "C" __global__ void __maxnreg__(128) hungry(volatile unsigned *words) {
    if (words[0] != ~0U) {
        return;
    }
    unsigned held[100];
#pragma unroll
    for (int i = 0; i < 100; i++) {
        held[i] = words[i];
    }
#pragma unroll
    for (int i = 0; i < 100; i++) {
        words[i] = held[99 - i];
    }
}

struct alignas(64) aligned_bytes {
    unsigned char bytes[128];
};

extern "C" __global__ void echo_aligned(unsigned char first, aligned_bytes middle,
                                        unsigned char last, unsigned char *out) {
    out[0] = first;
    memcpy(out + 1, middle.bytes, sizeof middle);
    out[1 + sizeof middle] = last;
}

struct many_bytes {
    unsigned char bytes[20000];
};

extern "C" __global__ void echo_large(const __grid_constant__ many_bytes given,
                                      unsigned char *out) {
    for (unsigned i = threadIdx.x; i < sizeof given; i += blockDim.x) {
        out[i] = given.bytes[i];
    }
}

// Numbers the words of 4096 static bytes and then `count` dynamic words, and adds them all up.
extern "C" __global__ void sum_shared(unsigned *sum, unsigned count) {
    __shared__ unsigned fixed[1024];
    extern __shared__ unsigned dynamic[];
    for (unsigned i = threadIdx.x; i < 1024 + count; i += blockDim.x) {
        (i < 1024 ? fixed[i] : dynamic[i - 1024]) = i;
    }
    __syncthreads();
    for (unsigned i = blockDim.x - 1 - threadIdx.x; i < 1024 + count; i += blockDim.x) {
        atomicAdd(sum, i < 1024 ? fixed[i] : dynamic[i - 1024]);
    }
}

// counts[1] becomes the number of blocks that saw every block arrive.
extern "C" __global__ void meet(unsigned *counts) {
    if (threadIdx.x == 0) {
        atomicAdd(counts, 1);
    }
    cooperative_groups::this_grid().sync();
    if (threadIdx.x == 0 && atomicAdd(counts, 0) == gridDim.x) {
        atomicAdd(counts + 1, 1);
    }
}

namespace ops {
template <typename T> __global__ void size_of(unsigned *out) {
    *out = sizeof(T);
}
template __global__ void size_of<float>(unsigned *);
template __global__ void size_of<double>(unsigned *);

__global__ void answer(unsigned *out) {
    *out = 42;
}
} // namespace ops
