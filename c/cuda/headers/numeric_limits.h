#ifndef __PTXJIT_NUMERIC_LIMITS_H
#define __PTXJIT_NUMERIC_LIMITS_H
#include <ptxjit/type_traits.h>
// clang-format off
// A value for integers, for float and for double.
#define __PTXJIT_LIMIT(_N, _I, _F, _D) static __PTXJIT_FN remove_cv_t<_T> _N() noexcept { \
    return is_integer ? _T(_I) : _T(__real(sizeof(_T) == 4 ? _F : _D)); }
namespace std {
template <class _T> class numeric_limits {
    // The host's library gives zeros for __half and other classes, which no kernel means.
    static_assert(__of_kind<_T, __ptxjit::_LongDouble - 1>::__v, "these limits need nvcc");
    static __PTXJIT_FN double __real(double __x) { return is_integer ? 0 : __x; }
public:
    static constexpr bool is_specialized = true, is_integer = is_integral<_T>::value,
        is_signed = std::is_signed<_T>::value, is_exact = is_integer, is_iec559 = !is_integer,
        has_infinity = !is_integer, has_quiet_NaN = !is_integer;
    static constexpr int radix = 2, digits = is_same<remove_cv_t<_T>, bool>::value ? 1
        : is_integer ? 8 * sizeof(_T) - is_signed : sizeof(_T) == 4 ? 24 : 53,
        max_exponent = is_integer ? 0 : sizeof(_T) == 4 ? 128 : 1024,
        min_exponent = is_integer ? 0 : 3 - max_exponent, digits10 = (digits - !is_integer) * 0.301;
    __PTXJIT_LIMIT(max, ~0ULL >> (64 - digits), 3.4028234663852886e38, 1.7976931348623157e308)
    __PTXJIT_LIMIT(min, lowest(), 1.1754943508222875e-38, 2.2250738585072014e-308)
    __PTXJIT_LIMIT(lowest, is_signed ? ~0ULL << digits % 64 : 0, -1.0 * max(), -1.0 * max())
    __PTXJIT_LIMIT(epsilon, 0, 1.0 / (1 << 23), 1.0 / (1LL << 52))
    __PTXJIT_LIMIT(denorm_min, 0, 1.401298464324817e-45, 4.9406564584124654e-324)
    __PTXJIT_LIMIT(infinity, 0, __INFINITY__, __INFINITY__)
    __PTXJIT_LIMIT(quiet_NaN, 0, __NAN__, __NAN__)
};
}
#endif
