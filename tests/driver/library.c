/* Libraries, and the kernels and variables in them. */
#include "library.h"

#include "image.h"
#include "internal.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Atomic CUresult late_cubin_result;

void fake_cuda_refuse_cubins_late(CUresult result) {
    late_cubin_result = result;
}

bool loads_eagerly(void) {
    const char *loading = getenv("CUDA_MODULE_LOADING");
    return loading ? strcmp(loading, "EAGER") == 0 : state_is("eager");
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
            each->library = library;
            each->attributes[CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES] =
                (int)library->program.const_bytes;
            object_add(FAKE_CUDA_KERNEL, each, 1);
        } else if (each->bytes) {
            object_add(FAKE_CUDA_VARIABLE, each->bytes, each->size);
        }
    }
    object_add(FAKE_CUDA_LIBRARY, library, sizeof *library);
}

typedef struct wrapper {
    uint32_t magic, version;
    const void *fatbin;
    const void *const *pieces;
} wrapper;

/* Only a library may come in the CUDA runtime's wrapper. */
static const wrapper *as_wrapper(const void *code) {
    return strncmp(code, "\xB1\x43\x62\x46", 4) == 0 ? code : NULL;
}

/* It takes the first image of each piece, and puts their symbols together. */
static program link_pieces(const void *const *pieces, const jit_options *options) {
    program linked = {0};
    for (; *pieces && linked.result == CUDA_SUCCESS; pieces++) {
        image first;
        program piece = image_open_first(*pieces, &first)
                            ? (program){.result = CUDA_ERROR_INVALID_IMAGE}
                            : image_build(&first, DEVICE_ARCH, options);
        symbol **end = &linked.symbols;
        while (*end) {
            end = &(*end)->next;
        }
        *end = piece.symbols;
        linked.result = piece.result;
    }
    return linked;
}

CUresult library_load(const char *function, CUlibrary *library, const void *code,
                      jit_options options, CUcontext owner) {
    if (!library || !code) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    if (jit_options_check(&options) != CUDA_SUCCESS) {
        return misuse(function, "invalid options", CUDA_ERROR_INVALID_VALUE);
    }
    const wrapper *wrapped = owner ? NULL : as_wrapper(code);
    const void *const *pieces = wrapped && wrapped->version == 2 ? wrapped->pieces : NULL;
    image given = {.facts.is_ptx = true};
    const char *fault =
        pieces ? NULL : image_open(wrapped ? wrapped->fatbin : code, SIZE_MAX, &given);
    if (fault) {
        return misuse(function, fault, CUDA_ERROR_INVALID_IMAGE);
    }
    program compiled =
        pieces ? link_pieces(pieces, &options) : image_build(&given, DEVICE_ARCH, &options);
    jit_options_write_results(&options, &compiled);

    /* Otherwise bad code loads, and the error waits until something is looked up. */
    CUresult result =
        !given.facts.is_ptx && is_unlinked(&compiled) ? CUDA_ERROR_NOT_FOUND : compiled.result;
    if (result != CUDA_SUCCESS && (owner || loads_eagerly())) {
        program_free(&compiled);
        return result;
    }
    CUlibrary self = *library = resize(NULL, sizeof *self);
    *self = (struct CUlib_st){
        compiled, owner ? (jit_options){0} : options, given.facts.is_ptx, owner, {{self}, {self}}};
    add_library(self);
    return CUDA_SUCCESS;
}

CUresult cuLibraryLoadData(CUlibrary *library, const void *code, CUjit_option *jitOptions,
                           void **jitOptionsValues, unsigned numJitOptions,
                           CUlibraryOption *libraryOptions, void **libraryOptionValues,
                           unsigned numLibraryOptions) {
    BEGIN_CALL(NEEDS_INIT);
    if (numLibraryOptions && !(libraryOptions && libraryOptionValues)) {
        return misuse(__func__, "invalid options", CUDA_ERROR_INVALID_VALUE);
    }
    return library_load(__func__, library, code,
                        jit_options_of(jitOptions, jitOptionsValues, numJitOptions), NULL);
}

char *read_image_file(const char *path) {
    enum {
        LARGEST = 1 << 24
    };
    FILE *file = path ? fopen(path, "rb") : NULL;
    if (!file) {
        return NULL;
    }
    char *bytes = resize(NULL, LARGEST + 1);
    bytes[fread(bytes, 1, LARGEST, file)] = '\0';
    (void)fclose(file);
    return bytes;
}

CUresult cuLibraryLoadFromFile(CUlibrary *library, const char *fileName, CUjit_option *jitOptions,
                               void **jitOptionsValues, unsigned numJitOptions,
                               CUlibraryOption *libraryOptions, void **libraryOptionValues,
                               unsigned numLibraryOptions) {
    BEGIN_CALL(NEEDS_INIT);
    (void)libraryOptions, (void)libraryOptionValues, (void)numLibraryOptions;
    char *code = read_image_file(fileName);
    CUresult result =
        code ? library_load(__func__, library, code,
                            jit_options_of(jitOptions, jitOptionsValues, numJitOptions), NULL)
             : CUDA_ERROR_FILE_NOT_FOUND;
    free(code);
    return result;
}

