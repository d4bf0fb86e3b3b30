#include "base/bytes.h"

#include <stdlib.h>

struct ptxjit_bytes {
    char *data;
    size_t size;
};

ptxjit_status ptxjit_bytes_from_text(text_buffer *contents, ptxjit_bytes **out,
                                     ptxjit_error **error) {
    size_t size = contents->size;
    char *data = ptxjit_text_take(contents);
    *out = data ? malloc(sizeof **out) : NULL;
    if (!*out) {
        free(data);
        return fail_memory(error);
    }
    **out = (ptxjit_bytes){data, size};
    return PTXJIT_STATUS_OK;
}

ptxjit_status ptxjit_bytes_with_log(text_buffer *contents, text_buffer *log, ptxjit_bytes **out,
                                    ptxjit_bytes **log_out, ptxjit_error **error) {
    TRY(ptxjit_bytes_from_text(contents, out, error));
    ptxjit_status status = log_out ? ptxjit_bytes_from_text(log, log_out, error) : PTXJIT_STATUS_OK;
    if (status != PTXJIT_STATUS_OK) {
        ptxjit_bytes_free(*out);
        *out = NULL;
    }
    return status;
}

const char *ptxjit_bytes_data(const ptxjit_bytes *bytes) {
    return bytes ? bytes->data : "";
}

size_t ptxjit_bytes_size(const ptxjit_bytes *bytes) {
    return bytes ? bytes->size : 0;
}

void ptxjit_bytes_free(ptxjit_bytes *bytes) {
    if (bytes)
        free(bytes->data);
    free(bytes);
}
