#include "ptxjit/event.h"

#include "runtime/stream.h"

#include <stdlib.h>

struct ptxjit_event {
    ptxjit_context *context;
    cu_event raw;
};

ptxjit_status ptxjit_event_new(ptxjit_context *context, ptxjit_event **out, ptxjit_error **error) {
    REQUIRE_OUT(out);
    REQUIRE(context);
    ptxjit_event *self = malloc(sizeof *self);
    if (!self)
        return fail_memory(error);
    cu_result result = CU_OK;
    IN_RELAXED_CONTEXT(context, result, ptxjit_cuda.event_create(&self->raw, CU_TIMED_EVENT));
    if (result == CU_OK) {
        self->context = context_retain(context);
        *out = self;
    } else {
        free(self);
    }
    return DRIVER_STATUS(error, result, "make an event");
}

void ptxjit_event_free(ptxjit_event *event) {
    if (!event)
        return;
    CLEAN_UP_IN_CONTEXT(event->context, ptxjit_cuda.event_destroy(event->raw));
    ptxjit_context_free(event->context);
    free(event);
}

void *ptxjit_event_raw(const ptxjit_event *event) {
    return event ? event->raw : NULL;
}

ptxjit_status ptxjit_event_record(ptxjit_event *event, const ptxjit_stream *stream,
                                  ptxjit_error **error) {
    REQUIRE(event);
    if (stream && stream->context->raw != event->context->raw)
        return FAIL(error, PTXJIT_STATUS_INVALID_ARGUMENT,
                    "cannot record an event in a stream of another context");
    cu_result result = CU_OK;
    IN_CONTEXT(event->context, result,
               ptxjit_cuda.event_record(event->raw, stream ? stream->raw : NULL));
    return DRIVER_STATUS(error, result, "record an event");
}

ptxjit_status ptxjit_event_synchronize(const ptxjit_event *event, ptxjit_error **error) {
    REQUIRE(event);
    cu_result result = CU_OK;
    IN_CONTEXT(event->context, result, ptxjit_cuda.event_synchronize(event->raw));
    return DRIVER_STATUS(error, result, "wait for an event");
}

ptxjit_status ptxjit_event_elapsed_ms(const ptxjit_event *start, const ptxjit_event *end,
                                      double *milliseconds, ptxjit_error **error) {
    REQUIRE(start);
    REQUIRE(end);
    REQUIRE(milliseconds);
    if (start->context->raw != end->context->raw)
        return FAIL(error, PTXJIT_STATUS_INVALID_ARGUMENT,
                    "cannot time from an event to one of another context");
    TRY(ptxjit_event_synchronize(start, error));
    TRY(ptxjit_event_synchronize(end, error));
    float elapsed = 0;
    cu_result result = CU_OK;
    IN_CONTEXT(start->context, result, ptxjit_cuda.event_elapsed(&elapsed, start->raw, end->raw));
    *milliseconds = elapsed;
    if (result == CU_INVALID_HANDLE)
        return FAIL(error, PTXJIT_STATUS_INVALID_ARGUMENT,
                    "cannot time two events unless both have been recorded");
    return DRIVER_STATUS(error, result, "time two events");
}