CUresult library_unload(const char *function, CUlibrary library) {
    if (!object_remove(FAKE_CUDA_LIBRARY, library)) {
        return misuse(function, "no such library", CUDA_ERROR_INVALID_HANDLE);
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

CUresult cuLibraryUnload(CUlibrary library) {
    BEGIN_CALL(NEEDS_INIT);
    CUresult result = capture_check_unsafe_call();
    return result ? result : library_unload(__func__, library);
}

static CUresult use_library(const char *function, CUlibrary library) {
    if (!object_holds(FAKE_CUDA_LIBRARY, library, sizeof *library)) {
        return misuse(function, "no such library", CUDA_ERROR_INVALID_HANDLE);
    }
    jit_options_touch(&library->options);
    return library->program.result;
}

#define BEGIN_LIBRARY_CALL(needs, library)                                                         \
    BEGIN_CALL(needs);                                                                             \
    if ((refusal = use_library(__func__, library)) != CUDA_SUCCESS)                                \
    return refusal

CUmodule library_module(CUlibrary library) {
    CUcontext context = library->owner ? library->owner : context_current();
    return &library->modules[context == fake_cuda_other_context()];
}

CUresult cuLibraryGetModule(CUmodule *pMod, CUlibrary library) {
    BEGIN_LIBRARY_CALL(NEEDS_CONTEXT, library);
    *pMod = library_module(library);
    return load_result(library);
}

CUresult cuLibraryGetKernel(CUkernel *pKernel, CUlibrary library, const char *name) {
    BEGIN_LIBRARY_CALL(NEEDS_INIT, library);
    if (!pKernel || !name) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    trace(" %s", name);
    *pKernel = (CUkernel)program_find(&library->program, SYMBOL_KERNEL, name);
    return *pKernel ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

unsigned library_list(CUlibrary library, bool backwards, void **out, unsigned room) {
    unsigned count = 0, seen = 0;
    for (const symbol *each = library->program.symbols; each; each = each->next) {
        count += each->kind == SYMBOL_KERNEL;
    }
    for (symbol *each = library->program.symbols; each; each = each->next) {
        unsigned place = backwards ? seen : count - 1 - seen;
        if (each->kind == SYMBOL_KERNEL && place < room) {
            out[place] = each;
        }
        seen += each->kind == SYMBOL_KERNEL;
    }
    return count;
}

CUresult cuLibraryGetKernelCount(unsigned *count, CUlibrary lib) {
    BEGIN_LIBRARY_CALL(NEEDS_INIT, lib);
    *count = library_list(lib, true, NULL, 0);
    return CUDA_SUCCESS;
}

CUresult cuLibraryEnumerateKernels(CUkernel *kernels, unsigned numKernels, CUlibrary lib) {
    BEGIN_LIBRARY_CALL(NEEDS_INIT, lib);
    library_list(lib, true, (void **)kernels, numKernels);
    return CUDA_SUCCESS;
}

CUresult cuKernelGetFunction(CUfunction *pFunc, CUkernel kernel) {
    BEGIN_CALL(NEEDS_CONTEXT);
    if (!object_holds(FAKE_CUDA_KERNEL, kernel, 1)) {
        return misuse(__func__, "no such kernel", CUDA_ERROR_INVALID_HANDLE);
    }
    *pFunc = (CUfunction)kernel;
    return ((const symbol *)kernel)->load_result;
}

CUlibrary fake_cuda_library_of(CUfunction function) {
    return ((const symbol *)function)->library;
}

CUresult cuKernelGetLibrary(CUlibrary *pLib, CUkernel kernel) {
    BEGIN_CALL(NEEDS_INIT);
    *pLib = ((const symbol *)kernel)->library;
    return CUDA_SUCCESS;
}

CUresult cuKernelGetAttribute(int *pi, CUfunction_attribute attrib, CUkernel kernel, CUdevice dev) {
    BEGIN_CALL(NEEDS_INIT);
    *pi = ((const symbol *)kernel)->attributes[attrib];
    return dev == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuKernelGetName(const char **name, CUkernel hfunc) {
    BEGIN_CALL(NEEDS_INIT);
    *name = ((const symbol *)hfunc)->name;
    return CUDA_SUCCESS;
}

CUresult library_variable(CUlibrary library, bool only_managed, const char *name,
                          CUdeviceptr *address, size_t *size) {
    if (!name) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    trace(" %s", name);
    const symbol *variable = program_find(&library->program, SYMBOL_MANAGED, name);
    if (!variable && !only_managed) {
        variable = program_find(&library->program, SYMBOL_VARIABLE, name);
    }
    if (!variable) {
        return CUDA_ERROR_NOT_FOUND;
    }
    *address = (uintptr_t)variable->bytes;
    *size = variable->size;
    return CUDA_SUCCESS;
}

CUresult cuLibraryGetGlobal(CUdeviceptr *dptr, size_t *bytes, CUlibrary library, const char *name) {
    BEGIN_LIBRARY_CALL(NEEDS_CONTEXT, library);
    return library_variable(library, false, name, dptr, bytes);
}

CUresult cuLibraryGetManaged(CUdeviceptr *dptr, size_t *bytes, CUlibrary library,
                             const char *name) {
    BEGIN_LIBRARY_CALL(NEEDS_INIT, library);
    return library_variable(library, true, name, dptr, bytes);
}

CUresult cuLibraryGetUnifiedFunction(void **fptr, CUlibrary library, const char *symbol) {
    BEGIN_LIBRARY_CALL(NEEDS_INIT, library);
    (void)fptr, (void)symbol;
    return CUDA_ERROR_NOT_FOUND;
}
