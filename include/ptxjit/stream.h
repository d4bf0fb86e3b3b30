/* Queues of GPU work. */
#ifndef PTXJIT_STREAM_H
#define PTXJIT_STREAM_H

#include "context.h"

PTXJIT_BEGIN_DECLS

/** A CUDA stream. */
typedef struct ptxjit_stream ptxjit_stream;

/** Makes a stream. It runs beside other streams, but buffer reads and writes wait for it. */
PTXJIT_API ptxjit_status ptxjit_stream_new(ptxjit_context *context, ptxjit_stream **out,
                                           ptxjit_error **error);
/**
 * Wraps a CUstream of this context, which stays the caller's and must outlive the handle. If it is
 * a non-blocking stream, synchronize it before reading or writing a buffer or array that it uses.
 */
PTXJIT_API ptxjit_status ptxjit_stream_adopt(ptxjit_context *context, void *raw,
                                             ptxjit_stream **out, ptxjit_error **error);
/** Frees the handle. Work already queued still runs. */
PTXJIT_API void ptxjit_stream_free(ptxjit_stream *stream);

/** The CUstream. */
PTXJIT_API void *ptxjit_stream_raw(const ptxjit_stream *stream);
/** Waits for all work in the stream. */
PTXJIT_API ptxjit_status ptxjit_stream_synchronize(const ptxjit_stream *stream,
                                                   ptxjit_error **error);

PTXJIT_END_DECLS

#endif
