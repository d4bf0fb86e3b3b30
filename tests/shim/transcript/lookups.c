/* What a module or library answers, however it was loaded. */
#include "driver.h"
#include "support/slicing_cases.h"

enum {
    KERNELS = 12
};

static const char *const names[] = {"k1", "v4", "spare", "cell", "pass", "$str$6", "K1", "k", ""};

static void show_variable(const char *call, const char *name, CUresult result, CUdeviceptr address,
                          size_t size) {
    printf("%s of `%s` -> %d", call, name, (int)result);
    if (result == CUDA_SUCCESS) {
        uint32_t value = 0;
        MUST(cuMemcpyDtoH, &value, address, size < sizeof value ? size : sizeof value);
        printf(", %zu bytes, %u", size, value);
    }
    putchar('\n');
}

static void show_functions(CUmodule module, unsigned room) {
    CUfunction functions[KERNELS + 2] = {NULL};
    SHOW(cuModuleEnumerateFunctions, functions, room, module);
    for (CUfunction *each = functions; *each; each++) {
        const char *name = NULL;
        CUfunction by_name = NULL;
        CUmodule owner = NULL;
        MUST(cuFuncGetName, &name, *each);
        MUST(cuModuleGetFunction, &by_name, module, name);
        MUST(cuFuncGetModule, &owner, *each);
        printf("%s: same %d, ours %d, gives %u\n", name, by_name == *each, owner == module,
               run_kernel(*each, 0));
    }
}

static void show_module(CUmodule module) {
    unsigned count = 0;
    SHOW(cuModuleGetFunctionCount, &count, module);
    SHOW_VALUE(count);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        CUdeviceptr address = 0;
        size_t size = 0;
        printf("function `%s` -> %d\n", names[i],
               (int)CALL(cuModuleGetFunction, &(CUfunction){NULL}, module, names[i]));
        CUresult result = CALL(cuModuleGetGlobal, &address, &size, module, names[i]);
        show_variable("module global", names[i], result, address, size);
    }
    CUdeviceptr counter = 0;
    MUST(cuModuleGetGlobal, &counter, &(size_t){0}, module, "v8");
    MUST(cuMemcpyHtoD, counter, &(uint32_t){50}, sizeof(uint32_t));
    SHOW_VALUE(run_named(module, "k8"));
    SHOW_VALUE(run_named(module, "k9"));
    SHOW_VALUE(read_number(counter));
    SHOW(cuModuleGetFunction, NULL, module, "k0");
    show_functions(module, 3);
    show_functions(module, KERNELS + 1);
    SHOW(cuModuleUnload, module);
}

static void show_kernels(CUlibrary library, unsigned room) {
    CUkernel kernels[KERNELS + 2] = {NULL};
    SHOW(cuLibraryEnumerateKernels, kernels, room, library);
    for (CUkernel *each = kernels; *each; each++) {
        const char *name = NULL;
        CUlibrary owner = NULL;
        CUfunction function = NULL;
        CUmodule its_module = NULL, module = NULL;
        MUST(cuKernelGetName, &name, *each);
        MUST(cuKernelGetLibrary, &owner, *each);
        MUST(cuKernelGetFunction, &function, *each);
        MUST(cuFuncGetModule, &its_module, function);
        SHOW_VALUE(run_named(its_module, "k3"));
        MUST(cuLibraryGetModule, &module, library);
        printf("%s: ours %d %d, gives %u\n", name, owner == library, its_module == module,
               run_kernel((CUfunction)*each, 0));
    }
}

static void show_library(CUlibrary library) {
    unsigned count = 0;
    SHOW(cuLibraryGetKernelCount, &count, library);
    SHOW_VALUE(count);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        CUdeviceptr address = 0;
        size_t size = 0;
        printf("kernel `%s` -> %d\n", names[i],
               (int)CALL(cuLibraryGetKernel, &(CUkernel){NULL}, library, names[i]));
        CUresult result = CALL(cuLibraryGetGlobal, &address, &size, library, names[i]);
        show_variable("library global", names[i], result, address, size);
        result = CALL(cuLibraryGetManaged, &address, &size, library, names[i]);
        show_variable("managed", names[i], result, address, size);
    }
    SHOW(cuLibraryGetUnifiedFunction, &(void *){NULL}, library, "pass");
    show_kernels(library, 2);
    show_kernels(library, KERNELS + 1);
    CUmodule module = NULL;
    MUST(cuLibraryGetModule, &module, library);
    show_module(module);
    SHOW_VALUE(run_named(module, "k9"));
    SHOW(cuLibraryUnload, library);
}

void show_every_load(void) {
    const char *text = ptx_of_many_kernels(KERNELS, NONE_BROKEN),
               *path = scratch_path("a \"file\".ptx");
    blob fatbin = fatbin_of_ptx(text, 80);
    runtime_wrapper wrapper = wrapper_of(fatbin, 1);
    write_bytes(path, text, strlen(text), 0644);
    CUmodule module = NULL;
    CUlibrary library = NULL;

    /* The image may be gone as soon as the load has returned. */
    char *fleeting = own(OWNED_MEMORY, strdup(text));
    MUST(cuModuleLoadData, &module, fleeting);
    memset(fleeting, '?', strlen(fleeting));
    release(fleeting);
    show_module(module);
    MUST(cuModuleLoad, &module, path);
    show_module(module);
    MUST(cuModuleLoadDataEx, &module, text, 0, NULL, NULL);
    show_module(module);
    MUST(cuModuleLoadFatBinary, &module, fatbin.data);
    show_module(module);

    show_library(library_of(text));
    MUST(cuLibraryLoadFromFile, &library, path, NULL, NULL, 0, NULL, NULL, 0);
    show_library(library);
    MUST(cuLibraryLoadData, &library, &wrapper, NULL, NULL, 0,
         (CUlibraryOption[]){CU_LIBRARY_BINARY_IS_PRESERVED}, (void *[]){(void *)1}, 1);
    show_library(library);
}

