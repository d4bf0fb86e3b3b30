#ifndef __PTXJIT_ARRAY_H
#define __PTXJIT_ARRAY_H
// clang-format off
#define __PTXJIT_BOTH(_R, _F, _X) __PTXJIT_FN14 _R _F noexcept { return _X; } \
    __PTXJIT_FN const _R _F const noexcept { return _X; }
namespace std {
template <class _T, size_t _N> struct array {
    static_assert(_N > 0, "an empty std::array needs nvcc");
    typedef _T value_type;
    _T __items[_N];
    __PTXJIT_FN size_t size() const noexcept { return _N; }
    __PTXJIT_BOTH(_T &, operator[](size_t __i), __items[__i]) __PTXJIT_BOTH(_T *, data(), __items)
    __PTXJIT_BOTH(_T *, begin(), __items) __PTXJIT_BOTH(_T *, end(), __items + _N)
    __PTXJIT_BOTH(_T &, front(), __items[0]) __PTXJIT_BOTH(_T &, back(), __items[_N - 1])
};
}
#endif
