/* Writing a tree back as PTX. The tokens are the source's own; only the spacing is new. */
#ifndef PTXJIT_PTX_PRINTER_H
#define PTXJIT_PTX_PRINTER_H

#include "base/text.h"
#include "ptx/tree.h"

void ptxjit_print(text_buffer *out, span text, const node *root);

#endif
