/* Directives whose operands are not known or not PTX, read so that they harm nothing around them.
 */
#include "syntax/declaration.h"
#include "syntax/parser_state.h"
#include "syntax/skip.h"

static bool starts_a_line(const parser *self) {
    return memchr(self->text.data + self->previous_end, '\n',
                  self->current.start - self->previous_end) != NULL;
}

/* Some directives have no semicolon, and an unknown one must not swallow the next statement. */
static bool at_next_statement(const parser *self) {
    if (at(self, TOKEN_DOTTED))
        return starts_a_line(self) || ptxjit_is_linkage(current_text(self)) ||
               ptxjit_is_function_word(current_text(self));
    return at(self, '}') || (self->nesting && !at(self, ',') && starts_a_line(self));
}

/* Braces that end the statement may hold anything, and others are an operand. */
static bool take_last_braces(parser *self) {
    size_t end = ptxjit_skip_braces(self->text, self->current.start, ptxjit_skip_best_method());
    uint64_t next = ptxjit_lex(self->text, (uint32_t)end).kind;
    bool are_last = end && next != ';' && next != ',';
    if (are_last)
        ptxjit_parser_take_until(self, end, NODE_VERBATIM);
    return are_last;
}

/* `(.fast)` would be read as a cast, and `size=4` as two operands with something between. */
void ptxjit_parse_any_operand(parser *self) {
    size_t mark = self->tree.count;
    if (at(self, '(') && peek_token(self).kind == TOKEN_DOTTED) {
        open_branch(self, NODE_LIST);
        advance(self);
        do
            ptxjit_parse_data_operand(self);
        while (accept_token(self, ','));
        expect(self, ')', "`,` or `)`");
        close_branch(self, mark);
        return;
    }
    ptxjit_parse_data_operand(self);
    if (at(self, '=') && kind_of(&self->tree.items[mark]) == NODE_NAME) {
        ptxjit_parser_wrap(self, mark, NODE_FIELD);
        advance(self);
        ptxjit_parse_data_operand(self);
        close_branch(self, mark);
    }
}

void ptxjit_parse_unknown_operands(parser *self) {
    if (at(self, ','))
        expected(self, "an operand");
    while (!accept_token(self, ';') && !at_next_statement(self) &&
           !(at(self, '{') && take_last_braces(self))) {
        if (at(self, TOKEN_END)) {
            /* A file that ends within the line has more likely been cut short. */
            if (!starts_a_line(self))
                expected(self, "the rest of this directive");
            return;
        }
        directive_operand(self, ptxjit_parse_any_operand);
    }
}

/* The offset past the next line that holds only `.source_end`, or 0. */
static size_t skip_source(span text, size_t at) {
    static const char word[] = ".source_end";
    for (const char *newline; (newline = memchr(text.data + at, '\n', text.size - at)) != NULL;) {
        at = (size_t)(newline - text.data) + 1;
        while (at < text.size && (text.data[at] == ' ' || text.data[at] == '\t'))
            at++;
        if (!span_starts_with(span_skip(text, at), word))
            continue;
        span rest = span_skip(text, at + strlen(word));
        if (span_starts_with(rest, "\n") || span_starts_with(rest, "\r\n"))
            return at + strlen(word);
    }
    return 0;
}

/* The lines after `.source_begin` are in another language, whose braces and quotes need not pair.
 */
void ptxjit_parse_source_section(parser *self) {
    /* It has no place in a body, whose end the outline finds by braces alone. */
    if (self->nesting) {
        ptxjit_parse_unknown_operands(self);
        return;
    }
    if (!at(self, '{'))
        expected(self, "`{`");
    size_t depth = 0;
    for (token each = self->current; each.kind != TOKEN_END && each.kind != TOKEN_OPEN_COMMENT;
         each = ptxjit_lex(self->text, each.end)) {
        depth += (size_t)((each.kind == '{') - (each.kind == '}'));
        if (depth == 0) {
            ptxjit_parser_take_until(self, each.end, NODE_VERBATIM);
            return;
        }
        if (span_is(token_text(self->text, each), ".source_begin") &&
            !(each.end = (uint32_t)skip_source(self->text, each.end))) {
            expected(self, "a line with only `.source_end` before these braces close");
            return;
        }
    }
    expected(self, "a `}` to close this brace");
}
