/* The names that C++ and Rust symbols stand for. */
#ifndef PTXJIT_NAMES_DEMANGLE_H
#define PTXJIT_NAMES_DEMANGLE_H

#include "base/text.h"

/* Appends the name, or the symbol itself if it has none. Running out of memory marks `out`. */
void ptxjit_demangle(text_buffer *out, const char *symbol);
/* The same for a message, without the middle of a long one. */
void ptxjit_demangle_briefly(text_buffer *out, const char *symbol);
/*
 * Demangling needs a deep stack, so each call starts a thread, unless it is made from `run`. False
 * if no thread can be had.
 */
bool ptxjit_demangle_many(void (*run)(void *), void *argument);

#endif
