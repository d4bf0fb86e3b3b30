// NVRTC has the float and double functions. Standard C++ takes any other mix of numbers as double.
#ifndef __PTXJIT_MATH_H
#define __PTXJIT_MATH_H
#define INFINITY __INFINITY__
#define NAN __NAN__
#define HUGE_VALF __INFINITY__
#define HUGE_VAL ((double)__INFINITY__)
#define M_E 2.718281828459045
#define M_LOG2E 1.4426950408889634
#define M_LOG10E 0.4342944819032518
#define M_LN2 0.6931471805599453
#define M_LN10 2.302585092994046
#define M_PI 3.141592653589793
#define M_PI_2 1.5707963267948966
#define M_PI_4 0.7853981633974483
#define M_1_PI 0.3183098861837907
#define M_2_PI 0.6366197723675814
#define M_2_SQRTPI 1.1283791670955126
#define M_SQRT2 1.4142135623730951
#define M_SQRT1_2 0.7071067811865476
// clang-format off
namespace __ptxjit {
// A bit for each kind of type in a list. Whether __int128 is an integer depends on the dialect.
// Constants are enumerators, since NVRTC would emit a variable for a static member.
enum { _Float = 1, _Double = 2, _Int = 4, _LongDouble = 8, _Int128 = 16, _Other = 32 };
template <class _T, class... _R> struct __kinds {
    enum { __v = int(__kinds<_T>::__v) | __kinds<_R...>::__v };
};
template <class _T> struct __kinds<_T> { enum { __v = _Other }; };
#define __PTXJIT_KIND(_K, _T, ...) \
    template <> struct __kinds<_T> { enum { __v = _K }; __VA_ARGS__ };
#define __PTXJIT_SIGNS(_K, _T) \
    __PTXJIT_KIND(_K, signed _T, typedef signed _T __s; typedef unsigned _T __u;) \
    __PTXJIT_KIND(_K, unsigned _T, typedef signed _T __s; typedef unsigned _T __u;)
__PTXJIT_KIND(_Float, float) __PTXJIT_KIND(_Double, double) __PTXJIT_KIND(_LongDouble, long double)
__PTXJIT_KIND(_Int, bool) __PTXJIT_KIND(_Int, char) __PTXJIT_KIND(_Int, wchar_t)
__PTXJIT_KIND(_Int, char16_t) __PTXJIT_KIND(_Int, char32_t) __PTXJIT_SIGNS(_Int, char)
__PTXJIT_SIGNS(_Int, short) __PTXJIT_SIGNS(_Int, int) __PTXJIT_SIGNS(_Int, long)
__PTXJIT_SIGNS(_Int, long long)
#ifdef __cpp_char8_t
__PTXJIT_KIND(_Int, char8_t)
#endif
#ifdef __CUDACC_RTC_INT128__
__PTXJIT_SIGNS(_Int128, __int128)
#endif
// The type that arguments of these kinds are computed in. There is none unless all are numbers.
template <int _K, bool = (_K < _Other)> struct __real {};
template <> struct __real<_Float> { typedef float __t; };
template <int _K> struct __real<_K, true> {
    static_assert(_K < _LongDouble, "maths on long double or __int128 needs nvcc");
    typedef double __t;
};
template <class... _A> using __real_t = typename __real<__kinds<_A...>::__v>::__t;
}
// A template loses to NVRTC's own function where that fits exactly, so none calls itself.
#define __PTXJIT_1(_F, _R) template <class _A, class _T = __ptxjit::__real_t<_A>> \
    __host__ __device__ _R _F(_A __a) { return _F((_T)__a); } __PTXJIT_STD(_F)
#define __PTXJIT_2(_F) template <class _A, class _B, class _T = __ptxjit::__real_t<_A, _B>> \
    __host__ __device__ _T _F(_A __a, _B __b) { return _F((_T)__a, (_T)__b); } __PTXJIT_STD(_F)
