/* Streams, and what breaks a capture. */
#include "internal.h"

#include <stdatomic.h>
#include <stdlib.h>

static atomic_bool capturing;
static atomic_bool capture_broken;
static _Thread_local CUstreamCaptureMode thread_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

void fake_cuda_begin_capture(void) {
    capture_broken = false;
    capturing = true;
}

bool fake_cuda_end_capture(void) {
    capturing = false;
    return !capture_broken;
}

CUresult capture_check_forbidden_call(void) {
    if (!capturing) {
        return CUDA_SUCCESS;
    }
    capture_broken = true;
    return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
}

CUresult capture_check_unsafe_call(void) {
    bool relaxed = thread_mode == CU_STREAM_CAPTURE_MODE_RELAXED;
    return relaxed ? CUDA_SUCCESS : capture_check_forbidden_call();
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) {
    BEGIN_CALL(NEEDS_INIT);
    CUstreamCaptureMode previous = thread_mode;
    thread_mode = *mode;
    *mode = previous;
    return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *phStream, unsigned Flags) {
    BEGIN_CALL(NEEDS_CONTEXT);
    if (Flags > CU_STREAM_NON_BLOCKING) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    *phStream = resize(NULL, 1);
    object_add(FAKE_CUDA_STREAM, *phStream, 1);
    return CUDA_SUCCESS;
}

CUresult cuStreamDestroy_v2(CUstream hStream) {
    BEGIN_CALL(NEEDS_INIT);
    if (!object_remove(FAKE_CUDA_STREAM, hStream)) {
        return misuse(__func__, "no such stream", CUDA_ERROR_INVALID_HANDLE);
    }
    free(hStream);
    return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream hStream) {
    BEGIN_CALL(hStream ? NEEDS_INIT : NEEDS_CONTEXT);
    if (hStream && !object_holds(FAKE_CUDA_STREAM, hStream, 1)) {
        return misuse(__func__, "no such stream", CUDA_ERROR_INVALID_HANDLE);
    }
    return CUDA_SUCCESS;
}
