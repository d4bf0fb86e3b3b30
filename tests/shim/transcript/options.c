/* JIT options, logs, and loads that fail. */
#include "driver.h"

static void *number(uintptr_t value) {
    return (void *)value;
}

/* A kernel that wants many registers, beside others. */
static const char *hungry_module(void) {
    const char *loads = "", *stores = "";
    for (unsigned n = 0; n < 48; n++) {
        loads = formatted("%sld.volatile.u32 %%r%u, [%%o];\n", loads, n);
        stores = formatted("%sst.volatile.u32 [%%o], %%r%u;\n", stores, n);
    }
    return formatted(
        "%s.visible .entry hungry(.param .u64 out) {\n.reg .b64 %%o; .reg .b32 %%r<48>;\n"
        "ld.param.u64 %%o, [out];\n%s%sret;\n}\n",
        ptx_of_many_kernels(4, NONE_BROKEN), loads, stores);
}

static void show_attributes(CUjit_option option, uintptr_t value) {
    CUmodule module = NULL;
    CUfunction function = NULL;
    void *values[] = {number(value)};
    printf("option %d as %d\n", (int)option, (int)value);
    if (SHOW(cuModuleLoadDataEx, &module, hungry_module(), 1, &option, values) != CUDA_SUCCESS) {
        return;
    }
    SHOW_VALUE((uint32_t)(uintptr_t)values[0]);
    MUST(cuModuleGetFunction, &function, module, "hungry");
    for (CUfunction_attribute each = 0; each <= CU_FUNC_ATTRIBUTE_CACHE_MODE_CA; each++) {
        int attribute = 0;
        MUST(cuFuncGetAttribute, &attribute, each, function);
        SHOW_VALUE(attribute);
    }
    MUST(cuModuleUnload, module);
}

static void show_logs(const char *text, size_t room) {
    char info[4096] = "stale", errors[4096] = "stale";
    CUjit_option options[] = {CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES,
                              CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {info, number(room), errors, number(room)};
    CUmodule module = NULL;
    CUresult result = SHOW(cuModuleLoadDataEx, &module, text, 4, options, values);
    printf("error log of %u: %s\n", (unsigned)(uintptr_t)values[3], errors);
    const char *line = strstr(info, ", line ");
    printf("info log: %s\n", line ? line : "");
    SHOW_VALUE(*info != '\0');
    SHOW_VALUE(strlen(info) < room && strlen(info) == (uint32_t)(uintptr_t)values[1]);
    if (result == CUDA_SUCCESS) {
        SHOW_VALUE(run_named(module, "k3"));
        MUST(cuModuleUnload, module);
    }
}

void show_options(void) {
    show_attributes(CU_JIT_OPTIMIZATION_LEVEL, 4);
    show_attributes(CU_JIT_OPTIMIZATION_LEVEL, 0);
    show_attributes(CU_JIT_MAX_REGISTERS, 24);
    show_attributes(CU_JIT_THREADS_PER_BLOCK, 2048);
    show_attributes(CU_JIT_MAX_THREADS_PER_BLOCK, 64);
    show_attributes(CU_JIT_CACHE_MODE, CU_JIT_CACHE_OPTION_CA);
    show_attributes(CU_JIT_TARGET_FROM_CUCONTEXT, 0);
    show_attributes(CU_JIT_GENERATE_LINE_INFO, 1);
    show_attributes(CU_JIT_FAST_COMPILE, 0);

    const char *sound = ptx_of_many_kernels(8, NONE_BROKEN);
    const char *warned = formatted("%s.entry odd() {\n.pragma \"foo\";\nret;\n}\n", sound);
    show_logs(sound, 4096);
    show_logs(warned, 4096);
    show_logs(warned, 8);
}

void show_failures(void) {
    CUmodule module = NULL;
    CUlibrary library = NULL;
    const char *text = ptx_of_many_kernels(8, NONE_BROKEN);
    SHOW(cuModuleLoadData, NULL, text);
    SHOW(cuModuleLoadData, &module, NULL);
    SHOW(cuModuleLoadData, &module, "this is no image");
    SHOW(cuModuleLoad, &module, "/no/such/file");
    SHOW(cuModuleLoadData, &module, ptx_of_many_kernels(1, 0));
    show_logs(ptx_of_many_kernels(8, 5), 4096);

    blob for_a_later_gpu = fatbin_of_ptx(text, 121);
    SHOW(cuModuleLoadData, &module, for_a_later_gpu.data);
    if (SHOW(cuLibraryLoadData, &library, for_a_later_gpu.data, NULL, NULL, 0, NULL, NULL, 0) ==
        CUDA_SUCCESS) {
        SHOW(cuLibraryGetKernel, &(CUkernel){NULL}, library, "k0");
        SHOW(cuLibraryGetModule, &module, library);
        SHOW(cuLibraryUnload, library);
    }
    if (SHOW(cuLibraryLoadData, &library, ptx_of_many_kernels(8, 5), NULL, NULL, 0, NULL, NULL,
             0) == CUDA_SUCCESS) {
        SHOW(cuLibraryGetKernel, &(CUkernel){NULL}, library, "k5");
        SHOW(cuLibraryUnload, library);
    }
}
