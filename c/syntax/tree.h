/*
 * A syntax tree in one block of memory. Nodes lie in the order of the text, each branch before its
 * children. A leaf takes one slot of 8 bytes and a branch two, and all point into the source.
 */
#ifndef PTXJIT_SYNTAX_TREE_H
#define PTXJIT_SYNTAX_TREE_H

#include "base/span.h"
#include "base/vector.h"
#include "ptxjit/tree.h"

/* Short names for the public kinds, whose header lists the children of each. */
typedef enum node_kind {
    NODE_NAME = PTXJIT_NODE_KIND_NAME,
    NODE_INTEGER = PTXJIT_NODE_KIND_INTEGER,
    NODE_FLOAT = PTXJIT_NODE_KIND_FLOAT,
    NODE_STRING = PTXJIT_NODE_KIND_STRING,
    NODE_MODIFIER = PTXJIT_NODE_KIND_MODIFIER,
    NODE_OPERATOR = PTXJIT_NODE_KIND_OPERATOR,
    NODE_OPCODE = PTXJIT_NODE_KIND_OPCODE,
    NODE_LABEL = PTXJIT_NODE_KIND_LABEL,
    NODE_LINE_MARKER = PTXJIT_NODE_KIND_LINE_MARKER,
    NODE_MODULE = PTXJIT_NODE_KIND_MODULE,
    NODE_DIRECTIVE = PTXJIT_NODE_KIND_DIRECTIVE,
    NODE_SECTION = PTXJIT_NODE_KIND_SECTION,
    NODE_FUNCTION = PTXJIT_NODE_KIND_FUNCTION,
    NODE_RETURNS = PTXJIT_NODE_KIND_RETURNS,
    NODE_PARAMETERS = PTXJIT_NODE_KIND_PARAMETERS,
    NODE_BLOCK = PTXJIT_NODE_KIND_BLOCK,
    NODE_VARIABLE = PTXJIT_NODE_KIND_VARIABLE,
    NODE_DECLARATOR = PTXJIT_NODE_KIND_DECLARATOR,
    NODE_RANGE = PTXJIT_NODE_KIND_RANGE,
    NODE_DIMENSION = PTXJIT_NODE_KIND_DIMENSION,
    NODE_INITIALIZER = PTXJIT_NODE_KIND_INITIALIZER,
    NODE_INSTRUCTION = PTXJIT_NODE_KIND_INSTRUCTION,
    NODE_GUARD = PTXJIT_NODE_KIND_GUARD,
    NODE_ADDRESS = PTXJIT_NODE_KIND_ADDRESS,
    NODE_VECTOR = PTXJIT_NODE_KIND_VECTOR,
    NODE_LIST = PTXJIT_NODE_KIND_LIST,
    NODE_UNARY = PTXJIT_NODE_KIND_UNARY,
    NODE_BINARY = PTXJIT_NODE_KIND_BINARY,
    NODE_CONDITIONAL = PTXJIT_NODE_KIND_CONDITIONAL,
    NODE_CAST = PTXJIT_NODE_KIND_CAST,
    NODE_CALL = PTXJIT_NODE_KIND_CALL,
    NODE_INDEX = PTXJIT_NODE_KIND_INDEX,
    NODE_MEMBER = PTXJIT_NODE_KIND_MEMBER,
    NODE_FIELD = PTXJIT_NODE_KIND_FIELD,
    NODE_VERBATIM = PTXJIT_NODE_KIND_VERBATIM,
    NODE_SKIPPED = 127, /* braces that the outline did not look into */
} node_kind;

typedef struct ptxjit_node {
    uint32_t offset; /* where the text starts; in a branch's second slot, where it ends */
    uint32_t packed; /* kind, flag and a leaf's length; in a second slot, the branch's slot count */
} node;

enum {
    NODE_KIND_MASK = 0x7F,
    /* On a directive's operand, where the grammar does not say whether a comma comes first. */
    NODE_AFTER_COMMA = 0x80,
    NODE_LENGTH_SHIFT = 8,
    NODE_MAX_LENGTH = 0xFFFFFF,
};

/* The root is the first slot. */
typedef VECTOR(node) node_list;

static inline node_kind kind_of(const node *self) {
    return (node_kind)(self->packed & NODE_KIND_MASK);
}

static inline bool is_branch(const node *self) {
    return kind_of(self) >= NODE_MODULE;
}

static inline uint32_t start_of(const node *self) {
    return self->offset;
}

static inline uint32_t end_of(const node *self) {
    return is_branch(self) ? self[1].offset : self->offset + (self->packed >> NODE_LENGTH_SHIFT);
}

static inline span text_of(span text, const node *self) {
    return (span){text.data + start_of(self), end_of(self) - start_of(self)};
}

/* The next node in the order of the text: the first child, if there is one. */
static inline const node *step_into(const node *self) {
    return self + (is_branch(self) ? 2 : 1);
}

/* The slot after the node and all beneath it: the next sibling, if there is one. */
static inline const node *step_over(const node *self) {
    return self + (is_branch(self) ? self[1].packed : 1);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a name to declare */
#define FOR_EACH_CHILD(child, parent)                                                              \
    for (const node *child = step_into(parent), *child##_end = step_over(parent);                  \
         child < child##_end; child = step_over(child))

/* The node itself and everything beneath it. */
#define FOR_EACH_WITHIN(inner, outer)                                                              \
    for (const node *inner = (outer), *inner##_end = step_over(outer); inner < inner##_end;        \
         inner = step_into(inner))

/* NOLINTEND(bugprone-macro-parentheses) */

/* The first child of a kind, or NULL. */
static inline const node *find_child(const node *parent, node_kind kind) {
    FOR_EACH_CHILD (child, parent)
        if (kind_of(child) == kind)
            return child;
    return NULL;
}

#endif
