/* A module's variables and constants, and its end. */
#include "guest.h"

#include <dlfcn.h>
#include <malloc.h>

static const plain_kernels few = {.count = 8, .steps = 50};

static const char *with_more(const char *more) {
    return formatted("%s%s", ptx_of_plain_kernels(few), more);
}

static size_t bytes_in_use(void) {
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

void show_detach(void) {
    enum {
        ROUNDS = 6,
        TEXT_SIZE = 1 << 20
    };
    const char *text = with_more(formatted("//%*s\n", TEXT_SIZE, ""));
    CUresult (*attach)(CUcontext *, unsigned) = NULL;
    *(void **)&attach = dlsym(RTLD_DEFAULT, "cuCtxAttach");
    /* The test driver keeps each text that it has compiled. */
    void (*forget_compiles)(void) = NULL;
    *(void **)&forget_compiles = dlsym(RTLD_DEFAULT, "fake_cuda_reset");
    size_t before = 0;
    for (int round = 0; round < ROUNDS; round++) {
        CUcontext own = NULL;
        MUST(cuCtxCreate(&own, NULL, 0, 0));
        CUmodule module = module_of(text);
        use_kernel(module, few, 1);
        /* A context outlives the detach of one user among two. */
        if (attach) {
            MUST(attach(&own, 0));
            MUST(cuCtxDetach(own));
        }
        use_kernel(module, few, 1);
        use_kernel(module, few, 2);
        MUST(cuCtxDetach(own));
        if (forget_compiles) {
            forget_compiles();
        }
        before = round == 1 ? bytes_in_use() : before;
    }
    printf("it leaks: %d\n", bytes_in_use() > before + (size_t)2 * TEXT_SIZE);
}

#define READER(name, space, variable)                                                              \
    ".visible .entry " name "(.param .u64 p) { .reg .u32 %r; .reg .u64 %a; ld.param.u64 %a, [p];"  \
    " ld" space ".u8 %r, [" variable "]; st.u32 [%a], %r; ret; }\n"

void show_private_constant(void) {
    CUmodule module = module_of(with_more(".global .align 1 .b8 $str[3] = {104, 105, 0};\n" READER(
        "k8", ".global", "$str") READER("k9", ".global", "$str")));
    CUdeviceptr address = 0, again = 0;
    size_t size = 0;
    char letters[3] = "";
    MUST(look_up(module, 9));
    MUST(cuModuleGetGlobal(&address, &size, module, "$str"));
    MUST(cuMemcpyDtoH(letters, address, size));
    MUST(look_up(module, 8));
    MUST(cuModuleGetGlobal(&again, &size, module, "$str"));
    printf("%s, of %zu bytes\n", letters, size);
    SHOW_VALUE(again == address);
}

void show_constant_bytes(void) {
    const char *text =
        with_more(".const .align 4 .b8 own[12];\n.visible .const .align 4 .b8 seen[20];\n" READER(
            "k8", ".const", "own"));
    CUlibrary library = NULL;
    MUST(cuLibraryLoadData(&library, text, NULL, NULL, 0, NULL, NULL, 0));
    CUmodule modules[] = {module_of(text), module_of(ptx_of_plain_kernels(few))};
    static const char *const names[] = {"k1", "k8", "k1"};
    for (size_t i = 0; i < 3; i++) {
        CUfunction function = NULL;
        CUkernel kernel = NULL;
        int bytes[3] = {0};
        MUST(cuModuleGetFunction(&function, modules[i / 2], names[i]));
        MUST(cuFuncGetAttribute(&bytes[0], CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES, function));
        MUST(cuLibraryGetKernel(&kernel, library, names[i]));
        MUST(cuKernelGetAttribute(&bytes[1], CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES, kernel, 0));
        MUST(cuKernelGetFunction(&function, kernel));
        MUST(cuFuncGetAttribute(&bytes[2], CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES, function));
        printf("%s: %d %d %d\n", names[i], bytes[0], bytes[1], bytes[2]);
    }
    MUST(cuLibraryUnload(library));
}

/* Inference servers load their code, and then give all that is free to a pool. */
void show_variable_in_full_memory(void) {
    CUmodule module =
        module_of(with_more(formatted(".visible .global .align 4 .b8 table[%d];\n"
                                      ".visible .entry k8() { st.global.u32 [table], 1; ret; }\n",
                                      on_real_gpu ? 256 << 20 : 4)));
    CUdeviceptr spare = 0;
    use_kernel(module, few, 0);
    MUST(cuMemAlloc(&spare, 64 << 20));
    for (size_t size = (size_t)1 << 33; on_real_gpu && size >= 2 << 20; size /= 2) {
        while (cuMemAlloc(&(CUdeviceptr){0}, size) == CUDA_SUCCESS) {
        }
    }
    MUST(cuMemFree(spare));
    SHOW_VALUE(look_up(module, 8));
}

/* It runs until flags[1] is set, or for two seconds, and puts in flags[2] which it was. */
static const char server[] =
    ".visible .entry serve(.param .u64 p) {\n"
    ".reg .u64 %a, %start, %now; .reg .u32 %r; .reg .pred %go;\n"
    "ld.param.u64 %a, [p]; st.volatile.u32 [%a], 1; mov.u64 %start, %globaltimer;\n"
    "again: ld.volatile.u32 %r, [%a+4]; mov.u64 %now, %globaltimer; sub.u64 %now, %now, %start;\n"
    "setp.lt.u64 %go, %now, 2000000000; setp.eq.and.u32 %go, %r, 0, %go; @%go bra again;\n"
    "st.volatile.u32 [%a+8], %r; ret; }\n"
    ".const .align 4 .u32 setting;\n.global .align 4 .u32 unread;\n" READER("k8", ".const",
                                                                            "setting");

void show_variable_beside_a_kernel(void) {
    volatile uint32_t *flags = NULL;
    CUstream stream = NULL;
    MUST(cuMemHostAlloc((void **)&flags, 12, on_real_gpu ? CU_MEMHOSTALLOC_DEVICEMAP : 0));
    MUST(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    for (int as_library = 0; as_library < 2; as_library++) {
        CUmodule module = NULL;
        CUlibrary library = NULL;
        CUfunction serve = NULL;
        if (as_library) {
            MUST(cuLibraryLoadData(&library, with_more(server), NULL, NULL, 0, NULL, NULL, 0));
            MUST(cuLibraryGetKernel((CUkernel *)&serve, library, "serve"));
        } else {
            module = module_of(with_more(server));
            MUST(cuModuleGetFunction(&serve, module, "serve"));
        }
        flags[0] = flags[1] = flags[2] = 0;
        MUST(cuLaunchKernel(serve, 1, 1, 1, 1, 1, 1, 0, stream, (void *[]){(void *)&flags}, NULL));
        while (on_real_gpu && !flags[0]) {
        }
        for (int i = 0; i < 2; i++) {
            const char *name = i ? "setting" : "unread";
            MUST(library ? cuLibraryGetGlobal(&(CUdeviceptr){0}, &(size_t){0}, library, name)
                         : cuModuleGetGlobal(&(CUdeviceptr){0}, &(size_t){0}, module, name));
        }
        flags[1] = 1;
        MUST(cuStreamSynchronize(stream));
        printf("released by the host: %u\n", flags[2]);
    }
}
