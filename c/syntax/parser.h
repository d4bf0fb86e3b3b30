/* The one PTX parser. It knows the grammar's shapes, and no list of opcodes or modifiers. */
#ifndef PTXJIT_SYNTAX_PARSER_H
#define PTXJIT_SYNTAX_PARSER_H

#include "syntax/lexer.h"
#include "syntax/position.h"
#include "syntax/tree.h"

enum {
    MAX_NESTING = 128
};

typedef enum parse_depth {
    PARSE_LOSSLESS, /* line markers become nodes too */
    PARSE_ALL,
    PARSE_OUTLINE, /* bodies, sections and braced initializers become NODE_SKIPPED */
} parse_depth;

/* Why a parse stopped. */
typedef struct parse_failure {
    ptxjit_status status;
    token found;
    const char *expected; /* for LIMIT_EXCEEDED, the limit */
} parse_failure;

/* Parses the statements from `start` to the end of `text` into `tree`, whose memory is reused. */
bool ptxjit_parse(span text, uint32_t start, parse_depth depth, node_list *tree,
                  parse_failure *failure);

ptxjit_status ptxjit_fail_parse(ptxjit_error **error, const named_text *file,
                                const parse_failure *failure);

#endif
