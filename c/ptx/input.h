/* Text as people save it, and as compilers want it. */
#ifndef PTXJIT_PTX_INPUT_H
#define PTXJIT_PTX_INPUT_H

#include "ptx/position.h"

/* Offsets are 32 bits wide, and compilers count lines in an int. */
#define MAX_PTX_SIZE ((size_t)INT32_MAX)

/* Trims a byte-order mark and final NULs off `file`, and refuses what cannot be PTX, saying what it
 * is. */
ptxjit_status ptxjit_input_accept(named_text *file, ptxjit_error **error);

/* Whether ptxjit_input_clean might change the text. */
bool ptxjit_input_needs_cleaning(span text);
/*
 * Replaces the non-ASCII bytes of comments and strings, which the driver refuses, and blanks line
 * markers, which would make its logs speak of other files. Every byte keeps its place.
 */
void ptxjit_input_clean(char *text, size_t size);
/* Replaces every non-ASCII byte. */
void ptxjit_input_make_ascii(char *text, size_t size);

#endif
