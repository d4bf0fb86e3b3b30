// A program with 41 tiny kernels, of which it uses 29. Slicing would only slow it down.
#include <cstdio>
#include <utility>

template <int N> __global__ void step(float *values, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        values[i] = values[i] * 0.5f + N + i;
}

template <int... N> static void run(float *values, int used, std::integer_sequence<int, N...>) {
    ((N < used ? step<N><<<1, 32>>>(values, 32) : void()), ...);
}

int main(int argc, char **) {
    float *values = nullptr, last = 0;
    cudaMalloc(&values, 32 * sizeof last);
    cudaMemset(values, 0, 32 * sizeof last);
    run(values, 28 + argc, std::make_integer_sequence<int, 41>());
    cudaError_t status = cudaMemcpy(&last, values + 31, sizeof last, cudaMemcpyDeviceToHost);
    printf("%f\n", last);
    return status != cudaSuccess;
}
