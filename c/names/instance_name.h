/* From the name that a person gives a template's instance to an expression that a compiler takes.
 */
#ifndef PTXJIT_NAMES_INSTANCE_NAME_H
#define PTXJIT_NAMES_INSTANCE_NAME_H

#include "base/string_list.h"

/* `namespaces`, such as "ops::", go before the name. Its parameters, if any, become a cast. */
void ptxjit_instance_expression(text_buffer *out, const char *name, const char *namespaces);
/*
 * Adds what would have to go before `name` to reach each function template of that name in C++
 * text, which is "" where the name is whole. These are guesses for a compiler to check: no macro is
 * expanded.
 */
void ptxjit_instance_namespaces(string_list *out, const char *name, const char *text,
                                arena *memory);

#endif
