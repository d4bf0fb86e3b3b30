/* Constant expressions, as ptxas works them out, which is not quite as C or the PTX manual does. */
#ifndef PTXJIT_SYNTAX_EVALUATE_H
#define PTXJIT_SYNTAX_EVALUATE_H

#include "syntax/tree.h"

typedef struct constant {
    ptxjit_constant_type type;
    uint64_t bits;
} constant;

/* Why an operand has no value. */
typedef struct not_constant {
    const node *culprit;
    const char *why;
} not_constant;

bool ptxjit_evaluate(span text, const node *operand, constant *out, not_constant *failure);

#endif
