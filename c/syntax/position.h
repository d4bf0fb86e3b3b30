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
} named_text;

/* Counts lines from where it last stopped, so that nearby offsets are cheap. Starts zeroed. */
typedef struct line_counter {
    size_t offset;
    uint32_t newlines;
} line_counter;

/* The line, from 1, that holds `offset`. */
uint32_t ptxjit_line_at(line_counter *counter, span text, size_t offset);

/* Appends the source line with carets under `start` to `end`, and puts the position in `detail`. */
void ptxjit_point_at(text_buffer *message, error_detail *detail, const named_text *file,
                     size_t start, size_t end);
/* The same for all of a line's text. */
void ptxjit_point_at_line(text_buffer *message, error_detail *detail, const named_text *file,
                          uint32_t line);

#endif
