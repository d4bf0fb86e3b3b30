/*
 * Most bodies name at most a few variables and call a few functions. A scan of their words finds
 * those many times faster than parsing them.
 */
#ifndef PTXJIT_SLICE_WORD_SCAN_H
#define PTXJIT_SLICE_WORD_SCAN_H

#include "syntax/outline.h"
#include "syntax/skip.h"

enum {
    MAX_SCANNED_NAMES = 16
};

typedef struct word_filter {
    /* For the low half of each first byte of a name, a bit for its high half. */
    uint8_t initials[16];
    /* For each first byte, a bit for the sizes, modulo 64, of the module's names that have it. */
    uint64_t sizes[128];
    /* Every method gives the same answer. */
    skip_method method;
} word_filter;

/* The items that a body names, in the order of first use. */
typedef struct scanned_names {
    uint32_t items[MAX_SCANNED_NAMES];
    size_t count;
} scanned_names;

/* Fills a zeroed filter. */
void ptxjit_word_filter_init(word_filter *self, const outline *module);
/*
 * True if those items are all that the slicer would learn from parsing a function's body.
 * Whatever is unusual, or may be, gives false.
 */
bool ptxjit_scan_words(const outline *module, const word_filter *filter, const item *function,
                       scanned_names *out);

#endif
