// Stores the maths overloads' results, so that a GPU can compare NVRTC's code with nvcc's.
// in[0..7] are the arguments. out[0] gets the number of results, which follow it: under 4096.
// It includes nothing, since nvcc needs nothing included.

// clang-format off
#define PUT(...) out[++count] = (double)(__VA_ARGS__);
#define BOTH(call) PUT(::call) PUT(std::call)
#define UNARY(name) BOTH(name(f)) BOTH(name(d)) BOTH(name(i)) PUT(name(u64))
#define MIXED(name) BOTH(name(f, f2)) BOTH(name(f, d2)) BOTH(name(i, f2)) BOTH(name(d, i2)) \
    PUT(name(d, d2)) PUT(name(d, f2)) PUT(name(i, i2)) PUT(name(f, u64)) PUT(name(f, i16))
#define BINARY(name) MIXED(name) BOTH(name(f, i2))
#define EXTREME(name) \
    BOTH(name(f, f2)) BOTH(name(i, i2)) PUT(name(f, d2)) PUT(name(i, (unsigned)i2))

extern "C" __global__ void maths(double *out, const double *in) {
    int count = 0;
#pragma unroll 1
    for (int at = 0; at < 8; at++) {
        const double d = in[at], d2 = in[(at + 3) % 8];
        const float f = (float)d, f2 = (float)d2;
        // Bounded first, since a conversion that overflows is undefined.
        const int i = (int)fmin(d, 2e9), i2 = (int)fmin(d2, 2e9);
        const unsigned long long u64 = (unsigned long long)fmin(fabs(d2), 1e19);
        const short i16 = (short)(i2 % 1000);
        int whole = 0;
        float part = 0;

        UNARY(sin) UNARY(cos) UNARY(tan) UNARY(asin) UNARY(acos) UNARY(atan) UNARY(sinh)
        UNARY(cosh) UNARY(tanh) UNARY(asinh) UNARY(acosh) UNARY(atanh) UNARY(sqrt) UNARY(cbrt)
        UNARY(exp) UNARY(exp2) UNARY(expm1) UNARY(log) UNARY(log2) UNARY(log10) UNARY(log1p)
        UNARY(logb) UNARY(ilogb) UNARY(erf) UNARY(erfc) UNARY(lgamma) UNARY(tgamma) UNARY(fabs)
        UNARY(ceil) UNARY(floor) UNARY(trunc) UNARY(round) UNARY(rint) UNARY(nearbyint)
        UNARY(lrint) UNARY(lround) UNARY(llrint) UNARY(llround) UNARY(signbit)
        BINARY(atan2) BINARY(copysign) BINARY(fdim) BINARY(fmax) BINARY(fmin) BINARY(fmod)
        BINARY(hypot) BINARY(nextafter) BINARY(remainder) EXTREME(min) EXTREME(max)

        // A call of ::pow(float, int) would have every `pow` here take another way.
        MIXED(pow) PUT(std::pow(f, i2)) PUT(std::pow(f, 2)) PUT(pow(d, 2)) PUT(pow(d, 301))
        BOTH(isnan(sqrt(f))) BOTH(isnan(sqrt(d))) BOTH(isinf(-f * f)) BOTH(isinf(-exp(d)))
        BOTH(isfinite(f * f)) BOTH(isfinite(exp(d))) PUT(isnan(i)) PUT(isinf(i)) PUT(isfinite(i))
        BOTH(abs(f)) BOTH(abs(d)) BOTH(abs(-i)) BOTH(abs(i16)) BOTH(abs(-5LL * i))
        BOTH(fma(f, f2, f)) BOTH(fma(f, f2, i)) BOTH(fma(i, f2, f)) BOTH(fma(f, d2, f))
        BOTH(ldexp(f, i16)) BOTH(ldexp(d, i16)) BOTH(scalbn(f, i16)) BOTH(scalbln(f, i16))
        BOTH(frexp(f, &whole)) PUT(whole) BOTH(modf(f, &part)) PUT(part)
        BOTH(remquo(f, f2, &whole)) PUT(whole)
        PUT(rsqrt(f)) PUT(exp10(f)) PUT(sinpi(f)) PUT(erfinv(f)) PUT(normcdf(f))
    }
    out[0] = count;
}
