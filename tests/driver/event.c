/* Events, on a clock that gains a millisecond with each record. */
#include "internal.h"

#include <stdatomic.h>
#include <stdlib.h>

struct CUevent_st {
    /** 0 until it is recorded. */
    int time;
};

static atomic_int now;

#define BEGIN_EVENT_CALL(event)                                                                    \
    BEGIN_CALL(NEEDS_INIT);                                                                        \
    if (!object_holds(FAKE_CUDA_EVENT, event, 1))                                                  \
    return misuse(__func__, "no such event", CUDA_ERROR_INVALID_HANDLE)

CUresult cuEventCreate(CUevent *phEvent, unsigned Flags) {
    BEGIN_CALL(NEEDS_CONTEXT);
    if (Flags != CU_EVENT_DEFAULT) {
        return misuse(__func__, "the test driver lacks these flags", CUDA_ERROR_INVALID_VALUE);
    }
    *phEvent = resize(NULL, sizeof **phEvent);
    (*phEvent)->time = 0;
    object_add(FAKE_CUDA_EVENT, *phEvent, 1);
    return CUDA_SUCCESS;
}

CUresult cuEventDestroy_v2(CUevent hEvent) {
    BEGIN_EVENT_CALL(hEvent);
    object_remove(FAKE_CUDA_EVENT, hEvent);
    free(hEvent);
    return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent hEvent, CUstream hStream) {
    BEGIN_EVENT_CALL(hEvent);
    if (hStream ? !object_holds(FAKE_CUDA_STREAM, hStream, 1) : !context_current()) {
        return misuse(__func__, "no such stream", CUDA_ERROR_INVALID_HANDLE);
    }
    hEvent->time = ++now;
    return CUDA_SUCCESS;
}

CUresult cuEventSynchronize(CUevent hEvent) {
    BEGIN_EVENT_CALL(hEvent);
    return CUDA_SUCCESS;
}

/* cuda.h means a newer symbol by this name, which CUDA 12.0 lacks. */
#undef cuEventElapsedTime
CUresult cuEventElapsedTime(float *pMilliseconds, CUevent hStart, CUevent hEnd);

CUresult cuEventElapsedTime(float *pMilliseconds, CUevent hStart, CUevent hEnd) {
    BEGIN_EVENT_CALL(hStart);
    if (!hStart->time || !hEnd->time) {
        return CUDA_ERROR_INVALID_HANDLE;
    }
    *pMilliseconds = (float)(hEnd->time - hStart->time);
    return CUDA_SUCCESS;
}
