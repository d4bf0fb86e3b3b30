/*
 * What the parser's files share. After a failure the current token stays TOKEN_END and nothing more
 * is built, so the grammar needs no error paths: every loop ends by itself.
 */
#ifndef PTXJIT_SYNTAX_PARSER_STATE_H
#define PTXJIT_SYNTAX_PARSER_STATE_H

#include "syntax/parser.h"

typedef struct parser {
    span text;
    token current;
    uint32_t previous_end;
    node_list tree;
    uint32_t nesting;
    uint32_t most_nesting; /* less than MAX_NESTING on the caller's stack */
    parse_depth depth;
    bool in_data; /* no semicolon ends the operands, so a dotted word after one is no member */
    bool met_most_nesting;
    parse_failure failure;
} parser;

void ptxjit_parser_fail(parser *self, ptxjit_status status, const char *expected);
bool ptxjit_parser_grow(parser *self);
/* Opens a branch around the nodes from `mark` on. */
void ptxjit_parser_wrap(parser *self, size_t mark, node_kind kind);
/* Makes the braces that come next one NODE_SKIPPED. */
void ptxjit_parser_skip_braces(parser *self);

/* Makes one childless node of the text from the current token to `end`. */
void ptxjit_parser_take_until(parser *self, size_t end, node_kind kind);

/* Makes nodes of the line markers that lie before the current token. */
void ptxjit_parser_keep_markers(parser *self);

void ptxjit_parse_statement(parser *self);
void ptxjit_parse_block(parser *self);
bool ptxjit_starts_declaration(span word);
void ptxjit_parse_declaration(parser *self);
void ptxjit_parse_declarator(parser *self);
bool ptxjit_starts_statement(span word);
void ptxjit_parse_data_operand(parser *self);
/* What follows a directive whose grammar is not known, and .nv_intermediate_source_section. */
void ptxjit_parse_unknown_operands(parser *self);
void ptxjit_parse_any_operand(parser *self);
void ptxjit_parse_source_section(parser *self);
void ptxjit_parse_pragma(parser *self);
void ptxjit_parse_operand(parser *self);
/* Operands between brackets, parentheses or braces. */
void ptxjit_parse_group(parser *self);

static inline bool failed(const parser *self) {
    return self->failure.status != PTXJIT_STATUS_OK;
}

static inline void expected(parser *self, const char *what) {
    ptxjit_parser_fail(self, PTXJIT_STATUS_SYNTAX, what);
}

static inline bool at(const parser *self, uint32_t kind) {
    return self->current.kind == kind;
}

static inline span current_text(const parser *self) {
    return token_text(self->text, self->current);
}

static inline bool at_word(const parser *self, const char *word) {
    return !at(self, TOKEN_END) && span_is(current_text(self), word);
}

static inline token peek_token(const parser *self) {
    return ptxjit_lex(self->text, self->current.end);
}

static inline void advance(parser *self) {
    if (at(self, TOKEN_END))
        return;
    self->previous_end = self->current.end;
    self->current = peek_token(self);
}

static inline bool accept_token(parser *self, uint32_t kind) {
    if (!at(self, kind))
        return false;
    advance(self);
    return true;
}

static inline void expect(parser *self, uint32_t kind, const char *what) {
    if (!accept_token(self, kind))
        expected(self, what);
}

static inline bool has_room(parser *self) {
    return self->tree.capacity - self->tree.count >= 2 || ptxjit_parser_grow(self);
}

static inline void add_leaf(parser *self, node_kind kind, uint32_t start, uint32_t length) {
    if (length > NODE_MAX_LENGTH)
        ptxjit_parser_fail(self, PTXJIT_STATUS_LIMIT_EXCEEDED,
                           "a token may be at most 16 MiB long");
    else if (has_room(self))
        self->tree.items[self->tree.count++] = (node){start, kind | length << NODE_LENGTH_SHIFT};
}

/* Takes the current token as a leaf. */
static inline void leaf(parser *self, node_kind kind) {
    add_leaf(self, kind, self->current.start, self->current.end - self->current.start);
    advance(self);
}

static inline void expect_leaf(parser *self, uint32_t wanted, node_kind kind, const char *what) {
    if (at(self, wanted))
        leaf(self, kind);
    else
        expected(self, what);
}

/* Starts a branch at the current token, and returns its mark. */
static inline size_t open_branch(parser *self, node_kind kind) {
    size_t mark = self->tree.count;
    if (has_room(self)) {
        self->tree.items[mark] = (node){self->current.start, kind};
        self->tree.count += 2;
    }
    return mark;
}

static inline void close_branch(parser *self, size_t mark) {
    if (!failed(self))
        self->tree.items[mark + 1] =
            (node){self->previous_end, (uint32_t)(self->tree.count - mark)};
}

static inline void set_kind(parser *self, size_t mark, node_kind kind) {
    if (!failed(self))
        self->tree.items[mark].packed = kind;
}

/* Call this before each statement, and once after the last. */
static inline bool more_statements(parser *self, uint32_t closer) {
    if (self->depth == PARSE_LOSSLESS)
        ptxjit_parser_keep_markers(self);
    return !at(self, closer) && !at(self, TOKEN_END);
}

/* Bounds the recursion. If it returns true, leave with `self->nesting--`. */
static inline bool nest(parser *self) {
    if (self->nesting == self->most_nesting) {
        self->met_most_nesting = !failed(self);
        ptxjit_parser_fail(self, PTXJIT_STATUS_LIMIT_EXCEEDED,
                           "blocks and expressions may nest at most 128 deep");
        return false;
    }
    self->nesting++;
    return true;
}

/* Most operands are one token with a comma or semicolon hard behind it. */
static inline void parse_operand(parser *self) {
    bool alone =
        self->current.end < self->text.size &&
        (self->text.data[self->current.end] == ',' || self->text.data[self->current.end] == ';');
    if (alone && at(self, TOKEN_NAME))
        leaf(self, NODE_NAME);
    else if (alone && at(self, TOKEN_INTEGER))
        leaf(self, NODE_INTEGER);
    else
        ptxjit_parse_operand(self);
}

/* Parses one operand of a directive with `parse`, noting whether a comma came first. */
static inline void directive_operand(parser *self, void (*parse)(parser *)) {
    bool comma = accept_token(self, ',');
    size_t mark = self->tree.count;
    parse(self);
    if (comma && !failed(self))
        self->tree.items[mark].packed |= NODE_AFTER_COMMA;
}

/* One or more of them, with commas between. */
static inline void directive_operands(parser *self, void (*parse)(parser *)) {
    parse(self);
    while (at(self, ','))
        directive_operand(self, parse);
}

static inline bool at_integer(const parser *self) {
    return at(self, TOKEN_INTEGER) || at_word(self, "WARP_SZ");
}

static inline void parse_integer(parser *self) {
    if (at_integer(self))
        leaf(self, NODE_INTEGER);
    else
        expected(self, "an integer");
}

static inline void parse_name(parser *self) {
    expect_leaf(self, TOKEN_NAME, NODE_NAME, "a name");
}

#endif
