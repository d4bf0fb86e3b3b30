/*
 * The parser and the walks over a tree recurse, and the caller may have as little as 128 KiB of
 * stack. So the rare text that nests deeply is handled on a thread with more.
 */
#ifndef PTXJIT_SYNTAX_DEEP_STACK_H
#define PTXJIT_SYNTAX_DEEP_STACK_H

#include "syntax/tree.h"

/* Runs `run` on such a thread and waits for it. False if none could be started. */
bool ptxjit_run_on_deep_stack(void (*run)(void *), void *argument);
/* The same for a walk over `root`, but on the caller's thread unless that is tall. */
bool ptxjit_run_walk(const node *root, void (*run)(void *), void *argument);

#endif
