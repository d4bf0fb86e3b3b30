/* Texture and surface objects. Like the real ones, they can be destroyed after their array. */
#include "internal.h"

#include <stdlib.h>

static void *to_pointer(unsigned long long object) {
    return (void *)(uintptr_t)object;
}

static CUresult create(const char *caller, fake_cuda_object kind,
                       const CUDA_RESOURCE_DESC *resource, CUDA_TEXTURE_DESC sampling,
                       unsigned long long *out) {
    CUarray array = resource->res.array.hArray;
    if (resource->resType != CU_RESOURCE_TYPE_ARRAY || !object_holds(FAKE_CUDA_ARRAY, array, 1) ||
        (kind == FAKE_CUDA_SURFACE && !array_takes_surfaces(array))) {
        return misuse(caller, "no such array, or an unfit one", CUDA_ERROR_INVALID_VALUE);
    }
    CUresult result = capture_check_unsafe_call();
    if (result == CUDA_SUCCESS) {
        CUDA_TEXTURE_DESC *object = resize(NULL, sizeof *object);
        *object = sampling;
        object_add(kind, object, 1);
        *out = (uintptr_t)object;
    }
    return result;
}

static CUresult destroy(const char *caller, fake_cuda_object kind, void *object) {
    CUresult result = capture_check_unsafe_call();
    if (result != CUDA_SUCCESS) {
        return result;
    }
    if (!object_remove(kind, object)) {
        return misuse(caller, "no such object", CUDA_ERROR_INVALID_VALUE);
    }
    free(object);
    return CUDA_SUCCESS;
}

CUresult cuTexObjectCreate(CUtexObject *pTexObject, const CUDA_RESOURCE_DESC *pResDesc,
                           const CUDA_TEXTURE_DESC *pTexDesc,
                           const CUDA_RESOURCE_VIEW_DESC *pResViewDesc) {
    BEGIN_CALL(NEEDS_CONTEXT);
    (void)pResViewDesc;
    return create(__func__, FAKE_CUDA_TEXTURE, pResDesc, *pTexDesc, pTexObject);
}

CUresult cuTexObjectDestroy(CUtexObject texObject) {
    BEGIN_CALL(NEEDS_CONTEXT);
    return destroy(__func__, FAKE_CUDA_TEXTURE, to_pointer(texObject));
}

CUresult cuSurfObjectCreate(CUsurfObject *pSurfObject, const CUDA_RESOURCE_DESC *pResDesc) {
    BEGIN_CALL(NEEDS_CONTEXT);
    return create(__func__, FAKE_CUDA_SURFACE, pResDesc, (CUDA_TEXTURE_DESC){0}, pSurfObject);
}

CUresult cuSurfObjectDestroy(CUsurfObject surfObject) {
    BEGIN_CALL(NEEDS_CONTEXT);
    return destroy(__func__, FAKE_CUDA_SURFACE, to_pointer(surfObject));
}

CUDA_TEXTURE_DESC fake_cuda_sampling(CUtexObject texture) {
    return *(const CUDA_TEXTURE_DESC *)to_pointer(texture);
}
