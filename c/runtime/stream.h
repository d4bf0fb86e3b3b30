/* The inside of a stream. */
#ifndef PTXJIT_RUNTIME_STREAM_H
#define PTXJIT_RUNTIME_STREAM_H

#include "ptxjit/stream.h"
#include "runtime/context.h"

struct ptxjit_stream {
    ptxjit_context *context;
    cu_stream raw;
    bool owned;
};

#endif
