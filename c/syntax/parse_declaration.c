/* Variables, functions and prototypes. They start alike, with a run of qualifiers. */
#include "syntax/declaration.h"
#include "syntax/parser_state.h"

enum {
    MAX_QUALIFIER_SLOTS = 256
};

bool ptxjit_starts_declaration(span word) {
    return ptxjit_is_state_space(word) || ptxjit_is_linkage(word) ||
           ptxjit_is_function_word(word) || span_is(word, ".align") || span_is(word, ".attribute");
}

/* `.managed` or `.unified(1, 2)` */
static void parse_attribute(parser *self) {
    size_t mark = open_branch(self, NODE_DIRECTIVE);
    expect_leaf(self, TOKEN_DOTTED, NODE_MODIFIER, "an attribute such as `.managed`");
    if (at(self, '('))
        ptxjit_parse_group(self);
    close_branch(self, mark);
}

static void parse_attribute_list(parser *self) {
    size_t mark = open_branch(self, NODE_LIST);
    expect(self, '(', "`(`");
    do
        parse_attribute(self);
    while (accept_token(self, ','));
    expect(self, ')', "`,` or `)`");
    close_branch(self, mark);
}

/* Returns whether they begin a function. */
static bool parse_qualifiers(parser *self) {
    bool function = false;
    size_t first = self->tree.count;
    while (at(self, TOKEN_DOTTED)) {
        bool align = at_word(self, ".align");
        if (align || at_word(self, ".attribute")) {
            size_t mark = open_branch(self, NODE_DIRECTIVE);
            leaf(self, NODE_MODIFIER);
            (align ? parse_integer : parse_attribute_list)(self);
            close_branch(self, mark);
        } else {
            function = function || ptxjit_is_function_word(current_text(self));
            leaf(self, NODE_MODIFIER);
        }
        /* Each declarator's description reads them all again. */
        if (self->tree.count - first > MAX_QUALIFIER_SLOTS)
            ptxjit_parser_fail(self, PTXJIT_STATUS_LIMIT_EXCEEDED,
                               "a declaration has too many qualifiers");
    }
    return function;
}

void ptxjit_parse_declarator(parser *self) {
    size_t declarator = open_branch(self, NODE_DECLARATOR);
    parse_name(self);
    if (at(self, '<')) {
        size_t mark = open_branch(self, NODE_RANGE);
        advance(self);
        parse_integer(self);
        expect(self, '>', "`>`");
        close_branch(self, mark);
    }
    while (at(self, '[')) {
        size_t mark = open_branch(self, NODE_DIMENSION);
        advance(self);
        if (!at(self, ']'))
            ptxjit_parse_operand(self);
        expect(self, ']', "`]`");
        close_branch(self, mark);
    }
    if (at(self, '=')) {
        size_t mark = open_branch(self, NODE_INITIALIZER);
        advance(self);
        if (!at(self, '{'))
            ptxjit_parse_operand(self);
        else if (self->depth == PARSE_OUTLINE)
            ptxjit_parser_skip_braces(self);
        else
            ptxjit_parse_group(self);
        close_branch(self, mark);
    }
    close_branch(self, declarator);
}

static void parse_parameter(parser *self) {
    size_t mark = open_branch(self, NODE_VARIABLE);
    if (!at(self, TOKEN_DOTTED))
        expected(self, "a parameter such as `.param .u32 n`");
    parse_qualifiers(self);
    ptxjit_parse_declarator(self);
    close_branch(self, mark);
}

static void parse_parameters(parser *self, node_kind kind) {
    if (!at(self, '('))
        return;
    size_t mark = open_branch(self, kind);
    advance(self);
    if (!at(self, ')')) {
        do
            parse_parameter(self);
        while (accept_token(self, ','));
    }
    expect(self, ')', "`,` or `)`");
    close_branch(self, mark);
}

static bool takes_only_integers(span word) {
    static const char *const words[] = {".maxntid",
                                        ".reqntid",
                                        ".minnctapersm",
                                        ".maxnctapersm",
                                        ".maxnreg",
                                        ".noreturn",
                                        ".explicitcluster",
                                        ".reqnctapercluster",
                                        ".maxclusterrank",
                                        ".blocksareclusters",
                                        NULL};
    return span_is_one_of(word, words);
}

/* As in `.language "cuda c++", 3`. It may end in a semicolon before the body, as a .pragma does. */
static void parse_any_operands(parser *self) {
    while (!at(self, TOKEN_DOTTED) && !at(self, '{') && !at(self, ';') && !at(self, TOKEN_END))
        directive_operand(self, ptxjit_parse_any_operand);
    if (at(self, ';') && !self->nesting && peek_token(self).kind == '{')
        advance(self);
}

/* `.maxntid 256, 1, 1`, `.noreturn`, and whatever later versions add. */
static void parse_function_directives(parser *self) {
    while (at(self, TOKEN_DOTTED)) {
        if (at_word(self, ".pragma")) {
            ptxjit_parse_pragma(self);
            continue;
        }
        if (ptxjit_starts_statement(current_text(self)))
            return;
        size_t mark = open_branch(self, NODE_DIRECTIVE);
        bool is_known = takes_only_integers(current_text(self));
        leaf(self, NODE_MODIFIER);
        if (!is_known && !at(self, ','))
            parse_any_operands(self);
        else if (at_integer(self))
            directive_operands(self, parse_integer);
        close_branch(self, mark);
    }
}

static void parse_function(parser *self) {
    parse_parameters(self, NODE_RETURNS);
    parse_name(self);
    parse_parameters(self, NODE_PARAMETERS);
    parse_function_directives(self);
    /* ptxas lets a prototype leave out its semicolon. */
    if (at(self, '{'))
        ptxjit_parse_block(self);
    else if (!at(self, TOKEN_DOTTED) && !at(self, TOKEN_END))
        expect(self, ';', "`{` or `;`");
}

void ptxjit_parse_declaration(parser *self) {
    size_t mark = open_branch(self, NODE_VARIABLE);
    if (parse_qualifiers(self)) {
        set_kind(self, mark, NODE_FUNCTION);
        parse_function(self);
    } else {
        do
            ptxjit_parse_declarator(self);
        while (accept_token(self, ','));
        expect(self, ';', "`,` or `;`");
    }
    close_branch(self, mark);
}
