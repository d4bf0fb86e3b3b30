// Two kernels for each of CUDA's maths functions that is more than a few instructions long.

#define TWICE(name, type, statement)                                                               \
    extern "C" __global__ void name##_once(type *x) {                                              \
        statement;                                                                                 \
    }                                                                                              \
    extern "C" __global__ void name##_again(type *x) {                                             \
        x += threadIdx.x;                                                                          \
        statement;                                                                                 \
    }

#define BOTH(name, arguments)                                                                      \
    TWICE(name, double, x[0] = name arguments) TWICE(name##f, float, x[0] = name##f arguments)
#define UNARY(name) BOTH(name, (x[1]))
#define BINARY(name) BOTH(name, (x[1], x[2]))

// clang-format off
UNARY(sin) UNARY(cos) UNARY(tan) UNARY(sinpi) UNARY(cospi) UNARY(asin) UNARY(acos) UNARY(atan)
UNARY(sinh) UNARY(cosh) UNARY(tanh) UNARY(asinh) UNARY(acosh) UNARY(atanh) UNARY(cbrt)
UNARY(exp) UNARY(exp2) UNARY(exp10) UNARY(expm1) UNARY(log) UNARY(log2) UNARY(log10) UNARY(log1p)
UNARY(erf) UNARY(erfc) UNARY(erfinv) UNARY(erfcinv) UNARY(erfcx) UNARY(normcdf)
UNARY(normcdfinv) UNARY(lgamma) UNARY(tgamma) UNARY(j0) UNARY(j1) UNARY(y0) UNARY(y1)
UNARY(cyl_bessel_i0) UNARY(cyl_bessel_i1) UNARY(rcbrt) UNARY(rsqrt)
BINARY(pow) BINARY(atan2) BINARY(hypot) BINARY(rhypot) BINARY(fmod) BINARY(remainder)
BOTH(jn, ((int)x[1], x[2])) BOTH(yn, ((int)x[1], x[2]))
TWICE(sincos, double, sincos(x[0], x + 1, x + 2)) TWICE(sincosf, float, sincosf(x[0], x + 1, x + 2))
TWICE(sincospi, double, sincospi(x[0], x + 1, x + 2))
TWICE(sincospif, float, sincospif(x[0], x + 1, x + 2))
    // clang-format on
