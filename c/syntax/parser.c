#include "syntax/deep_stack.h"
#include "syntax/parser_state.h"
#include "syntax/skip.h"

enum {
    MAX_QUOTED = 60,
    MOST_NESTING_ON_ANY_STACK = 24
};

void ptxjit_parser_fail(parser *self, ptxjit_status status, const char *expected) {
    if (!failed(self))
        self->failure = (parse_failure){status, self->current, expected};
    self->current.kind = TOKEN_END;
}

bool ptxjit_parser_grow(parser *self) {
    node_list *tree = &self->tree;
    if (tree->count > UINT32_MAX - 2)
        ptxjit_parser_fail(self, PTXJIT_STATUS_LIMIT_EXCEEDED,
                           "a tree may have at most 2^32 nodes");
    else if (!failed(self) &&
             !ptxjit_vector_grow(&tree->items, &tree->capacity, tree->count + 2, sizeof(node)))
        ptxjit_parser_fail(self, PTXJIT_STATUS_OUT_OF_MEMORY, NULL);
    return !failed(self);
}

void ptxjit_parser_wrap(parser *self, size_t mark, node_kind kind) {
    if (failed(self) || !has_room(self))
        return;
    node *first = &self->tree.items[mark];
    memmove(first + 2, first, (self->tree.count - mark) * sizeof(node));
    first->packed = kind;
    self->tree.count += 2;
}

void ptxjit_parser_take_until(parser *self, size_t end, node_kind kind) {
    size_t mark = open_branch(self, kind);
    self->current.end = (uint32_t)end;
    advance(self);
    close_branch(self, mark);
}

void ptxjit_parser_skip_braces(parser *self) {
    size_t end = ptxjit_skip_braces(self->text, self->current.start, ptxjit_skip_best_method());
    if (!end) {
        expected(self, "a `}` to close this brace");
        return;
    }
    ptxjit_parser_take_until(self, end, NODE_SKIPPED);
}

void ptxjit_parser_keep_markers(parser *self) {
    for (uint32_t offset = self->previous_end; !failed(self) && offset < self->current.start;) {
        span rest = span_skip(self->text, offset);
        bool marker = rest.data[0] == '#';
        size_t size = marker ? ptxjit_line_marker_size(rest) : ptxjit_opaque_size(rest);
        if (marker)
            add_leaf(self, NODE_LINE_MARKER, offset, (uint32_t)size);
        offset += size ? (uint32_t)size : 1;
    }
}

static void parse_module(void *data) {
    parser *self = data;
    self->tree.count = 0;
    size_t mark = open_branch(self, NODE_MODULE);
    if (!failed(self))
        self->current = ptxjit_lex(self->text, self->current.start);
    while (more_statements(self, TOKEN_END)) {
        if (at(self, TOKEN_DOTTED))
            ptxjit_parse_statement(self);
        else
            expected(self, "a directive or a declaration");
    }
    self->previous_end = (uint32_t)self->text.size;
    close_branch(self, mark);
}

bool ptxjit_parse(span text, uint32_t start, parse_depth depth, node_list *tree,
                  parse_failure *failure) {
    /* Few files have a line marker, and looking for one between all statements is slow. */
    if (depth == PARSE_LOSSLESS && !memchr(text.data, '#', text.size))
        depth = PARSE_ALL;
    const parser fresh = {.text = text,
                          .current.start = start,
                          .previous_end = start,
                          .tree = *tree,
                          .most_nesting = MOST_NESTING_ON_ANY_STACK,
                          .depth = depth};
    parser self = fresh;
    parse_module(&self);
    if (self.met_most_nesting) {
        node_list grown = self.tree;
        self = fresh;
        self.tree = grown;
        self.most_nesting = MAX_NESTING;
        if (!ptxjit_run_on_deep_stack(parse_module, &self))
            ptxjit_parser_fail(&self, PTXJIT_STATUS_OUT_OF_MEMORY, NULL);
    }
    *tree = self.tree;
    *failure = self.failure;
    return !failed(&self);
}

static void describe_mismatch(text_buffer *out, span text, const parse_failure *failure) {
    span found = token_text(text, failure->found);
    switch (failure->found.kind) {
    case TOKEN_OPEN_STRING:
        text_puts(out, "this string is never closed");
        return;
    case TOKEN_OPEN_COMMENT:
        text_puts(out, "this comment is never closed");
        return;
    default:
        ptxjit_text_printf(out, "expected %s, but ", failure->expected);
    }
    if (failure->found.kind == TOKEN_END)
        text_puts(out, "the text ends");
    else if (failure->found.kind == TOKEN_STRING)
        text_puts(out, "found a string");
    else if (found.data[0] < ' ' || found.data[0] > '~')
        ptxjit_text_printf(out,
                           "found the byte 0x%02X, which PTX allows only in comments and strings",
                           (unsigned char)found.data[0]);
    else
        ptxjit_text_printf(out, "found %s`%.*s%s`",
                           failure->found.kind == TOKEN_BAD_NUMBER ? "the malformed number " : "",
                           found.size > MAX_QUOTED ? MAX_QUOTED : (int)found.size, found.data,
                           found.size > MAX_QUOTED ? "..." : "");
}

ptxjit_status ptxjit_fail_parse(ptxjit_error **error, const named_text *file,
                                const parse_failure *failure) {
    if (failure->status == PTXJIT_STATUS_OUT_OF_MEMORY)
        return fail_memory(error);
    text_buffer message = {0};
    if (failure->status == PTXJIT_STATUS_SYNTAX)
        describe_mismatch(&message, file->text, failure);
    else
        text_puts(&message, failure->expected);
    error_detail detail = {.status = failure->status};
    ptxjit_point_at(&message, &detail, file, failure->found.start, failure->found.end);
    return fail_with(error, &detail, &message);
}
