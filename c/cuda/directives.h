/*
 * The files that C++ text might have the preprocessor look for. It errs on one side only:
 * conditions and comments are ignored, so it may name a file too many, but never one too few.
 */
#ifndef PTXJIT_CUDA_DIRECTIVES_H
#define PTXJIT_CUDA_DIRECTIVES_H

#include "base/text.h"

typedef struct file_use {
    /* `include`, `__has_include` or one of their kin. */
    span keyword;
    span name;
    bool is_quoted;
    /* It only asks whether the file exists. */
    bool is_test;
    /* Macros in the name may be expanded. */
    bool is_expanded;
} file_use;

typedef struct directive_visitor {
    void (*names_file)(void *data, file_use use);
    void (*defines_macro)(void *data, span name);
    /* A directive whose file only a preprocessor could tell. `operand` starts where the name would.
     */
    void (*computes_name)(void *data, span directive, span operand);
    void *data;
    /* Then only directives are read, and not the short branches that are plainly not for NVRTC. */
    bool is_toolkits;
} directive_visitor;

/* It joins continued lines in place. */
void ptxjit_directives_scan(text_buffer *text, const directive_visitor *visitor);

#endif
