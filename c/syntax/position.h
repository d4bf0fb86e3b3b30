/* Lines and columns, and showing them to a person. */
#ifndef PTXJIT_SYNTAX_POSITION_H
#define PTXJIT_SYNTAX_POSITION_H

#include "base/error.h"

/* The user's text, without a byte-order mark or final NULs, and what to call it. */
typedef struct named_text {
    const char *name;
    span text;
    /* The size of the byte-order mark, which offsets shown to the user count. */
    uint32_t skipped;
    /* The line at the start of each block of the text, or 0 until someone needs it. */
    _Atomic uint32_t *block_lines;
} named_text;

/* Makes room for `block_lines`, which the caller frees. False if memory ran out. */
bool ptxjit_lines_prepare(named_text *file);
/* The line, from 1, that holds `offset`. The text is counted only once, however many ask. */
uint32_t ptxjit_line_at(const named_text *file, size_t offset);

/* Appends the source line with carets under `start` to `end`, and puts the position in `detail`. */
void ptxjit_point_at(text_buffer *message, error_detail *detail, const named_text *file,
                     size_t start, size_t end);
/* The same for all of a line's text. */
void ptxjit_point_at_line(text_buffer *message, error_detail *detail, const named_text *file,
                          uint32_t line);

#endif
