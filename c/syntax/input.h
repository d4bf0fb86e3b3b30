/* Text as people save it, and as compilers want it. */
#ifndef PTXJIT_SYNTAX_INPUT_H
#define PTXJIT_SYNTAX_INPUT_H

#include "syntax/position.h"

/* Offsets are 32 bits wide, and compilers count lines in an int. */
#define MAX_PTX_SIZE ((size_t)INT32_MAX)

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

static inline span without_byte_order_mark(span text) {
    return span_skip(text, span_starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0);
}

/* Where text comes from: a file if `path` is set, and otherwise memory. `name` may be NULL. */
typedef struct input_request {
    const char *name;
    const char *path;
    const void *data;
    size_t size;
    bool borrowed;
    /* `data` again, if it came from malloc and a NUL follows it. Whoever opens it takes it over. */
    char *owned;
} input_request;

static inline const char *request_name(const input_request *self) {
    return self->name ? self->name : self->path ? self->path : "<memory>";
}

typedef struct ptx_input {
    named_text file;
    char *name;
    /* The text, unless that is borrowed. */
    char *copy;
    /* Whether a NUL follows the text. */
    bool terminated;
} ptx_input;

/*
 * Fills a zeroed input, which is to be freed whatever the result. Trims a byte-order mark and final
 * NULs, and refuses what cannot be PTX, saying what it is.
 */
ptxjit_status ptxjit_input_open(ptx_input *self, const input_request *request,
                                ptxjit_error **error);
void ptxjit_input_free(ptx_input *self);
/* Whether its first word is `.version`. */
bool ptxjit_input_starts_like_ptx(span text);
/* A start_judge for PTX. */
ptxjit_status ptxjit_input_judge_text(const void *start, size_t size, const char *name,
                                      size_t *limit, ptxjit_error **error);

/* Whether ptxjit_input_clean might change the text. */
bool ptxjit_input_needs_cleaning(span text);
/*
 * Replaces the non-ASCII bytes of comments and strings, which the driver refuses, and blanks line
 * markers, which would make its logs speak of other files. Every byte keeps its place.
 */
void ptxjit_input_clean(char *text, size_t size);
/* Replaces every non-ASCII byte. */
void ptxjit_input_make_ascii(char *text, size_t size);

#endif
