/* Blocks, labels, instructions, directives and debug sections. */
#include "syntax/parser_state.h"

static void parse_string(parser *self) {
    expect_leaf(self, TOKEN_STRING, NODE_STRING, "a string");
}

void ptxjit_parse_data_operand(parser *self) {
    self->in_data = true;
    ptxjit_parse_operand(self);
    self->in_data = false;
}

static void parse_version(parser *self) {
    expect_leaf(self, TOKEN_FLOAT, NODE_FLOAT, "a version such as `8.0`");
}

static void parse_target(parser *self) {
    directive_operands(self, parse_name);
}

/* `.file 1 "name"`, perhaps with a folder before the name, or a time and a size after it */
static void parse_file(parser *self) {
    parse_integer(self);
    parse_string(self);
    if (at(self, TOKEN_STRING))
        parse_string(self);
    while (at(self, ','))
        directive_operand(self, parse_integer);
}

/* A file, a line and a column. */
static void parse_position(parser *self) {
    for (int i = 0; i < 3; i++)
        parse_integer(self);
}

/* `.loc 1 2 3, function_name label+4, inlined_at 1 2 3` */
static void parse_loc(parser *self) {
    parse_position(self);
    while (at(self, ',')) {
        directive_operand(self, parse_name);
        if (!at(self, TOKEN_INTEGER))
            ptxjit_parse_data_operand(self);
        while (at(self, TOKEN_INTEGER))
            parse_integer(self);
    }
}

static void parse_pragma_strings(parser *self) {
    directive_operands(self, parse_string);
    expect(self, ';', "`,` or `;`");
}

static void parse_alias(parser *self) {
    parse_name(self);
    if (!at(self, ','))
        expected(self, "`,`");
    directive_operand(self, parse_name);
    expect(self, ';', "`;`");
}

static void parse_branch_target(parser *self) {
    (peek_token(self).kind == '<' ? ptxjit_parse_declarator : parse_name)(self);
}

static void parse_branch_targets(parser *self) {
    directive_operands(self, parse_branch_target);
    expect(self, ';', "`,` or `;`");
}

/* OpenCL's `.metadata_section { .metadata 0 { "name", 1 } }` */
static void parse_metadata(parser *self) {
    parse_integer(self);
    if (at(self, '{'))
        ptxjit_parse_group(self);
    else
        expected(self, "`{`");
}

static void parse_call_targets(parser *self) {
    directive_operands(self, ptxjit_parse_data_operand);
    expect(self, ';', "`,` or `;`");
}

typedef void (*operand_parser)(parser *);

static operand_parser find_directive(span word) {
    static const struct {
        const char *word;
        operand_parser parse;
    } directives[] = {
        {".loc", parse_loc},
        {".pragma", parse_pragma_strings},
        {".version", parse_version},
        {".target", parse_target},
        {".address_size", parse_integer},
        {".file", parse_file},
        {".alias", parse_alias},
        {".branchtargets", parse_branch_targets},
        {".calltargets", parse_call_targets},
        {".loc_intermediate", parse_position},
        {".nv_intermediate_source_section", ptxjit_parse_source_section},
        {".metadata", parse_metadata},
        {".metadata_section", ptxjit_parse_block},
    };
    for (size_t i = 0; i < COUNT_OF(directives); i++)
        if (span_is(word, directives[i].word))
            return directives[i].parse;
    return NULL;
}

bool ptxjit_starts_statement(span word) {
    return ptxjit_starts_declaration(word) || find_directive(word) || span_is(word, ".section");
}

static void parse_directive(parser *self, operand_parser parse_operands) {
    size_t mark = open_branch(self, NODE_DIRECTIVE);
    leaf(self, NODE_MODIFIER);
    parse_operands(self);
    close_branch(self, mark);
}

void ptxjit_parse_pragma(parser *self) {
    parse_directive(self, parse_pragma_strings);
}

static void parse_braces(parser *self, void (*parse_inner)(parser *)) {
    if (!at(self, '{')) {
        expected(self, "`{`");
    } else if (self->depth == PARSE_OUTLINE) {
        ptxjit_parser_skip_braces(self);
    } else if (nest(self)) {
        size_t mark = open_branch(self, NODE_BLOCK);
        advance(self);
        while (more_statements(self, '}'))
            parse_inner(self);
        expect(self, '}', "`}`");
        close_branch(self, mark);
        self->nesting--;
    }
}

void ptxjit_parse_block(parser *self) {
    parse_braces(self, ptxjit_parse_statement);
}

static void parse_data(parser *self) {
    directive_operands(self, ptxjit_parse_data_operand);
}

static void parse_section_line(parser *self) {
    if (at(self, TOKEN_DOTTED)) {
        parse_directive(self, parse_data);
    } else {
        expect_leaf(self, TOKEN_NAME, NODE_LABEL, "data such as `.b8 0`, or a label");
        expect(self, ':', "`:`");
    }
}

static void parse_section(parser *self) {
    size_t mark = open_branch(self, NODE_SECTION);
    advance(self);
    expect_leaf(self, TOKEN_DOTTED, NODE_MODIFIER, "a section name such as `.debug_info`");
    parse_braces(self, parse_section_line);
    close_branch(self, mark);
}

static void parse_guard(parser *self) {
    size_t guard = open_branch(self, NODE_GUARD);
    advance(self);
    if (at(self, '!')) {
        size_t negation = open_branch(self, NODE_UNARY);
        leaf(self, NODE_OPERATOR);
        parse_name(self);
        close_branch(self, negation);
    } else {
        parse_name(self);
    }
    close_branch(self, guard);
}

/* Both start with a name, and only the token after it tells them apart. */
static void parse_instruction_or_label(parser *self) {
    size_t mark = open_branch(self, NODE_INSTRUCTION);
    bool guarded = at(self, '@');
    if (guarded)
        parse_guard(self);
    expect_leaf(self, TOKEN_NAME, NODE_OPCODE, "an instruction");

    if (!guarded && at(self, ':')) {
        node name = self->tree.items[mark + 2];
        name.packed += NODE_LABEL - NODE_OPCODE;
        self->tree.items[mark] = name;
        self->tree.count = mark + 1;
        advance(self);
        return;
    }
    while (at(self, TOKEN_DOTTED))
        leaf(self, NODE_MODIFIER);
    if (!at(self, ';')) {
        do
            parse_operand(self);
        while (accept_token(self, ','));
    }
    expect(self, ';', "`,` or `;`");
    close_branch(self, mark);
}

void ptxjit_parse_statement(parser *self) {
    if (at(self, '{')) {
        ptxjit_parse_block(self);
    } else if (!at(self, TOKEN_DOTTED)) {
        parse_instruction_or_label(self);
    } else if (ptxjit_starts_declaration(current_text(self))) {
        ptxjit_parse_declaration(self);
    } else if (at_word(self, ".section")) {
        parse_section(self);
    } else {
        operand_parser known = find_directive(current_text(self));
        parse_directive(self, known ? known : ptxjit_parse_unknown_operands);
    }
}
