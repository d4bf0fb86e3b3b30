#include "ptx/skip.h"

#include "ptx/lexer.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#define ALWAYS_INLINE static inline __attribute__((always_inline))

enum {
    BLOCK = 64
};

/* A mask of the bytes in a block that open or close a brace, a comment or a string. */
typedef uint64_t (*block_scanner)(const char *block);

ALWAYS_INLINE uint64_t scan_bytes(const char *bytes, size_t count) {
    uint64_t mask = 0;
    for (size_t i = 0; i < count; i++) {
        char c = bytes[i];
        mask |= (uint64_t)((c == '{') | (c == '}') | (c == '/') | (c == '"')) << i;
    }
    return mask;
}

ALWAYS_INLINE size_t skip_with(span text, size_t at, block_scanner scan) {
    size_t depth = 0;
    while (at < text.size) {
        size_t left = text.size - at;
        uint64_t mask = left >= BLOCK ? scan(text.data + at) : scan_bytes(text.data + at, left);
        size_t resume = at + BLOCK;
        for (; mask; mask &= mask - 1) {
            size_t found = at + (size_t)__builtin_ctzll(mask);
            char c = text.data[found];
            if (c == '{') {
                depth++;
            } else if (c == '}') {
                if (--depth == 0)
                    return found + 1;
            } else {
                size_t size = ptxjit_opaque_size(span_skip(text, found));
                if (size == SIZE_MAX)
                    return 0;
                resume = found + (size ? size : 1);
                break;
            }
        }
        at = resume;
    }
    return 0;
}

ALWAYS_INLINE uint64_t scan_portable(const char *block) {
    return scan_bytes(block, BLOCK);
}

#ifdef __x86_64__
ALWAYS_INLINE uint64_t scan_sse2(const char *block) {
    uint64_t mask = 0;
    for (int i = 0; i < BLOCK; i += 16) {
        __m128i bytes = _mm_loadu_si128((const __m128i *)(block + i));
        __m128i braces = _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('{')),
                                      _mm_cmpeq_epi8(bytes, _mm_set1_epi8('}')));
        __m128i opaque = _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('/')),
                                      _mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')));
        mask |= (uint64_t)(uint32_t)_mm_movemask_epi8(_mm_or_si128(braces, opaque)) << i;
    }
    return mask;
}

/* The four bytes differ in their low four bits, so one table look-up tests for all of them. */
__attribute__((target("avx2"))) ALWAYS_INLINE uint64_t scan_avx2(const char *block) {
    const __m256i wanted = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(1, 0, '"', 0, 0, 0, 0, 0, 0, 0, 0, '{', 0, '}', 0, '/'));
    uint64_t mask = 0;
    for (int i = 0; i < BLOCK; i += 32) {
        __m256i bytes = _mm256_loadu_si256((const __m256i *)(block + i));
        __m256i hits = _mm256_cmpeq_epi8(_mm256_shuffle_epi8(wanted, bytes), bytes);
        mask |= (uint64_t)(uint32_t)_mm256_movemask_epi8(hits) << i;
    }
    return mask;
}

__attribute__((target("avx2"))) static size_t skip_avx2(span text, size_t open) {
    return skip_with(text, open, scan_avx2);
}
#endif

skip_method ptxjit_skip_best_method(void) {
#ifdef __x86_64__
    return __builtin_cpu_supports("avx2") ? SKIP_AVX2 : SKIP_SSE2;
#else
    return SKIP_PORTABLE;
#endif
}

size_t ptxjit_skip_braces(span text, size_t open, skip_method method) {
#ifdef __x86_64__
    if (method == SKIP_AVX2)
        return skip_avx2(text, open);
    if (method == SKIP_SSE2)
        return skip_with(text, open, scan_sse2);
#else
    (void)method;
#endif
    return skip_with(text, open, scan_portable);
}