#define __PTXJIT_STD(_F) namespace std { using ::_F; using ::_F##f; }
#define __PTXJIT_4(_A, _B, _C, _D) \
    __PTXJIT_1(_A, _T) __PTXJIT_1(_B, _T) __PTXJIT_1(_C, _T) __PTXJIT_1(_D, _T)
__PTXJIT_4(sin, cos, tan, sqrt) __PTXJIT_4(asin, acos, atan, cbrt)
__PTXJIT_4(sinh, cosh, tanh, fabs) __PTXJIT_4(asinh, acosh, atanh, logb)
__PTXJIT_4(exp, exp2, expm1, round) __PTXJIT_4(log, log2, log10, log1p)
__PTXJIT_4(erf, erfc, lgamma, tgamma) __PTXJIT_4(ceil, floor, trunc, rint) __PTXJIT_1(nearbyint, _T)
__PTXJIT_1(ilogb, int) __PTXJIT_1(lrint, long) __PTXJIT_1(lround, long)
__PTXJIT_1(llrint, long long) __PTXJIT_1(llround, long long)
__PTXJIT_2(atan2) __PTXJIT_2(copysign) __PTXJIT_2(fdim) __PTXJIT_2(fmax) __PTXJIT_2(fmin)
__PTXJIT_2(fmod) __PTXJIT_2(hypot) __PTXJIT_2(nextafter) __PTXJIT_2(remainder)
template <class _A, class _B, class _C, class _T = __ptxjit::__real_t<_A, _B, _C>>
__host__ __device__ _T fma(_A __a, _B __b, _C __c) { return fma((_T)__a, (_T)__b, (_T)__c); }
template <class _A, class _B, class _T = __ptxjit::__real_t<_A, _B>>
__host__ __device__ _T remquo(_A __a, _B __b, int *__q) { return remquo((_T)__a, (_T)__b, __q); }
__PTXJIT_STD(fma) __PTXJIT_STD(remquo) __PTXJIT_STD(frexp) __PTXJIT_STD(ldexp) __PTXJIT_STD(modf)
__PTXJIT_STD(scalbn) __PTXJIT_STD(scalbln)
// NVRTC's tests return int, and its pow has two overloads too many, so std has only the templates.
#define __PTXJIT_TEST(_F) namespace std { template <class _A, class _T = __ptxjit::__real_t<_A>> \
    __host__ __device__ bool _F(_A __a) { return ::_F((_T)__a); } } using std::_F;
__PTXJIT_TEST(isfinite) __PTXJIT_TEST(isinf) __PTXJIT_TEST(isnan) __PTXJIT_TEST(signbit)
namespace std {
using ::abs; using ::labs; using ::llabs; using ::powf;
// The pack is always empty. It makes this lose to libcu++'s template, which would else tie.
template <class _A, class _B, class... _R, class _T = __ptxjit::__real_t<_A, _B, _R *...>>
__host__ __device__ _T pow(_A __a, _B __b, _R...) { return ::pow((_T)__a, (_T)__b); }
}
using std::pow;
__host__ __device__ __forceinline__ double pow(double __a, int __b) { return pow(__a, 1.0 * __b); }
// NVRTC's pow(float, int) returns float, which nothing can change. A twin makes a call ambiguous.
// The library then compiles again, with every `pow` under a name that has no such overload.
#ifndef __PTXJIT_RENAME_POW
struct __write_std_pow_or_powf_since_nvcc_uses_double;
__host__ __device__ double pow(float, int, __write_std_pow_or_powf_since_nvcc_uses_double * = 0);
#else
template <class _A, class _B, class... _R, class _T = __ptxjit::__real_t<_A, _B, _R *...>>
__host__ __device__ __forceinline__ _T __ptxjit_pow(_A __a, _B __b, _R...) { return pow((_T)__a, (_T)__b); }
namespace std { using ::__ptxjit_pow; }
#define pow __ptxjit_pow
#endif
#endif
