/* Handing a buffer to the user. */
#ifndef PTXJIT_BASE_BYTES_H
#define PTXJIT_BASE_BYTES_H

#include "base/error.h"
#include "ptxjit/source.h"

/* Consumes `contents`. */
ptxjit_status ptxjit_bytes_from_text(text_buffer *contents, ptxjit_bytes **out,
                                     ptxjit_error **error);

#endif
