// NVRTC has move and forward. Under nvcc, min and max come unasked too.
#ifndef __PTXJIT_UTILITY_H
#define __PTXJIT_UTILITY_H
#include <ptxjit/type_traits.h>
// clang-format off
namespace std {
#define __PTXJIT_CHOOSE(_F, _X) template <class _T> \
    __PTXJIT_FN const _T &_F(const _T &__a, const _T &__b) { return _X ? __b : __a; }
__PTXJIT_CHOOSE(min, __b < __a) __PTXJIT_CHOOSE(max, __a < __b)
template <class _T, _T... _I> struct integer_sequence {
    static __PTXJIT_FN size_t size() noexcept { return sizeof...(_I); }
};
template <size_t... _I> using index_sequence = integer_sequence<size_t, _I...>;
template <size_t _N, size_t... _I> struct __count : __count<_N - 1, _N - 1, _I...> {};
template <size_t... _I> struct __count<0, _I...> : __is<index_sequence<_I...>> {};
template <size_t _N> using make_index_sequence = typename __count<_N>::type;
template <class _T, class _U> struct pair {
    // For these, a move is a copy.
    static_assert(__is_trivial(_T) && __is_trivial(_U), "this std::pair needs nvcc");
    _T first; _U second;
    __PTXJIT_FN pair() : first(), second() {}
    __PTXJIT_FN pair(const _T &__a, const _U &__b) : first(__a), second(__b) {}
    pair(const pair &) = default;
    __PTXJIT_FN14 pair &operator=(const pair &__p) {
        return first = __p.first, second = __p.second, *this;
    }
};
template <class _T, class _U> __PTXJIT_FN pair<_T, _U> make_pair(_T __a, _U __b) {
    return {__a, __b};
}
}
#endif
