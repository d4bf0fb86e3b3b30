// This file and b.cu each need the other.
extern __device__ int offset;
__device__ int twice(int x);

__device__ int inc(int x) {
    return x + 1;
}

// Writes 47.
extern "C" __global__ void linked(int *out) {
    *out = twice(20) + offset;
}
