// One of the four pieces of a device-linked program, by -DPIECE=0 to 3. The first has `main`.
#include <cstdio>
#include <utility>

extern __device__ int launches;
__device__ float damp(float value);
template <int Piece> void run_piece(float *values);

template <int Piece, int N> __global__ void step(float *values) {
    float value = values[threadIdx.x];
#pragma unroll
    for (int i = 0; i < 12; i++)
        value = sinf(value * (N + i)) + powf(fabsf(value), 0.5f + Piece);
    values[threadIdx.x] = damp(value);
    atomicAdd(&launches, threadIdx.x == 0);
}

template <int... N> static void run_steps(float *values, std::integer_sequence<int, N...>) {
    (step<PIECE, N><<<1, 32>>>(values), ...);
}

template <> void run_piece<PIECE>(float *values) {
    run_steps(values, std::make_integer_sequence<int, 16>());
}

#if PIECE == 0
__device__ int launches;

__device__ float damp(float value) {
    return isfinite(value) ? tanhf(value) : 0.25f;
}

int main() {
    float *values = nullptr, last = 0;
    int count = 0;
    cudaMalloc(&values, 32 * sizeof last);
    cudaMemset(values, 63, 32 * sizeof last);
    for (auto run : {run_piece<0>, run_piece<1>, run_piece<2>, run_piece<3>})
        run(values);
    cudaMemcpy(&last, values + 31, sizeof last, cudaMemcpyDeviceToHost);
    cudaMemcpyFromSymbol(&count, launches, sizeof count);
    printf("%a after %d launches\n", last, count);
    return cudaGetLastError() != cudaSuccess || count != 64;
}
#endif
