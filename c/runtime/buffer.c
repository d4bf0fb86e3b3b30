#include "runtime/buffer.h"

#include "runtime/module.h"

#include <stdlib.h>

ptxjit_status ptxjit_buffer_adopt(ptxjit_context *context, uint64_t address, size_t size,
                                  ptxjit_buffer **out, ptxjit_error **error) {
    REQUIRE_OUT(out);
    REQUIRE(context);
    *out = malloc(sizeof **out);
    if (!*out)
        return fail_memory(error);
    **out = (ptxjit_buffer){.context = context_retain(context), .address = address, .size = size};
    return PTXJIT_STATUS_OK;
}

/* Zeroes the range if `data` is NULL. Both driver calls may return before the bytes have arrived.
 */
static cu_result fill(cu_address address, const void *data, size_t size) {
    if (size == 0)
        return CU_OK;
    cu_result result = data ? ptxjit_cuda.copy_to_device(address, data, size)
                            : ptxjit_cuda.memory_set(address, 0, size);
    return result == CU_OK ? ptxjit_cuda.stream_synchronize(NULL) : result;
}

static cu_result allocate_and_fill(ptxjit_buffer *self, const void *data) {
    if (self->size == 0)
        return CU_OK;
    cu_result result = ptxjit_cuda.memory_alloc(&self->address, self->size);
    self->owned = result == CU_OK;
    return self->owned ? fill(self->address, data, self->size) : result;
}

static ptxjit_status allocate(ptxjit_context *context, const void *data, size_t size,
                              ptxjit_buffer **out, ptxjit_error **error) {
    TRY(ptxjit_buffer_adopt(context, 0, size, out, error));
    cu_result result = CU_OK;
    IN_RELAXED_CONTEXT(context, result, allocate_and_fill(*out, data));
    if (result != CU_OK) {
        ptxjit_buffer_free(*out);
        *out = NULL;
    }
    return DRIVER_STATUS(error, result, "allocate %zu bytes on the GPU", size);
}

ptxjit_status ptxjit_buffer_new(ptxjit_context *context, size_t size, ptxjit_buffer **out,
                                ptxjit_error **error) {
    REQUIRE_OUT(out);
    REQUIRE(context);
    return allocate(context, NULL, size, out, error);
}

ptxjit_status ptxjit_buffer_upload(ptxjit_context *context, const void *data, size_t size,
                                   ptxjit_buffer **out, ptxjit_error **error) {
    REQUIRE_OUT(out);
    REQUIRE(context);
    if (size)
        REQUIRE(data);
    return allocate(context, data, size, out, error);
}

void ptxjit_buffer_free(ptxjit_buffer *buffer) {
    if (!buffer)
        return;
    /* The driver itself waits for running kernels here. */
    if (buffer->owned)
        CLEAN_UP_IN_CONTEXT(buffer->context, ptxjit_cuda.memory_free(buffer->address));
    ptxjit_module_release(buffer->module);
    ptxjit_context_free(buffer->context);
    free(buffer);
}

uint64_t ptxjit_buffer_address(const ptxjit_buffer *buffer) {
    return buffer ? buffer->address : 0;
}

size_t ptxjit_buffer_size(const ptxjit_buffer *buffer) {
    return buffer ? buffer->size : 0;
}

static ptxjit_status check_range(const ptxjit_buffer *buffer, size_t offset, const void *data,
                                 size_t size, ptxjit_error **error) {
    if (size && !data)
        return FAIL(error, PTXJIT_STATUS_NULL_ARGUMENT,
                    "the host memory to copy %zu bytes with is NULL", size);
    if (offset > buffer->size || size > buffer->size - offset)
        return FAIL(error, PTXJIT_STATUS_INVALID_ARGUMENT,
                    "%zu bytes at offset %zu do not fit in a buffer of %zu bytes", size, offset,
                    buffer->size);
    return PTXJIT_STATUS_OK;
}

ptxjit_status ptxjit_buffer_write(ptxjit_buffer *buffer, size_t offset, const void *data,
                                  size_t size, ptxjit_error **error) {
    REQUIRE(buffer);
    TRY(check_range(buffer, offset, data, size, error));
    cu_result result = CU_OK;
    IN_CONTEXT(buffer->context, result, fill(buffer->address + offset, data, size));
    return DRIVER_STATUS(error, result, "copy %zu bytes to the GPU", size);
}

ptxjit_status ptxjit_buffer_read(const ptxjit_buffer *buffer, size_t offset, void *data,
                                 size_t size, ptxjit_error **error) {
    REQUIRE(buffer);
    TRY(check_range(buffer, offset, data, size, error));
    cu_result result = CU_OK;
    IN_CONTEXT(buffer->context, result,
               size ? ptxjit_cuda.copy_to_host(data, buffer->address + offset, size) : CU_OK);
    return DRIVER_STATUS(error, result, "copy %zu bytes from the GPU", size);
}
