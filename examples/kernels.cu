// A module with about a hundred kernels, of which a program typically needs a few.

// y = a * x + y
extern "C" __global__ void saxpy(float a, const float *x, float *y, unsigned n) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] = a * x[i] + y[i];
}

#define FOR_EACH_INDEX(i, n)                                                                       \
    for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < (n); i += gridDim.x * blockDim.x)

// out = function(x)
#define UNARY(function, T, suffix)                                                                 \
    extern "C" __global__ void function##_##suffix(const T *x, T *out, unsigned n) {               \
        FOR_EACH_INDEX(i, n) {                                                                     \
            out[i] = function(x[i]);                                                               \
        }                                                                                          \
    }

// out = function(x, y)
#define BINARY(function, T, suffix)                                                                \
    extern "C" __global__ void function##_##suffix(const T *x, const T *y, T *out, unsigned n) {   \
        FOR_EACH_INDEX(i, n) {                                                                     \
            out[i] = function(x[i], y[i]);                                                         \
        }                                                                                          \
    }

// out[block] = that block's share of x, folded. Blocks are a power of two up to 1024 threads.
#define REDUCE(function, identity, T, suffix)                                                      \
    extern "C" __global__ void reduce_##function##_##suffix(const T *x, T *out, unsigned n) {      \
        __shared__ T partial[1024];                                                                \
        T value = identity;                                                                        \
        FOR_EACH_INDEX(i, n) {                                                                     \
            value = function(value, x[i]);                                                         \
        }                                                                                          \
        partial[threadIdx.x] = value;                                                              \
        for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {                                \
            __syncthreads();                                                                       \
            if (threadIdx.x < half)                                                                \
                partial[threadIdx.x] = value = function(value, partial[threadIdx.x + half]);       \
        }                                                                                          \
        if (threadIdx.x == 0)                                                                      \
            out[blockIdx.x] = value;                                                               \
    }

#define BOTH_PRECISIONS(KERNEL, ...)                                                               \
    KERNEL(__VA_ARGS__, float, f32) KERNEL(__VA_ARGS__, double, f64)

template <typename T> __device__ T add(T x, T y) {
    return x + y;
}
template <typename T> __device__ T multiply(T x, T y) {
    return x * y;
}
template <typename T> __device__ T sigmoid(T x) {
    return 1 / (1 + exp(-x));
}
template <typename T> __device__ T silu(T x) {
    return x * sigmoid(x);
}
template <typename T> __device__ T gelu(T x) {
    return x * normcdf(x);
}
template <typename T> __device__ T softplus(T x) {
    return log1p(exp(x));
}

BOTH_PRECISIONS(UNARY, sin)
BOTH_PRECISIONS(UNARY, cos)
BOTH_PRECISIONS(UNARY, tan)
BOTH_PRECISIONS(UNARY, asin)
BOTH_PRECISIONS(UNARY, acos)
BOTH_PRECISIONS(UNARY, atan)
BOTH_PRECISIONS(UNARY, sinh)
BOTH_PRECISIONS(UNARY, cosh)
BOTH_PRECISIONS(UNARY, tanh)
BOTH_PRECISIONS(UNARY, asinh)
BOTH_PRECISIONS(UNARY, acosh)
BOTH_PRECISIONS(UNARY, atanh)
BOTH_PRECISIONS(UNARY, sinpi)
BOTH_PRECISIONS(UNARY, cospi)
BOTH_PRECISIONS(UNARY, exp)
BOTH_PRECISIONS(UNARY, exp2)
BOTH_PRECISIONS(UNARY, exp10)
BOTH_PRECISIONS(UNARY, expm1)
BOTH_PRECISIONS(UNARY, log)
BOTH_PRECISIONS(UNARY, log2)
BOTH_PRECISIONS(UNARY, log10)
BOTH_PRECISIONS(UNARY, log1p)
BOTH_PRECISIONS(UNARY, sqrt)
BOTH_PRECISIONS(UNARY, rsqrt)
BOTH_PRECISIONS(UNARY, cbrt)
BOTH_PRECISIONS(UNARY, erf)
BOTH_PRECISIONS(UNARY, erfc)
BOTH_PRECISIONS(UNARY, erfinv)
BOTH_PRECISIONS(UNARY, lgamma)
BOTH_PRECISIONS(UNARY, tgamma)
BOTH_PRECISIONS(UNARY, floor)
BOTH_PRECISIONS(UNARY, ceil)
BOTH_PRECISIONS(UNARY, round)
BOTH_PRECISIONS(UNARY, sigmoid)
BOTH_PRECISIONS(UNARY, silu)
BOTH_PRECISIONS(UNARY, gelu)
BOTH_PRECISIONS(UNARY, softplus)

BOTH_PRECISIONS(BINARY, add)
BOTH_PRECISIONS(BINARY, multiply)
BOTH_PRECISIONS(BINARY, pow)
BOTH_PRECISIONS(BINARY, atan2)
BOTH_PRECISIONS(BINARY, hypot)
BOTH_PRECISIONS(BINARY, fmod)
BOTH_PRECISIONS(BINARY, remainder)
BOTH_PRECISIONS(BINARY, fmin)
BOTH_PRECISIONS(BINARY, fmax)

BOTH_PRECISIONS(REDUCE, add, 0)
BOTH_PRECISIONS(REDUCE, multiply, 1)
BOTH_PRECISIONS(REDUCE, fmin, INFINITY)
BOTH_PRECISIONS(REDUCE, fmax, -INFINITY)
