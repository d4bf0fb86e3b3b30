#include "image/read.h"

void ptxjit_input_error(ptxjit_error **error, const char *name, const char *format, ...) {
    text_buffer message = {0};
    ptxjit_text_printf(&message, "`%s` ", name);
    va_list args;
    va_start(args, format);
    ptxjit_text_vprintf(&message, format, args);
    va_end(args);
    ptxjit_error_store(error, &(error_detail){.status = PTXJIT_STATUS_INVALID_INPUT, .file = name},
                       &message);
}
