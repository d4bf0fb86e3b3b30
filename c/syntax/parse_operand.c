/* Operands, constant expressions and initializers, which share one grammar. */
#include "syntax/parser_state.h"

enum {
    MAX_SUFFIXES = 8
};

static int precedence(uint64_t kind) {
    switch (kind) {
    case '*':
    case '/':
    case '%':
        return 10;
    case '+':
    case '-':
        return 9;
    case TOKEN_SHIFT:
        return 8;
    case '<':
    case '>':
    case TOKEN_ORDER:
        return 7;
    case TOKEN_EQUALITY:
        return 6;
    case '&':
        return 5;
    case '^':
        return 4;
    case '|':
        return 3;
    case TOKEN_AND:
        return 2;
    case TOKEN_OR:
        return 1;
    default:
        return 0;
    }
}

/* A texture's initializer has elements like `filter_mode = linear`. */
static void parse_element(parser *self, bool may_be_field) {
    size_t mark = self->tree.count;
    parse_operand(self);
    if (may_be_field && at(self, '=') && kind_of(&self->tree.items[mark]) == NODE_NAME) {
        ptxjit_parser_wrap(self, mark, NODE_FIELD);
        advance(self);
        ptxjit_parse_operand(self);
        close_branch(self, mark);
    }
}

void ptxjit_parse_group(parser *self) {
    node_kind kind = at(self, '[') ? NODE_ADDRESS : at(self, '{') ? NODE_VECTOR : NODE_LIST;
    uint32_t closer = kind == NODE_ADDRESS ? ']' : kind == NODE_VECTOR ? '}' : ')';
    size_t mark = open_branch(self, kind);
    advance(self);
    if (kind == NODE_ADDRESS || !at(self, closer)) {
        do
            parse_element(self, kind == NODE_VECTOR);
        while (accept_token(self, ','));
    }
    expect(self, closer,
           kind == NODE_ADDRESS  ? "`,` or `]`"
           : kind == NODE_VECTOR ? "`,` or `}`"
                                 : "`,` or `)`");
    close_branch(self, mark);
}

static void parse_suffixes(parser *self, size_t mark) {
    for (int count = 0;; count++) {
        bool member = at(self, TOKEN_DOTTED) && !self->in_data;
        if (!member && !at(self, '(') && !at(self, '['))
            return;
        if (count == MAX_SUFFIXES) {
            ptxjit_parser_fail(self, PTXJIT_STATUS_LIMIT_EXCEEDED,
                               "an operand may have at most 8 indices and members");
            return;
        }
        ptxjit_parser_wrap(self, mark,
                           member          ? NODE_MEMBER
                           : at(self, '(') ? NODE_CALL
                                           : NODE_INDEX);
        if (member)
            leaf(self, NODE_MODIFIER);
        else
            ptxjit_parse_group(self);
        close_branch(self, mark);
    }
}

static void parse_unary(parser *self);

static void parse_prefixed(parser *self, node_kind kind) {
    if (!nest(self))
        return;
    size_t mark = open_branch(self, kind);
    if (kind == NODE_CAST) {
        advance(self);
        leaf(self, NODE_MODIFIER);
        expect(self, ')', "`)`");
    } else {
        leaf(self, NODE_OPERATOR);
    }
    parse_unary(self);
    close_branch(self, mark);
    self->nesting--;
}

/* A sign hard against a number is part of it, which keeps a table of negative numbers small. */
static bool take_negative_number(parser *self) {
    token number = peek_token(self);
    if (number.start != self->current.end ||
        (number.kind != TOKEN_INTEGER && number.kind != TOKEN_FLOAT))
        return false;
    uint64_t after = ptxjit_lex(self->text, number.end).kind;
    if (after == '(' || after == '[' || (after == TOKEN_DOTTED && !self->in_data))
        return false;
    self->current.end = number.end;
    leaf(self, number.kind == TOKEN_INTEGER ? NODE_INTEGER : NODE_FLOAT);
    return true;
}

static void parse_unary(parser *self) {
    size_t mark = self->tree.count;
    switch (self->current.kind) {
    case TOKEN_NAME:
        leaf(self, NODE_NAME);
        break;
    case TOKEN_INTEGER:
        leaf(self, NODE_INTEGER);
        break;
    case TOKEN_FLOAT:
        leaf(self, NODE_FLOAT);
        break;
    case TOKEN_STRING:
        leaf(self, NODE_STRING);
        break;
    case '-':
        if (!take_negative_number(self))
            parse_prefixed(self, NODE_UNARY);
        return;
    case '+':
    case '!':
    case '~':
        parse_prefixed(self, NODE_UNARY);
        return;
    case '(':
        if (peek_token(self).kind == TOKEN_DOTTED) {
            parse_prefixed(self, NODE_CAST);
            return;
        }
        ptxjit_parse_group(self);
        break;
    case '[':
    case '{':
        ptxjit_parse_group(self);
        break;
    default:
        /* Debug data refers to a section by its dotted name. */
        if (at(self, TOKEN_DOTTED) && self->in_data)
            leaf(self, NODE_MODIFIER);
        else
            expected(self, "an operand");
        return;
    }
    parse_suffixes(self, mark);
}

/* `table` or `generic(table)` */
static bool is_symbol(const parser *self, const node *operand) {
    if (kind_of(operand) == NODE_CALL)
        operand = step_into(operand);
    return kind_of(operand) == NODE_NAME && !span_is(text_of(self->text, operand), "WARP_SZ");
}

/* A run of one precedence is one flat node, so `1+1+1+...` is neither deep nor slow. */
static void parse_binary(parser *self, int lowest) {
    size_t mark = self->tree.count;
    parse_unary(self);
    /* All that follows a symbol's `+` is its offset: ptxas reads `t+1<<2` as `t+(1<<2)`. */
    if (lowest == 1 && at(self, '+') && is_symbol(self, &self->tree.items[mark])) {
        ptxjit_parser_wrap(self, mark, NODE_BINARY);
        leaf(self, NODE_OPERATOR);
        ptxjit_parse_operand(self);
        close_branch(self, mark);
    }
    for (int level = precedence(self->current.kind); level >= lowest;
         level = precedence(self->current.kind)) {
        ptxjit_parser_wrap(self, mark, NODE_BINARY);
        while (precedence(self->current.kind) == level) {
            leaf(self, NODE_OPERATOR);
            parse_binary(self, level + 1);
        }
        close_branch(self, mark);
    }
}

void ptxjit_parse_operand(parser *self) {
    if (!nest(self))
        return;
    size_t mark = self->tree.count;
    parse_binary(self, 1);
    if (at(self, '?')) {
        ptxjit_parser_wrap(self, mark, NODE_CONDITIONAL);
        advance(self);
        ptxjit_parse_operand(self);
        expect(self, ':', "`:`");
        ptxjit_parse_operand(self);
        close_branch(self, mark);
    }
    self->nesting--;
}
