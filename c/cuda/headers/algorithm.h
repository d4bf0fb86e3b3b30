#ifndef __PTXJIT_ALGORITHM_H
#define __PTXJIT_ALGORITHM_H
#include <ptxjit/utility.h>
// clang-format off
#define __PTXJIT_BEST(_F) template <class _T> __PTXJIT_FN14 _T _F(initializer_list<_T> __all) { \
    const _T *__best = __all.begin(); \
    for (const _T &__each : __all) __best = &std::_F(*__best, __each); \
    return *__best; }
namespace std {
__PTXJIT_BEST(min) __PTXJIT_BEST(max)
template <class _T> __PTXJIT_FN const _T &clamp(const _T &__x, const _T &__low, const _T &__high) {
    return std::min(std::max(__x, __low), __high);
}
}
#endif
