/* Reading binary formats with every range checked. They and all hosts of CUDA are little-endian. */
#ifndef PTXJIT_IMAGE_READ_H
#define PTXJIT_IMAGE_READ_H

#include "base/error.h"

/* False if the range does not lie within `whole`. */
static inline bool slice(span whole, uint64_t offset, uint64_t size, span *out) {
    if (offset > whole.size || size > whole.size - offset)
        return false;
    *out = (span){whole.data + offset, (size_t)size};
    return true;
}

/* Copies a record out, since it need not be aligned. False if it does not lie within `whole`. */
static inline bool read_record(span whole, uint64_t offset, void *record, size_t size) {
    span bytes;
    if (!slice(whole, offset, size, &bytes))
        return false;
    memcpy(record, bytes.data, size);
    return true;
}

/* Makes an error that reads "`name` <format>". */
void ptxjit_input_error(ptxjit_error **error, const char *name, const char *format, ...)
    PRINTF_LIKE(3);

#define REFUSE_INPUT(error, name, ...)                                                             \
    (ptxjit_input_error(error, name, __VA_ARGS__), (ptxjit_status)PTXJIT_STATUS_INVALID_INPUT)

#endif
