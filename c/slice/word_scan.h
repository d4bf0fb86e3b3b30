/*
 * Most bodies call nothing and name at most a variable or two. A scan of their words shows that
 * many times faster than parsing them.
 */
#ifndef PTXJIT_SLICE_WORD_SCAN_H
#define PTXJIT_SLICE_WORD_SCAN_H

#include "syntax/outline.h"

enum {
    MAX_SCANNED_NAMES = 16
};

/* Tells by its first bytes that a word is not worth a look, as nearly none is. */
typedef struct word_filter {
    /* For each first byte, a bit for the low six bits of the second. */
    uint64_t seconds[128];
    /* The same for words of fewer than four bytes only. */
    uint64_t seconds_of_short[128];
    /* For the others, a bit for a hash of the first four. */
    uint64_t starts[64];
} word_filter;

/* The items of the variables that a body names, in the order of first use. */
typedef struct scanned_names {
    uint32_t items[MAX_SCANNED_NAMES];
    size_t count;
} scanned_names;

/* Fills a zeroed filter. */
void ptxjit_word_filter_init(word_filter *self, const outline *module);
/*
 * True if those variables are all that the slicer would learn from parsing a function's body.
 * Whatever is unusual, or may be, gives false.
 */
bool ptxjit_scan_words(const outline *module, const word_filter *filter, const item *function,
                       scanned_names *out);

#endif