void show_traps(void) {
    size_t count = 0;
    slicing_case *cases = slicing_cases_read(&count);
    EXPECT_TRUE(cases);
    for (const slicing_case *each = cases; each < cases + count; each++) {
        CUmodule module = module_of(each->text);
        CUlibrary library = library_of(each->text);
        uint32_t by_module = 0, by_library = 0;
        for (size_t i = 0; i < each->run.count; i++) {
            CUfunction function = NULL;
            CUkernel kernel = NULL;
            MUST(cuModuleGetFunction, &function, module, each->run.names[i]);
            MUST(cuLibraryGetKernel, &kernel, library, each->run.names[i]);
            by_module = run_kernel(function, by_module);
            by_library = run_kernel((CUfunction)kernel, by_library);
        }
        unsigned kernels = 0;
        MUST(cuModuleGetFunctionCount, &kernels, module);
        printf("%s: %u kernels give %u and %u\n", each->path, kernels, by_module, by_library);
        EXPECT_TRUE(!on_real_gpu || (by_module == each->expect && by_library == each->expect));
        SHOW(cuModuleGetFunction, &(CUfunction){NULL}, module, "__ptxjit_stand_in_0_");
        MUST(cuModuleUnload, module);
        MUST(cuLibraryUnload, library);
    }
    slicing_cases_free(cases, count);
}

#define STORING(name, body)                                                                        \
    ".visible .entry " name "(.param .u64 out) {\n .reg .b64 %o; .reg .b32 %r, %g, %b, %a;\n"      \
    " ld.param.u64 %o, [out];\n " body "\n st.u32 [%o], %r;\n ret;\n}\n"

/* clang-format off */
static const char special_variables[] =
    PTX_HEADER
    ".global .attribute(.managed) .align 4 .u32 shared_with_host = 5;\n"
    ".const .align 4 .u32 factor = 3;\n"
    ".global .align 1 .b8 $str[4] = {7, 0, 0, 0};\n"
    ".global .align 4 .u32 part<3>;\n"
    ".global .texref picture;\n"
    ".global .surfref canvas;\n"
    STORING("bump", "atom.global.add.u32 %r, [shared_with_host], 1;")
    STORING("scale", "ld.const.u32 %r, [factor];")
    STORING("first_reader", "ld.global.u8 %r, [$str];")
    STORING("second_reader", "ld.global.u8 %r, [$str];")
    STORING("sample", "mov.u32 %g, 1; tex.1d.v4.u32.s32 {%r, %g, %b, %a}, [picture, {%g}];");
/* clang-format on */

static void show_texture(CUmodule module) {
    CUtexref picture = NULL;
    SHOW(cuModuleGetSurfRef, &(CUsurfref){NULL}, module, "canvas");
    SHOW(cuModuleGetTexRef, &picture, module, "missing");
    if (SHOW(cuModuleGetTexRef, &picture, module, "picture") != CUDA_SUCCESS || !on_real_gpu) {
        return;
    }
    CUdeviceptr pixels = 0;
    MUST(cuMemAlloc, &pixels, 1024);
    MUST(cuMemcpyHtoD, pixels, (uint32_t[]){11, 22}, 2 * sizeof(uint32_t));
    MUST_ON_GPU(cuTexRefSetFormat, picture, CU_AD_FORMAT_UNSIGNED_INT32, 1);
    MUST_ON_GPU(cuTexRefSetFlags, picture, CU_TRSF_READ_AS_INTEGER);
    MUST_ON_GPU(cuTexRefSetAddress, &(size_t){0}, picture, pixels, 1024);
    SHOW_VALUE(run_named(module, "sample"));
    MUST(cuMemFree, pixels);
}

/* The host writes each variable by name, and the kernels have to see that. */
static void show_writes(CUmodule module) {
    static const char *const pairs[][2] = {{"shared_with_host", "bump"},
                                           {"factor", "scale"},
                                           {"part2", "scale"},
                                           {"$str", "first_reader"},
                                           {"$str", "second_reader"}};
    for (uint32_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
        CUdeviceptr address = 0;
        size_t size = 0;
        CUresult result = CALL(cuModuleGetGlobal, &address, &size, module, pairs[i][0]);
        show_variable("module global", pairs[i][0], result, address, size);
        if (result == CUDA_SUCCESS) {
            MUST(cuMemcpyHtoD, address, &(uint32_t){40 + i}, sizeof i);
            SHOW_VALUE(run_named(module, pairs[i][1]));
            SHOW_VALUE(read_number(address));
        }
    }
}

void show_special_variables(void) {
    CUmodule module = module_of(special_variables);
    show_texture(module);
    show_writes(module);
    MUST(cuModuleUnload, module);

    CUlibrary library = library_of(special_variables);
    CUdeviceptr managed = 0;
    MUST(cuLibraryGetManaged, &managed, &(size_t){0}, library, "shared_with_host");
    MUST(cuLibraryGetModule, &module, library);
    show_writes(module);
    SHOW_VALUE(*(const uint32_t *)(uintptr_t)managed);
    MUST(cuLibraryUnload, library);
}
