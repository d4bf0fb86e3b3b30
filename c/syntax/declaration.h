/* What the nodes of a declaration or an instruction mean. */
#ifndef PTXJIT_SYNTAX_DECLARATION_H
#define PTXJIT_SYNTAX_DECLARATION_H

#include "syntax/tree.h"

/* The qualifiers of a NODE_VARIABLE or NODE_FUNCTION. Words keep their dots; absent ones are empty.
 */
typedef struct qualifiers {
    span linkage;
    span space; /* without a `::` part; for a function, .entry, .func or .callprototype */
    span type;
    /* The literal after .align, or NULL. */
    const node *alignment_node;
    uint32_t alignment;
    uint32_t vector;
    bool managed;
    /* Marked with .ptr. */
    bool pointer;
    /* A word after the type that may change its meaning. */
    bool has_unknown_word;
} qualifiers;

/* The parts of a NODE_INSTRUCTION. Operands run from `operands` to `end`, and may be none. */
typedef struct instruction_parts {
    span opcode;
    span space; /* the first state space among the modifiers */
    const node *modifiers;
    const node *operands;
    const node *end;
} instruction_parts;

bool ptxjit_is_linkage(span word);
bool ptxjit_is_function_word(span word);
bool ptxjit_is_state_space(span word);
qualifiers ptxjit_read_qualifiers(span text, const node *declaration);
instruction_parts ptxjit_read_instruction(span text, const node *instruction);
bool ptxjit_has_modifier(span text, const instruction_parts *instruction, const char *word);

/* The bytes in one element, or 0 for an opaque or unknown type. */
uint32_t ptxjit_element_size(const qualifiers *of);
/* The bytes that a declarator takes, or 0 if that is not spelled out. */
uint64_t ptxjit_declarator_size(span text, const qualifiers *of, const node *declarator);
/* The value of a NODE_INTEGER, or 0 for any other node or one too large. */
uint64_t ptxjit_literal_value(span text, const node *literal);

#endif
