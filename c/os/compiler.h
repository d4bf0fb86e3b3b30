/* What GCC, Clang and MSVC spell differently. Every folder may use this. */
#ifndef PTXJIT_OS_COMPILER_H
#define PTXJIT_OS_COMPILER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__x86_64__) || defined(_M_X64)
#define IS_X86_64
#endif

/* MSVC has this from Visual Studio 17.9 on. */
#define TYPE_OF(value) __typeof__(value)

/* PTXJIT_AS_MSVC lets MinGW test this branch. */
#if (defined(_MSC_VER) && !defined(__clang__)) || defined(PTXJIT_AS_MSVC)
#include <intrin.h>

#define FORMAT_LIKE_PRINTF(format_index, first_value)
#define NEVER_INLINE __declspec(noinline)

static inline size_t lowest_bit(uint64_t bits) {
    unsigned long place = 0;
    _BitScanForward64(&place, bits);
    return place;
}

static inline size_t highest_bit(uint64_t bits) {
    unsigned long place = 0;
    _BitScanReverse64(&place, bits);
    return place;
}

static inline bool product_overflows(uint64_t a, uint64_t b) {
    return (a | b) >> 32 && a && b > UINT64_MAX / a;
}
#else
#ifdef __MINGW32__
#define FORMAT_LIKE_PRINTF(format_index, first_value)                                              \
    __attribute__((format(__MINGW_PRINTF_FORMAT, format_index, first_value)))
#include <stdio.h>
#else
#define FORMAT_LIKE_PRINTF(format_index, first_value)                                              \
    __attribute__((format(printf, format_index, first_value)))
#endif
#define NEVER_INLINE __attribute__((noinline))
/* For code that runs before a sanitizer has started, or where it cannot follow. */
#define UNSANITIZED __attribute__((no_sanitize("address", "thread", "undefined")))

/* These two give the place of a set bit. There has to be one. */

static inline size_t lowest_bit(uint64_t bits) {
    return (size_t)__builtin_ctzll(bits);
}

static inline size_t highest_bit(uint64_t bits) {
    return 63 - (size_t)__builtin_clzll(bits);
}

static inline bool product_overflows(uint64_t a, uint64_t b) {
    return __builtin_mul_overflow(a, b, &a);
}
#endif

#if defined(_MSC_VER) && !defined(__clang__)
#define ALWAYS_INLINE static __forceinline
#define AVX2
#else
#define ALWAYS_INLINE static inline __attribute__((always_inline))
/* For a function that is called only if ptxjit_has_avx2. */
#define AVX2 __attribute__((target("avx2")))
#endif

#define PRINTF_LIKE(format_index) FORMAT_LIKE_PRINTF(format_index, (format_index) + 1)

#ifdef __ELF__
#define HIDDEN __attribute__((visibility("hidden")))
#else
#define HIDDEN
#endif

_Static_assert(sizeof(size_t) == sizeof(uint64_t), "ptxjit, like CUDA, needs a 64-bit system");

#endif
