/* The element formats of CUDA arrays. */
#ifndef PTXJIT_ARRAY_FORMAT_H
#define PTXJIT_ARRAY_FORMAT_H

#include "error.h"

PTXJIT_BEGIN_DECLS

/** The values and names are HIP's hipArray_Format, and equal CUDA's CU_AD_FORMAT_*. */
typedef uint32_t ptxjit_array_format;
enum {
    PTXJIT_ARRAY_FORMAT_UNSIGNED_INT8 = 1,
    PTXJIT_ARRAY_FORMAT_UNSIGNED_INT16 = 2,
    PTXJIT_ARRAY_FORMAT_UNSIGNED_INT32 = 3,
    PTXJIT_ARRAY_FORMAT_SIGNED_INT8 = 8,
    PTXJIT_ARRAY_FORMAT_SIGNED_INT16 = 9,
    PTXJIT_ARRAY_FORMAT_SIGNED_INT32 = 10,
    PTXJIT_ARRAY_FORMAT_HALF = 16,
    PTXJIT_ARRAY_FORMAT_FLOAT = 32,
};

/** Checks that `number` is a ptxjit_array_format. */
PTXJIT_API ptxjit_status ptxjit_array_format_try_from(uint32_t number, ptxjit_array_format *out,
                                                      ptxjit_error **error);
/** The value's name, such as "HIP_AD_FORMAT_HALF", or NULL for an unknown value. */
PTXJIT_API const char *ptxjit_array_format_name(ptxjit_array_format value);
/** Finds a value by its exact name. */
PTXJIT_API ptxjit_status ptxjit_array_format_from_name(const char *name, ptxjit_array_format *out,
                                                       ptxjit_error **error);
/** Every value, in a static array of `*count` elements. */
PTXJIT_API const ptxjit_array_format *ptxjit_array_format_values(size_t *count);
/** The bytes in one channel of an element, or 0 for an unknown value. */
PTXJIT_API size_t ptxjit_array_format_size(ptxjit_array_format value);

PTXJIT_END_DECLS

#endif
