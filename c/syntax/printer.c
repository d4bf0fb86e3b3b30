#include "syntax/printer.h"

#include "syntax/deep_stack.h"

typedef struct printer {
    text_buffer *out;
    span text;
    /* How many blocks are open. */
    uint32_t depth;
    /* In brackets, `a+4` is written without spaces. */
    bool in_address;
} printer;

static void print_node(printer *self, const node *current);

static void put(printer *self, const char *string) {
    text_puts(self->out, string);
}

static void print_run(printer *self, const node *from, const node *to, const char *separator) {
    for (const node *each = from; each < to; each = step_over(each)) {
        if (each != from)
            put(self, separator);
        print_node(self, each);
    }
}

static void print_children(printer *self, const node *parent, const char *open,
                           const char *separator, const char *close) {
    put(self, open);
    print_run(self, step_into(parent), step_over(parent), separator);
    put(self, close);
}

/* Some statements have one and some do not. The source knows, unless a .pragma ends in its own. */
static void print_semicolon(printer *self, const node *statement) {
    uint32_t children_end = 0;
    FOR_EACH_CHILD (child, statement)
        children_end = end_of(child);
    if (children_end != end_of(statement))
        put(self, ";");
}

static void indent(printer *self, uint32_t depth) {
    for (uint32_t i = 0; i < depth; i++)
        put(self, "    ");
}

static void print_line(printer *self, const node *statement) {
    if (kind_of(statement) != NODE_LINE_MARKER)
        indent(self, self->depth - (kind_of(statement) == NODE_LABEL));
    print_node(self, statement);
    put(self, "\n");
}

/* Statements of one group have no blank line between them. 0 stands alone. */
static int group_of(const node *statement) {
    switch (kind_of(statement)) {
    case NODE_DIRECTIVE:
    case NODE_LINE_MARKER:
        return 1;
    case NODE_VARIABLE:
        return 2;
    default:
        return 0;
    }
}

static void print_module(printer *self, const node *module) {
    const node *previous = NULL;
    FOR_EACH_CHILD (statement, module) {
        if (previous && (group_of(statement) == 0 || group_of(statement) != group_of(previous)))
            put(self, "\n");
        print_line(self, statement);
        previous = statement;
    }
}

static void print_block(printer *self, const node *block) {
    put(self, "{\n");
    self->depth++;
    FOR_EACH_CHILD (statement, block)
        print_line(self, statement);
    indent(self, --self->depth);
    put(self, "}");
}

static void print_directive(printer *self, const node *directive) {
    const node *keyword = step_into(directive);
    print_node(self, keyword);
    for (const node *operand = keyword + 1; operand < step_over(directive);
         operand = step_over(operand)) {
        if (operand->packed & NODE_AFTER_COMMA)
            put(self, ", ");
        else if (kind_of(operand) != NODE_LIST || operand != keyword + 1)
            put(self, " ");
        print_node(self, operand);
    }
    print_semicolon(self, directive);
}

static void print_function(printer *self, const node *function) {
    /* Inside a body it is a call's prototype, which reads best on one line. */
    bool spread = self->depth == 0, after_name = false;
    FOR_EACH_CHILD (part, function) {
        if (kind_of(part) == NODE_PARAMETERS && spread && step_into(part) < step_over(part)) {
            print_children(self, part, "(\n    ", ",\n    ", "\n)");
            continue;
        }
        if (part != step_into(function) && kind_of(part) != NODE_PARAMETERS)
            put(self, after_name && spread ? "\n" : " ");
        print_node(self, part);
        after_name = after_name || kind_of(part) == NODE_NAME;
    }
    print_semicolon(self, function);
}

static void print_variable(printer *self, const node *variable) {
    const node *declarators = find_child(variable, NODE_DECLARATOR);
    print_run(self, step_into(variable), declarators, " ");
    put(self, " ");
    print_run(self, declarators, step_over(variable), ", ");
    print_semicolon(self, variable);
}

