/*
 * The files that C++ text might have the preprocessor look for. It errs on one side only:
 * conditions and comments are ignored, so it may name a file too many, but never one too few.
 */
#ifndef PTXJIT_CUDA_DIRECTIVES_H
#define PTXJIT_CUDA_DIRECTIVES_H

#include "base/text.h"

typedef struct directive_visitor {
    void (*names_file)(void *data, span name, bool is_quoted);
    /* A directive whose file only a preprocessor could tell. `operand` starts where the name would.
     */
    void (*computes_name)(void *data, span directive, span operand);
    void *data;
    /* For the toolkit's headers: passes over the short branches that are plainly not for NVRTC. */
    bool skips_host_branches;
} directive_visitor;

/* It joins continued lines in place. */
void ptxjit_directives_scan(text_buffer *text, const directive_visitor *visitor);

#endif
