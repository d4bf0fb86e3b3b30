/* Jumping over a body without lexing it, which is nearly all of the outline's work. */
#ifndef PTXJIT_SYNTAX_SKIP_H
#define PTXJIT_SYNTAX_SKIP_H

#include "base/span.h"

/* How the text is searched. All give the same answer; the tests hold them to it. */
typedef enum skip_method {
    SKIP_PORTABLE,
    SKIP_SSE2,
    SKIP_AVX2
} skip_method;

/* The last method that this processor has. */
skip_method ptxjit_skip_best_method(void);

/* The offset past the `}` that closes the `{` at `open`, or 0 if none does. */
size_t ptxjit_skip_braces(span text, size_t open, skip_method method);

#endif
