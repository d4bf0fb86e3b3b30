/* Libraries, and the kernels and variables in them. */
#include "image.h"
#include "internal.h"

#include <stdlib.h>
#include <string.h>

struct CUlib_st {
    program program;
    jit_options options;
    bool is_ptx;
};

static _Atomic CUresult late_cubin_result;

void fake_cuda_refuse_cubins_late(CUresult result) {
    late_cubin_result = result;
}

static bool loads_eagerly(void) {
    const char *loading = getenv("CUDA_MODULE_LOADING");
    return loading && strcmp(loading, "EAGER") == 0;
}

static bool is_unlinked(const program *code) {
    const symbol *each = code->symbols;
    while (each && !program_lacks(code, each)) {
        each = each->next;
    }
    return each != NULL;
}

/* What loading its code into a context comes to. */
static CUresult load_result(CUlibrary library) {
    if (!library->is_ptx && is_unlinked(&library->program)) {
        return CUDA_ERROR_NOT_FOUND;
    }
    if (!library->is_ptx && late_cubin_result != CUDA_SUCCESS) {
        return late_cubin_result;
    }
    return jit_options_target_is_foreign(&library->options) ? CUDA_ERROR_INVALID_SOURCE
                                                            : CUDA_SUCCESS;
}

static void add_library(CUlibrary library) {
    CUresult result = load_result(library);
    for (symbol *each = library->program.symbols; each; each = each->next) {
        if (each->kind == SYMBOL_KERNEL) {
            each->load_result = result;
            object_add(FAKE_CUDA_KERNEL, each, 1);
        } else if (each->bytes) {
            object_add(FAKE_CUDA_VARIABLE, each->bytes, each->size);
        }
    }
    object_add(FAKE_CUDA_LIBRARY, library, 1);
}

CUresult cuLibraryLoadData(CUlibrary *library, const void *code, CUjit_option *jitOptions,
                           void **jitOptionsValues, unsigned numJitOptions,
                           CUlibraryOption *libraryOptions, void **libraryOptionValues,
                           unsigned numLibraryOptions) {
    BEGIN_CALL(NEEDS_INIT);
    jit_options options = jit_options_of(jitOptions, jitOptionsValues, numJitOptions);
    if (jit_options_check(&options) != CUDA_SUCCESS ||
        (numLibraryOptions && !(libraryOptions && libraryOptionValues))) {
        return misuse(__func__, "invalid options", CUDA_ERROR_INVALID_VALUE);
    }
    image given;
    const char *fault = image_open(code, SIZE_MAX, &given);
    if (fault) {
        return misuse(__func__, fault, CUDA_ERROR_INVALID_IMAGE);
    }
    program compiled = image_build(&given, DEVICE_ARCH, &options);
    jit_options_write_results(&options, &compiled);

    /* Otherwise bad code loads, and the error waits until something is looked up. */
    CUresult result =
        !given.facts.is_ptx && is_unlinked(&compiled) ? CUDA_ERROR_NOT_FOUND : compiled.result;
    if (result != CUDA_SUCCESS && loads_eagerly()) {
        program_free(&compiled);
        return result;
    }
    *library = resize(NULL, sizeof **library);
    **library = (struct CUlib_st){compiled, options, given.facts.is_ptx};
    add_library(*library);
    return CUDA_SUCCESS;
}

CUresult cuLibraryUnload(CUlibrary library) {
    BEGIN_CALL(NEEDS_INIT);
    CUresult result = capture_check_unsafe_call();
    if (result != CUDA_SUCCESS) {
        return result;
    }
    if (!object_remove(FAKE_CUDA_LIBRARY, library)) {
        return misuse(__func__, "no such library", CUDA_ERROR_INVALID_HANDLE);
    }
    jit_options_touch(&library->options);
    for (const symbol *each = library->program.symbols; each; each = each->next) {
        object_remove(FAKE_CUDA_KERNEL, each);
        object_remove(FAKE_CUDA_VARIABLE, each->bytes);
    }
    program_free(&library->program);
    free(library);
    return CUDA_SUCCESS;
}

static CUresult use_library(const char *function, CUlibrary library) {
    if (!object_holds(FAKE_CUDA_LIBRARY, library, 1)) {
        return misuse(function, "no such library", CUDA_ERROR_INVALID_HANDLE);
    }
    jit_options_touch(&library->options);
    return library->program.result;
}

CUresult cuLibraryGetModule(CUmodule *pMod, CUlibrary library) {
    BEGIN_CALL(NEEDS_CONTEXT);
    CUresult result = use_library(__func__, library);
    *pMod = (CUmodule)library;
    return result ? result : load_result(library);
}

CUresult cuLibraryGetKernel(CUkernel *pKernel, CUlibrary library, const char *name) {
    BEGIN_CALL(NEEDS_INIT);
    CUresult result = use_library(__func__, library);
    if (result != CUDA_SUCCESS) {
        return result;
    }
    trace(" %s", name);
    *pKernel = (CUkernel)program_find(&library->program, SYMBOL_KERNEL, name);
    return *pKernel ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

CUresult cuKernelGetFunction(CUfunction *pFunc, CUkernel kernel) {
    BEGIN_CALL(NEEDS_CONTEXT);
    if (!object_holds(FAKE_CUDA_KERNEL, kernel, 1)) {
        return misuse(__func__, "no such kernel", CUDA_ERROR_INVALID_HANDLE);
    }
    *pFunc = (CUfunction)kernel;
    return ((const symbol *)kernel)->load_result;
}

static CUresult get_variable(const program *compiled, symbol_kind kind, const char *name,
                             CUdeviceptr *address, size_t *size) {
    trace(" %s", name);
    const symbol *variable = program_find(compiled, kind, name);
    if (!variable) {
        return CUDA_ERROR_NOT_FOUND;
    }
    *address = (uintptr_t)variable->bytes;
    *size = variable->size;
    return CUDA_SUCCESS;
}

CUresult cuLibraryGetGlobal(CUdeviceptr *dptr, size_t *bytes, CUlibrary library, const char *name) {
    BEGIN_CALL(NEEDS_CONTEXT);
    CUresult result = use_library(__func__, library);
    return result ? result : get_variable(&library->program, SYMBOL_VARIABLE, name, dptr, bytes);
}

CUresult cuLibraryGetManaged(CUdeviceptr *dptr, size_t *bytes, CUlibrary library,
                             const char *name) {
    BEGIN_CALL(NEEDS_INIT);
    CUresult result = use_library(__func__, library);
    return result ? result : get_variable(&library->program, SYMBOL_MANAGED, name, dptr, bytes);
}
