/* Compiler logs, told in terms of the user's file. */
#ifndef PTXJIT_COMPILE_LOG_H
#define PTXJIT_COMPILE_LOG_H

#include "slice/source.h"

/* One unit as one compiler saw it. */
typedef struct compiled_unit {
    const ptxjit_source *source;
    const unit_text *unit;
    /* What the compiler's log calls its input. */
    const char *input_name;
} compiled_unit;

/* The log with the user's file name and line numbers, for free(). NULL if memory ran out. */
char *ptxjit_log_translate(const compiled_unit *compiled, span log);

/*
 * Fails with what was being compiled, its first error, the source line and the log. `detail.log` is
 * a translated log. `cause` serves if that names no error, and `advice` may be NULL.
 */
ptxjit_status ptxjit_fail_compile(ptxjit_error **error, const compiled_unit *compiled,
                                  error_detail detail, const char *cause, const char *advice);

#endif
