/* The modules in tests/fixtures/slicing, with the expectations written in their comments. */
#ifndef TEST_SUPPORT_SLICING_CASES_H
#define TEST_SUPPORT_SLICING_CASES_H

#include <stddef.h>
#include <stdint.h>

enum {
    SLICING_PATH_SIZE = 128,
    SLICING_NAME_SIZE = 32,
    SLICING_MAX_NAMES = 16,
    SLICING_MAX_LINES = 8,
};

/** The kernels named on one line. */
typedef struct slicing_kernels {
    size_t count;
    char names[SLICING_MAX_NAMES][SLICING_NAME_SIZE];
} slicing_kernels;

/** One module. Each of its kernels takes one pointer and runs on one thread. */
typedef struct slicing_case {
    char path[SLICING_PATH_SIZE];
    char *text;
    size_t size;
    /** The launch order, on one zeroed uint32_t. */
    slicing_kernels run;
    /** That number's final value. */
    uint32_t expect;
    /** Kernels that must share a unit. */
    slicing_kernels together[SLICING_MAX_LINES];
    size_t together_count;
    /** Kernels that must not. */
    slicing_kernels apart[SLICING_MAX_LINES];
    size_t apart_count;
} slicing_case;

/**
 * Reads every case, sorted by path, from under the current directory. Says why on stderr and
 * returns NULL if there are none or one is malformed.
 */
slicing_case *slicing_cases_read(size_t *count);
void slicing_cases_free(slicing_case *cases, size_t count);

#endif
