// What nvcc gives unasked. With __PTXJIT_OWN_NAMES, it leaves out what a source might declare.
// FP_NAN and its kin are missing, since CUTLASS declares them itself under NVRTC.
#ifndef __PTXJIT_PRELUDE_H
#define __PTXJIT_PRELUDE_H
#pragma nv_diag_suppress 47 // libcu++ defines some of our macros again.
#define __NVCC__ 1
#define __CUDACC_RELAXED_CONSTEXPR__ 1
#define __extension__
#define __SIZEOF_LONG__ (__PTXJIT_LONG_BITS / 8)
#define __CHAR_BIT__ 8
#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
// nvcc never defines these, and NVRTC always does, so #ifdef would take another branch.
#undef __USE_FAST_MATH__
#undef __CUDA_FTZ
#undef __CUDA_PREC_DIV
#undef __CUDA_PREC_SQRT
#define __ORDER_LITTLE_ENDIAN__ 1234
#define __ORDER_BIG_ENDIAN__ 4321
#define __BYTE_ORDER__ 1234
#define __LITTLE_ENDIAN 1234
#define __BIG_ENDIAN 4321
#define __BYTE_ORDER 1234
#define LITTLE_ENDIAN 1234
#define BIG_ENDIAN 4321
#define BYTE_ORDER 1234
#define __WORDSIZE 64
#define __SIZEOF_POINTER__ 8
#define CHAR_BIT 8
#define SCHAR_MIN (-128)
#define SCHAR_MAX 127
#define UCHAR_MAX 255
#define CHAR_MIN ('\xff' < 0 ? -128 : 0)
#define CHAR_MAX ('\xff' < 0 ? 127 : 255)
#define SHRT_MIN (-32768)
#define SHRT_MAX 32767
#define USHRT_MAX 65535
#define INT_MIN (-INT_MAX - 1)
#define INT_MAX 2147483647
#define UINT_MAX 4294967295U
#define LONG_MIN (-LONG_MAX - 1)
#define ULONG_MAX (LONG_MAX * 2UL + 1)
#define LLONG_MIN (-LLONG_MAX - 1)
#define LLONG_MAX 9223372036854775807LL
#define ULLONG_MAX 18446744073709551615ULL
#if __PTXJIT_LONG_BITS == 64
#define LONG_MAX 9223372036854775807L
#define RAND_MAX 2147483647
#define NULL 0L // As wide as a pointer, for printf.
#else
#define LONG_MAX 2147483647L
#define RAND_MAX 32767
#endif
#define offsetof(_T, __member) ((size_t)__INTADDR__(&((_T *)0)->__member))
#define __PTXJIT_FN __host__ __device__ constexpr
#if __cplusplus >= 201402L
#define __PTXJIT_FN14 __PTXJIT_FN
#else
#define __PTXJIT_FN14 __host__ __device__
#endif
// clang-format off
namespace std {
using ::size_t; using ::ptrdiff_t; using ::malloc; using ::free; using ::memcpy; using ::memset;
using ::printf; typedef decltype(nullptr) nullptr_t;
}
#include <ptxjit/assert.h>
#include <ptxjit/math.h>
#ifndef __PTXJIT_OWN_NAMES
#include <ptxjit/int_types.h>
#include <ptxjit/numeric_limits.h>
#include <ptxjit/utility.h>
typedef unsigned short ushort; typedef unsigned uint; typedef size_t ulong;
typedef ptrdiff_t ssize_t;
#endif
#endif
