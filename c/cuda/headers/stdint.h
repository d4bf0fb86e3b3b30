#ifndef __PTXJIT_STDINT_H
#define __PTXJIT_STDINT_H
#include <ptxjit/int_types.h>
#define INT8_MIN SCHAR_MIN
#define INT8_MAX SCHAR_MAX
#define UINT8_MAX UCHAR_MAX
#define INT16_MIN SHRT_MIN
#define INT16_MAX SHRT_MAX
#define UINT16_MAX USHRT_MAX
#define INT32_MIN INT_MIN
#define INT32_MAX INT_MAX
#define UINT32_MAX UINT_MAX
#define INT64_MIN LLONG_MIN
#define INT64_MAX LLONG_MAX
#define UINT64_MAX ULLONG_MAX
#define INTMAX_MIN LLONG_MIN
#define INTMAX_MAX LLONG_MAX
#define UINTMAX_MAX ULLONG_MAX
#define INTPTR_MIN LLONG_MIN
#define INTPTR_MAX LLONG_MAX
#define UINTPTR_MAX ULLONG_MAX
#define PTRDIFF_MIN (-PTRDIFF_MAX - 1)
#define PTRDIFF_MAX 0x7fffffffffffffff
#define SIZE_MAX 0xffffffffffffffff
#define INT8_C(_N) _N
#define UINT8_C(_N) _N
#define INT16_C(_N) _N
#define UINT16_C(_N) _N
#define INT32_C(_N) _N
#define UINT32_C(_N) _N##U
#define INT64_C(_N) _N##LL
#define UINT64_C(_N) _N##ULL
#endif
