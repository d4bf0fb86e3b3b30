/* Telling what a file is that is not PTX. */
#ifndef PTXJIT_SYNTAX_NOT_PTX_H
#define PTXJIT_SYNTAX_NOT_PTX_H

#include "base/span.h"

/* How link-time IR starts. */
#define IR_MAGIC "\xED\x43\x4E\x7F"
#define BITCODE_MAGIC "BC\xC0\xDE"

/* Words that follow the name of a container that nothing here reads, or NULL. */
const char *ptxjit_unreadable_format(span start);
/* The same for anything that is known not to be PTX text. */
const char *ptxjit_format_if_not_ptx(span start);
/* An object file for 64-bit Windows. */
bool ptxjit_is_coff_object(span start);

#endif
