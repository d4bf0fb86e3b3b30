/*
 * A syntax tree in one block of memory. Nodes lie in the order of the text, each branch before its
 * children. A leaf takes one slot of 8 bytes and a branch two, and all point into the source.
 */
#ifndef PTXJIT_PTX_TREE_H
#define PTXJIT_PTX_TREE_H

#include "base/span.h"
#include "base/vector.h"

typedef enum node_kind {
    /* Leaves: one token each. */
    NODE_NAME,
    NODE_INTEGER,
    NODE_FLOAT,
    NODE_STRING,
    NODE_MODIFIER, /* any dotted word */
    NODE_OPERATOR,
    NODE_OPCODE,
    NODE_LABEL, /* the name, without its colon */

    /* Branches, with their children. */
    NODE_MODULE,      /* statements */
    NODE_DIRECTIVE,   /* MODIFIER, operands */
    NODE_SECTION,     /* MODIFIER (its name), BLOCK */
    NODE_FUNCTION,    /* qualifiers, RETURNS?, NAME, PARAMETERS?, DIRECTIVEs, BLOCK? */
    NODE_RETURNS,     /* VARIABLEs */
    NODE_PARAMETERS,  /* VARIABLEs */
    NODE_BLOCK,       /* statements */
    NODE_VARIABLE,    /* qualifiers, DECLARATORs; a qualifier is a MODIFIER or a DIRECTIVE */
    NODE_DECLARATOR,  /* NAME, RANGE?, DIMENSIONs, INITIALIZER? */
    NODE_RANGE,       /* <INTEGER> */
    NODE_DIMENSION,   /* [operand?] */
    NODE_INITIALIZER, /* = operand */
    NODE_INSTRUCTION, /* GUARD?, OPCODE, MODIFIERs, operands */
    NODE_GUARD,       /* @operand */
    NODE_ADDRESS,     /* [operands] */
    NODE_VECTOR,      /* {operands} */
    NODE_LIST,        /* (operands) */
    NODE_UNARY,       /* OPERATOR, operand */
    NODE_BINARY,      /* operand, then OPERATOR and operand pairs of one precedence */
    NODE_CONDITIONAL, /* a ? b : c */
    NODE_CAST,        /* (MODIFIER) operand */
    NODE_CALL,        /* operand, LIST */
    NODE_INDEX,       /* operand, ADDRESS */
    NODE_MEMBER,      /* operand, MODIFIER */
    NODE_FIELD,       /* NAME = operand */
    NODE_SKIPPED,     /* braces that the outline did not look into */
} node_kind;

typedef struct node {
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
