/* The driver calls that the shim stands in for. A test holds them against cuda.h. */
#ifndef PTXJIT_SHIM_CALLS_H
#define PTXJIT_SHIM_CALLS_H

#include "driver/driver.h"

/* X(field, exact symbol, parameters, arguments): every call that takes or gives code's handle. */
#define HANDLE_CALLS(X)                                                                            \
    X(module_load, cuModuleLoad, (cu_module * out, const char *path), (out, path))                 \
    X(module_load_data, cuModuleLoadData, (cu_module * out, const void *image), (out, image))      \
    X(module_load_with, cuModuleLoadDataEx,                                                        \
      (cu_module * out, const void *image, unsigned count, unsigned *options, void **values),      \
      (out, image, count, options, values))                                                        \
    X(module_load_fatbin, cuModuleLoadFatBinary, (cu_module * out, const void *image),             \
      (out, image))                                                                                \
    X(module_unload, cuModuleUnload, (cu_module module), (module))                                 \
    X(module_function, cuModuleGetFunction,                                                        \
      (cu_function * out, cu_module module, const char *name), (out, module, name))                \
    X(module_count, cuModuleGetFunctionCount, (unsigned *count, cu_module module),                 \
      (count, module))                                                                             \
    X(module_functions, cuModuleEnumerateFunctions,                                                \
      (cu_function * out, unsigned room, cu_module module), (out, room, module))                   \
    X(module_global, cuModuleGetGlobal_v2,                                                         \
      (cu_address * address, size_t * size, cu_module module, const char *name),                   \
      (address, size, module, name))                                                               \
    X(module_texture, cuModuleGetTexRef,                                                           \
      (cu_texture_reference * out, cu_module module, const char *name), (out, module, name))       \
    X(module_surface, cuModuleGetSurfRef,                                                          \
      (cu_surface_reference * out, cu_module module, const char *name), (out, module, name))       \
    X(function_module, cuFuncGetModule, (cu_module * out, cu_function function), (out, function))  \
    X(library_load, cuLibraryLoadData,                                                             \
      (cu_library * out, const void *image, unsigned *options, void **values, unsigned count,      \
       unsigned *library_options, void **library_values, unsigned library_count),                  \
      (out, image, options, values, count, library_options, library_values, library_count))        \
    X(library_load_file, cuLibraryLoadFromFile,                                                    \
      (cu_library * out, const char *path, unsigned *options, void **values, unsigned count,       \
       unsigned *library_options, void **library_values, unsigned library_count),                  \
      (out, path, options, values, count, library_options, library_values, library_count))         \
    X(library_unload, cuLibraryUnload, (cu_library library), (library))                            \
    X(library_kernel, cuLibraryGetKernel, (cu_kernel * out, cu_library library, const char *name), \
      (out, library, name))                                                                        \
    X(library_count, cuLibraryGetKernelCount, (unsigned *count, cu_library library),               \
      (count, library))                                                                            \
    X(library_kernels, cuLibraryEnumerateKernels,                                                  \
      (cu_kernel * out, unsigned room, cu_library library), (out, room, library))                  \
    X(library_module, cuLibraryGetModule, (cu_module * out, cu_library library), (out, library))   \
    X(library_global, cuLibraryGetGlobal,                                                          \
      (cu_address * address, size_t * size, cu_library library, const char *name),                 \
      (address, size, library, name))                                                              \
    X(library_managed, cuLibraryGetManaged,                                                        \
      (cu_address * address, size_t * size, cu_library library, const char *name),                 \
      (address, size, library, name))                                                              \
    X(library_unified, cuLibraryGetUnifiedFunction,                                                \
      (void **out, cu_library library, const char *name), (out, library, name))                    \
    X(kernel_library, cuKernelGetLibrary, (cu_library * out, cu_kernel kernel), (out, kernel))

/* Modules end with their context. */
#define CONTEXT_CALLS(X)                                                                           \
    X(context_destroy, cuCtxDestroy_v2, (cu_context context), (context))                           \
    X(green_destroy, cuGreenCtxDestroy, (cu_green_context green), (green))                         \
    X(primary_release, cuDevicePrimaryCtxRelease_v2, (int device), (device))                       \
    X(primary_reset, cuDevicePrimaryCtxReset_v2, (int device), (device))

#define ADDRESS_CALLS(X)                                                                           \
    X(address_v1, cuGetProcAddress, (const char *name, void **out, int version, uint64_t flags),   \
      (name, out, version, flags))                                                                 \
    X(address, cuGetProcAddress_v2,                                                                \
      (const char *name, void **out, int version, uint64_t flags, unsigned *found),                \
      (name, out, version, flags, found))

#define HOOKED_CALLS(X) HANDLE_CALLS(X) CONTEXT_CALLS(X) ADDRESS_CALLS(X)

/* NOLINTNEXTLINE(bugprone-macro-parentheses): these are parts of a declarator */
#define HOOKED_FIELD(field, symbol, parameters, arguments) cu_result(*field) parameters;
typedef struct hooked_calls {
    HOOKED_CALLS(HOOKED_FIELD)
} hooked_calls;

/* What each call would have reached without the shim. It is filled before any hook runs. */
extern hooked_calls ptxjit_next;

#define DECLARE_HOOK(field, symbol, parameters, arguments) cu_result ptxjit_hook_##field parameters;
HOOKED_CALLS(DECLARE_HOOK)

#endif
