/* Any failure ends the process, since a partial measurement would mislead. */
#ifndef BENCH_FAIL_H
#define BENCH_FAIL_H

#include <ptxjit.h>

_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/** Calls a ptxjit function, adding its last argument. */
#define MUST(function, ...)                                                                        \
    do {                                                                                           \
        ptxjit_error *error_;                                                                      \
        if (function(__VA_ARGS__, &error_) != PTXJIT_STATUS_OK)                                    \
            fail("%s", ptxjit_error_message(error_));                                              \
    } while (0)

/** Zeroed memory for `count` elements. */
void *must_allocate(size_t count, size_t size);

#endif
