/* What a kernel's declaration allows of a launch. */
#ifndef PTXJIT_SYNTAX_LAUNCH_RULES_H
#define PTXJIT_SYNTAX_LAUNCH_RULES_H

#include "syntax/declaration.h"
#include "syntax/outline.h"

/* A bit for each ptxjit_arg_kind that no compiler would declare in this way. */
uint8_t ptxjit_refused_kinds(const qualifiers *of, const node *declarator);
launch_bounds ptxjit_read_launch_bounds(span text, const node *function);

#endif
