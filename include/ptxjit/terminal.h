/* Showing text that came from a file or a compiler. */
#ifndef PTXJIT_TERMINAL_H
#define PTXJIT_TERMINAL_H

#include "source.h"

PTXJIT_BEGIN_DECLS

/**
 * Makes text fit for a terminal, as every error's message already is. Each control character but
 * tab and newline is spelled out, like \u001b, and so is each byte that is not UTF-8. `shorten`
 * also leaves out the middle of a line of over 1,000 bytes, and of a text of over 80 lines.
 */
PTXJIT_API ptxjit_status ptxjit_terminal_escape(const void *text, size_t size, bool shorten,
                                                ptxjit_bytes **out, ptxjit_error **error);

PTXJIT_END_DECLS

#endif
