/* PTX text to tokens. Offsets are bytes from the start of the text, which needs no final NUL. */
#ifndef PTXJIT_SYNTAX_LEXER_H
#define PTXJIT_SYNTAX_LEXER_H

#include "base/span.h"

#include <stdint.h>

/* One-character punctuation is its own character. */
typedef enum token_kind {
    TOKEN_END = 0,
    TOKEN_NAME = 128,
    TOKEN_DOTTED, /* a directive, type or modifier: .reg, .u32, .shared::cta */
    TOKEN_INTEGER,
    TOKEN_FLOAT,
    TOKEN_STRING,
    TOKEN_SHIFT,    /* << >> */
    TOKEN_ORDER,    /* <= >= */
    TOKEN_EQUALITY, /* == != */
    TOKEN_AND,      /* && */
    TOKEN_OR,       /* || */
    TOKEN_BAD_NUMBER,
    TOKEN_OPEN_STRING,
    TOKEN_OPEN_COMMENT,
    TOKEN_STRAY,
} token_kind;

/* Two whole words, so that it comes back from a call in registers. */
typedef struct token {
    uint32_t start;
    uint32_t end;
    uint64_t kind;
} token;

/* The first token at or after `offset`, past spacing, comments and line markers. */
token ptxjit_lex(span text, uint32_t offset);

/* The length of the `# 1 "file"` or `#line 1 "file"` that starts `rest`, or 0. */
size_t ptxjit_line_marker_size(span rest);
/* The length of the comment or string that starts `rest`. 0 if none does; SIZE_MAX if it never
 * ends. */
size_t ptxjit_opaque_size(span rest);
/* The value of a TOKEN_INTEGER or of WARP_SZ. False if it needs more than 64 bits. */
bool ptxjit_integer_value(span literal, uint64_t *value);
bool ptxjit_digits_value(span digits, uint64_t radix, uint64_t *value);
bool ptxjit_is_name_character(char c);

static inline span token_text(span text, token of) {
    return (span){text.data + of.start, of.end - of.start};
}

#endif
