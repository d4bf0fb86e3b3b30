// This file and a.cu each need the other.
__device__ int inc(int x);

__device__ int offset = 5;

__device__ int twice(int x) {
    return 2 * inc(x);
}