static void print_instruction(printer *self, const node *instruction) {
    const node *part = step_into(instruction), *end = step_over(instruction);
    if (kind_of(part) == NODE_GUARD) {
        print_node(self, part);
        put(self, " ");
        part = step_over(part);
    }
    do
        print_node(self, part++);
    while (part < end && kind_of(part) == NODE_MODIFIER);
    if (part < end)
        put(self, " ");
    print_run(self, part, end, ", ");
    put(self, ";");
}

static void print_address(printer *self, const node *address) {
    bool outer = self->in_address;
    self->in_address = true;
    print_children(self, address, "[", ", ", "]");
    self->in_address = outer;
}

static void print_binary(printer *self, const node *binary) {
    const node *first = step_into(binary);
    span sign = text_of(self->text, step_over(first));
    bool offset = self->in_address && (span_is(sign, "+") || span_is(sign, "-"));
    bool pair = kind_of(first) == NODE_NAME && span_is(sign, "|");
    print_children(self, binary, "", offset || pair ? "" : " ", "");
}

static void print_conditional(printer *self, const node *conditional) {
    const node *condition = step_into(conditional);
    print_node(self, condition);
    put(self, " ? ");
    print_run(self, step_over(condition), step_over(conditional), " : ");
}

static void print_cast(printer *self, const node *cast) {
    put(self, "(");
    print_run(self, step_into(cast), step_over(cast), ")");
}

static void print_node(printer *self, const node *current) {
    switch (kind_of(current)) {
    case NODE_MODULE:
        print_module(self, current);
        break;
    case NODE_DIRECTIVE:
        print_directive(self, current);
        break;
    case NODE_SECTION:
        print_children(self, current, ".section ", "\n", "");
        break;
    case NODE_FUNCTION:
        print_function(self, current);
        break;
    case NODE_RETURNS:
    case NODE_PARAMETERS:
    case NODE_LIST:
        print_children(self, current, "(", ", ", ")");
        break;
    case NODE_BLOCK:
        print_block(self, current);
        break;
    case NODE_VARIABLE:
        print_variable(self, current);
        break;
    case NODE_RANGE:
        print_children(self, current, "<", "", ">");
        break;
    case NODE_DIMENSION:
        print_children(self, current, "[", "", "]");
        break;
    case NODE_INITIALIZER:
        print_children(self, current, " = ", "", "");
        break;
    case NODE_INSTRUCTION:
        print_instruction(self, current);
        break;
    case NODE_GUARD:
        print_children(self, current, "@", "", "");
        break;
    case NODE_ADDRESS:
        print_address(self, current);
        break;
    case NODE_VECTOR:
        print_children(self, current, "{", ", ", "}");
        break;
    case NODE_BINARY:
        print_binary(self, current);
        break;
    case NODE_CONDITIONAL:
        print_conditional(self, current);
        break;
    case NODE_CAST:
        print_cast(self, current);
        break;
    case NODE_FIELD:
        print_children(self, current, "", " = ", "");
        break;
    case NODE_MEMBER:
        /* Without the space, `1 .e5` would become a float. */
        print_children(self, current, "", kind_of(step_into(current)) == NODE_INTEGER ? " " : "",
                       "");
        break;
    case NODE_DECLARATOR:
    case NODE_UNARY:
    case NODE_CALL:
    case NODE_INDEX:
        print_children(self, current, "", "", "");
        break;
    default:
        text_append(self->out, text_of(self->text, current));
        if (kind_of(current) == NODE_LABEL)
            put(self, ":");
    }
}

typedef struct printing {
    printer printer;
    const node *root;
} printing;

static void print_root(void *data) {
    printing *self = data;
    print_node(&self->printer, self->root);
}

void ptxjit_print(text_buffer *out, span text, const node *root) {
    if (!ptxjit_run_walk(root, print_root, &(printing){{.out = out, .text = text}, root}))
        out->failed = true;
}
