/* Handing a buffer to the user. */
#ifndef PTXJIT_BASE_BYTES_H
#define PTXJIT_BASE_BYTES_H

#include "base/error.h"
#include "ptxjit/source.h"

/* Consumes `contents`. */
ptxjit_status ptxjit_bytes_from_text(text_buffer *contents, ptxjit_bytes **out,
                                     ptxjit_error **error);
/* Hands out both or neither, and consumes what it hands out. `log_out` may be NULL. */
ptxjit_status ptxjit_bytes_with_log(text_buffer *contents, text_buffer *log, ptxjit_bytes **out,
                                    ptxjit_bytes **log_out, ptxjit_error **error);

#endif
