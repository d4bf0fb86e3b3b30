/* Writing a tree back as PTX. The tokens are the source's own; only the spacing is new. */
#ifndef PTXJIT_SYNTAX_PRINTER_H
#define PTXJIT_SYNTAX_PRINTER_H

#include "base/text.h"
#include "syntax/tree.h"

void ptxjit_print(text_buffer *out, span text, const node *root);

#endif
