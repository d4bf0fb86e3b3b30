// Instantiates CUB and Thrust, for PTX with mangled names, weak symbols and large parameters.
// Only the device code is kept: nothing calls these functions.
#include <cub/cub.cuh>
#include <thrust/execution_policy.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <thrust/transform_reduce.h>
#include <thrust/unique.h>

struct IsPositive {
    __device__ bool operator()(int x) const {
        return x > 0;
    }
};

struct Square {
    __host__ __device__ double operator()(double x) const {
        return x * x;
    }
};

struct ByMagnitude {
    __host__ __device__ bool operator()(double x, double y) const {
        return x * x < y * y;
    }
};

void use_cub(void *scratch, size_t size, int *in, int *out, float *real_in, float *real_out,
             int *count, int n) {
    cub::DeviceRadixSort::SortPairs(scratch, size, real_in, real_out, in, out, n);
    cub::DeviceScan::ExclusiveSum(scratch, size, in, out, n);
    cub::DeviceScan::InclusiveSum(scratch, size, real_in, real_out, n);
    cub::DeviceReduce::Sum(scratch, size, real_in, real_out, n);
    cub::DeviceReduce::Max(scratch, size, in, out, n);
    cub::DeviceSegmentedReduce::Sum(scratch, size, real_in, real_out, n, in, in + 1);
    cub::DeviceSelect::If(scratch, size, in, out, count, n, IsPositive{});
    cub::DeviceRunLengthEncode::Encode(scratch, size, in, out, out + n, count, n);
    cub::DeviceHistogram::HistogramEven(scratch, size, real_in, out, 257, 0.0f, 1.0f, n);
}

double use_thrust(double *values, int n) {
    thrust::sequence(thrust::device, values, values + n);
    thrust::sort(thrust::device, values, values + n, ByMagnitude{});
    double *end = thrust::unique(thrust::device, values, values + n);
    return thrust::transform_reduce(thrust::device, values, end, Square{}, 0.0,
                                    cuda::std::plus<double>{});
}
