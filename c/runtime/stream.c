#include "runtime/stream.h"

#include <stdlib.h>

ptxjit_status ptxjit_stream_adopt(ptxjit_context *context, void *raw, ptxjit_stream **out,
                                  ptxjit_error **error) {
    REQUIRE_OUT(out);
    REQUIRE(context);
    *out = malloc(sizeof **out);
    if (!*out)
        return fail_memory(error);
    **out = (ptxjit_stream){context_retain(context), raw, false};
    return PTXJIT_STATUS_OK;
}

ptxjit_status ptxjit_stream_new(ptxjit_context *context, ptxjit_stream **out,
                                ptxjit_error **error) {
    REQUIRE_OUT(out);
    REQUIRE(context);
    TRY(ptxjit_stream_adopt(context, NULL, out, error));
    /* Blocking, so that a read of a buffer can never overtake the kernel that fills it. */
    cu_result result = CU_OK;
    IN_CONTEXT(context, result, ptxjit_cuda.stream_create(&(*out)->raw, CU_BLOCKING_STREAM));
    (*out)->owned = result == CU_OK;
    if (result != CU_OK) {
        ptxjit_stream_free(*out);
        *out = NULL;
    }
    return DRIVER_STATUS(error, result, "make a stream");
}

void ptxjit_stream_free(ptxjit_stream *stream) {
    if (!stream)
        return;
    if (stream->owned)
        CLEAN_UP_IN_CONTEXT(stream->context, ptxjit_cuda.stream_destroy(stream->raw));
    ptxjit_context_free(stream->context);
    free(stream);
}

void *ptxjit_stream_raw(const ptxjit_stream *stream) {
    return stream ? stream->raw : NULL;
}

ptxjit_status ptxjit_stream_synchronize(const ptxjit_stream *stream, ptxjit_error **error) {
    REQUIRE(stream);
    cu_result result = CU_OK;
    IN_CONTEXT(stream->context, result, ptxjit_cuda.stream_synchronize(stream->raw));
    return DRIVER_STATUS(error, result, "finish the stream's work");
}
