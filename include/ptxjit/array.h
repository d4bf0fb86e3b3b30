/* CUDA arrays: device memory laid out for textures and surfaces. */
#ifndef PTXJIT_ARRAY_H
#define PTXJIT_ARRAY_H

#include "array_format.h"
#include "context.h"

PTXJIT_BEGIN_DECLS

/**
 * An array of one, two or three dimensions. On the host its elements lie without gaps, x first.
 * Reads and writes wait for work launched earlier, and finish before they return.
 */
typedef struct ptxjit_array ptxjit_array;

/**
 * Allocates an array, all zero, whose elements have 1, 2 or 4 `channels`. A `depth` of 0 makes it
 * two-dimensional, and a `height` of 0 as well, one-dimensional.
 */
PTXJIT_API ptxjit_status ptxjit_array_new(ptxjit_context *context, ptxjit_array_format format,
                                          uint32_t channels, size_t width, size_t height,
                                          size_t depth, ptxjit_array **out, ptxjit_error **error);
/**
 * Frees the handle. The memory goes once its textures and surfaces are freed too, and running work
 * has finished. A stream capture is not disturbed.
 */
PTXJIT_API void ptxjit_array_free(ptxjit_array *array);

/** The CUarray. */
PTXJIT_API void *ptxjit_array_raw(const ptxjit_array *array);
/** The size of all its elements on the host, in bytes. */
PTXJIT_API size_t ptxjit_array_size(const ptxjit_array *array);
/** Fills the array from `data`. `size` must be the array's. */
PTXJIT_API ptxjit_status ptxjit_array_write(ptxjit_array *array, const void *data, size_t size,
                                            ptxjit_error **error);
/** Copies the array to `data`. `size` must be the array's. */
PTXJIT_API ptxjit_status ptxjit_array_read(const ptxjit_array *array, void *data, size_t size,
                                           ptxjit_error **error);

PTXJIT_END_DECLS

#endif
