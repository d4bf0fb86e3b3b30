// The 64-bit types are long long, as libcu++ declares them under NVRTC.
#ifndef __PTXJIT_INT_TYPES_H
#define __PTXJIT_INT_TYPES_H
// clang-format off
#define __PTXJIT_INT(_N, _T) typedef signed _T _N; typedef unsigned _T u##_N; \
    namespace std { using ::_N; using ::u##_N; }
#define __PTXJIT_INTS(_N, _T) __PTXJIT_INT(int##_N##_t, _T) __PTXJIT_INT(int_least##_N##_t, _T)
__PTXJIT_INTS(8, char) __PTXJIT_INTS(16, short) __PTXJIT_INTS(32, int) __PTXJIT_INTS(64, long long)
__PTXJIT_INT(intptr_t, long long) __PTXJIT_INT(intmax_t, long long)
__PTXJIT_INT(int_fast8_t, char) __PTXJIT_INT(int_fast64_t, long long)
// libcu++ declares these narrower than the host's. A use is then ambiguous, and so refused.
namespace __ptxjit_host {
#if __PTXJIT_LONG_BITS == 64
typedef long int_fast16_t, int_fast32_t; typedef unsigned long uint_fast16_t, uint_fast32_t;
#else
typedef int int_fast16_t, int_fast32_t; typedef unsigned uint_fast16_t, uint_fast32_t;
#endif
}
using namespace __ptxjit_host;
namespace std { using namespace __ptxjit_host; }
#endif
