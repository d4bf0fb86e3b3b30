// Every kernel writes to one table, so all 32 have to stay in one unit.
__device__ float table[256];

#define KERNEL(number)                                                                             \
    extern "C" __global__ void share_##number(const float *x, float *y, unsigned n) {              \
        for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x)           \
            y[i] = expf(x[i] * number) + atomicAdd(&table[(i + number) % 256], x[i]);              \
    }
#define FOUR(stem) KERNEL(stem##0) KERNEL(stem##1) KERNEL(stem##2) KERNEL(stem##3)
#define SIXTEEN(stem) FOUR(stem##0) FOUR(stem##1) FOUR(stem##2) FOUR(stem##3)

SIXTEEN(1)
SIXTEEN(2)
