/* Explaining PTX that is newer than the driver. */
#ifndef PTXJIT_COMPILE_TOO_NEW_H
#define PTXJIT_COMPILE_TOO_NEW_H

#include "compile/program.h"

typedef struct ptx_versions {
    uint32_t written;
    uint32_t limit;
} ptx_versions;

/*
 * `notes` says what was tried, a line each. `refusal` is the driver's answer to the text with a
 * lower .version, or NULL if that was forbidden.
 */
ptxjit_status ptxjit_fail_too_new(ptxjit_error **error, const program *code, ptx_versions of,
                                  text_buffer *notes, const ptxjit_error *refusal);

#endif
