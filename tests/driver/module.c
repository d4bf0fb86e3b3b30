/* The calls for modules. As in the real driver, only a load needs a context to be current. */
#include "internal.h"
#include "library.h"

#include <stdlib.h>

#define BEGIN_MODULE_CALL(module)                                                                  \
    BEGIN_CALL(NEEDS_INIT);                                                                        \
    if (!object_holds(FAKE_CUDA_LIBRARY, module, sizeof *(module)))                                \
    return misuse(__func__, "no such module", CUDA_ERROR_INVALID_HANDLE)

static CUresult load(const char *function, CUmodule *module, const void *image,
                     jit_options options) {
    CUlibrary library = NULL;
    CUresult result =
        library_load(function, module ? &library : NULL, image, options, context_current());
    if (module && result == CUDA_SUCCESS) {
        *module = library_module(library);
    }
    return result;
}

CUresult cuModuleLoad(CUmodule *module, const char *fname) {
    BEGIN_CALL(NEEDS_CONTEXT);
    char *image = read_image_file(fname);
    CUresult result =
        image ? load(__func__, module, image, (jit_options){0}) : CUDA_ERROR_FILE_NOT_FOUND;
    free(image);
    return result;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
    BEGIN_CALL(NEEDS_CONTEXT);
    return load(__func__, module, image, (jit_options){0});
}

CUresult cuModuleLoadFatBinary(CUmodule *module, const void *fatCubin) {
    BEGIN_CALL(NEEDS_CONTEXT);
    return load(__func__, module, fatCubin, (jit_options){0});
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned numOptions,
                            CUjit_option *options, void **optionValues) {
    BEGIN_CALL(NEEDS_CONTEXT);
    return load(__func__, module, image, jit_options_of(options, optionValues, numOptions));
}

CUresult cuModuleUnload(CUmodule hmod) {
    BEGIN_MODULE_CALL(hmod);
    return hmod->library->owner ? library_unload(__func__, hmod->library)
                                : CUDA_ERROR_NOT_PERMITTED;
}

static bool is_owned_by(const void *library, const void *context) {
    return ((const struct CUlib_st *)library)->owner == context;
}

void modules_end_with(CUcontext context) {
    for (CUlibrary each; (each = object_find(FAKE_CUDA_LIBRARY, is_owned_by, context));) {
        library_unload(__func__, each);
    }
}

CUresult cuModuleGetLoadingMode(CUmoduleLoadingMode *mode) {
    BEGIN_CALL(NEEDS_INIT);
    *mode = loads_eagerly() ? CU_MODULE_EAGER_LOADING : CU_MODULE_LAZY_LOADING;
    return CUDA_SUCCESS;
}

static CUresult find(CUmodule module, symbol_kind kind, const char *name, void **out) {
    if (!out || !name) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    *out = program_find(&module->library->program, kind, name);
    return *out ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name) {
    BEGIN_MODULE_CALL(hmod);
    return find(hmod, SYMBOL_KERNEL, name, (void **)hfunc);
}

CUresult cuModuleGetTexRef(CUtexref *pTexRef, CUmodule hmod, const char *name) {
    BEGIN_MODULE_CALL(hmod);
    return find(hmod, SYMBOL_VARIABLE, name, (void **)pTexRef);
}

CUresult cuModuleGetSurfRef(CUsurfref *pSurfRef, CUmodule hmod, const char *name) {
    BEGIN_MODULE_CALL(hmod);
    return find(hmod, SYMBOL_VARIABLE, name, (void **)pSurfRef);
}

CUresult cuModuleGetGlobal_v2(CUdeviceptr *dptr, size_t *bytes, CUmodule hmod, const char *name) {
    BEGIN_MODULE_CALL(hmod);
    return library_variable(hmod->library, false, name, dptr, bytes);
}

CUresult cuModuleGetFunctionCount(unsigned *count, CUmodule mod) {
    BEGIN_MODULE_CALL(mod);
    *count = library_list(mod->library, false, NULL, 0);
    return CUDA_SUCCESS;
}

CUresult cuModuleEnumerateFunctions(CUfunction *functions, unsigned numFunctions, CUmodule mod) {
    BEGIN_MODULE_CALL(mod);
    library_list(mod->library, false, (void **)functions, numFunctions);
    return CUDA_SUCCESS;
}

/* A function is its kernel here, so a library's is taken to be the current context's. */
CUresult cuFuncGetModule(CUmodule *hmod, CUfunction hfunc) {
    BEGIN_CALL(NEEDS_INIT);
    *hmod = library_module(((const symbol *)hfunc)->library);
    return CUDA_SUCCESS;
}

CUresult cuFuncGetName(const char **name, CUfunction hfunc) {
    BEGIN_CALL(NEEDS_INIT);
    *name = ((const symbol *)hfunc)->name;
    return CUDA_SUCCESS;
}
