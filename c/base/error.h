/* Making errors. Each function returns the status to pass up, and takes NULL for `error`. */
#ifndef PTXJIT_BASE_ERROR_H
#define PTXJIT_BASE_ERROR_H

#include "base/text.h"
#include "ptxjit/error.h"

/* What an error holds beside its message. Fields left zero are absent. */
typedef struct error_detail {
    ptxjit_status status;
    uint32_t cuda_result;
    const char *log;
    const char *file;
    uint32_t line;
    uint32_t column;
    size_t start;
    size_t end;
} error_detail;

/* Consumes `message`. */
void ptxjit_error_store(ptxjit_error **error, const error_detail *detail, text_buffer *message);
void ptxjit_error_printf(ptxjit_error **error, ptxjit_status status, const char *format, ...)
    PRINTF_LIKE(3);
/* Shares an error that is kept for later callers too. */
ptxjit_status ptxjit_fail_again(ptxjit_error **error, ptxjit_error *kept);
/* Passes on, or frees, an error that was caught to be looked at. */
ptxjit_status ptxjit_fail_as(ptxjit_error **error, ptxjit_error *caught);
/* All absent for NULL. */
const error_detail *ptxjit_error_detail(const ptxjit_error *error);
ptxjit_error *ptxjit_error_out_of_memory(void);

/* A macro, so that static analysis sees which status comes back. */
#define FAIL(error, status, ...)                                                                   \
    (ptxjit_error_printf(error, status, __VA_ARGS__), (ptxjit_status)(status))

static inline ptxjit_status fail_with(ptxjit_error **error, const error_detail *detail,
                                      text_buffer *message) {
    ptxjit_status status = detail->status;
    ptxjit_error_store(error, detail, message);
    return status;
}

static inline ptxjit_status fail_memory(ptxjit_error **error) {
    if (error)
        *error = ptxjit_error_out_of_memory();
    return PTXJIT_STATUS_OUT_OF_MEMORY;
}

/* Passes a failure up. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        ptxjit_status tried = (call);                                                              \
        if (tried != PTXJIT_STATUS_OK)                                                             \
            return tried;                                                                          \
    } while (0)

/* Refuses a NULL argument of a public function, whose last parameter is called `error`. */
#define REQUIRE(argument)                                                                          \
    do {                                                                                           \
        if (!(argument))                                                                           \
            return FAIL(error, PTXJIT_STATUS_NULL_ARGUMENT, "%s: `%s` is NULL", __func__,          \
                        #argument);                                                                \
    } while (0)

/* The same for an out-handle, which it clears. */
#define REQUIRE_OUT(argument)                                                                      \
    do {                                                                                           \
        REQUIRE(argument);                                                                         \
        *(argument) = NULL;                                                                        \
    } while (0)

#endif
