/* guest [CASE | stress SEED]. Without an argument it lists the cases. */
#include "guest.h"

#include <dlfcn.h>

enum {
    ASKED_BEFORE_COMPILING_AHEAD = 9
};

CUcontext primary;
bool on_real_gpu;

void test_failed(const char *file, int line, const char *message) {
    (void)fprintf(stderr, "%s:%d: %s\n", file, line, message);
    abort();
}

void must(const char *call, CUresult result) {
    if (result != CUDA_SUCCESS) {
        test_failed(call, (int)result, "the call failed with that result");
    }
}

CUmodule module_of(const char *text) {
    CUmodule module = NULL;
    MUST(cuModuleLoadData(&module, text));
    return module;
}

static CUresult find(CUmodule module, unsigned kernel, CUfunction *out) {
    char name[16];
    (void)snprintf(name, sizeof name, "k%u", kernel);
    return cuModuleGetFunction(out, module, name);
}

CUresult look_up(CUmodule module, unsigned kernel) {
    return find(module, kernel, &(CUfunction){NULL});
}

void use_kernel(CUmodule module, plain_kernels shape, unsigned kernel) {
    CUfunction function = NULL;
    CUdeviceptr cell = 0;
    uint32_t value = 0;
    const char *name = NULL;
    MUST(find(module, kernel, &function));
    MUST(cuFuncGetName(&name, function));
    EXPECT_TRUE(strtoul(name + 1, NULL, 10) == kernel);
    if (on_real_gpu) {
        MUST(cuMemAlloc(&cell, sizeof value));
        MUST(cuMemcpyHtoD(cell, &value, sizeof value));
        MUST(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, NULL, (void *[]){&cell}, NULL));
        MUST(cuMemcpyDtoH(&value, cell, sizeof value));
        MUST(cuMemFree(cell));
        EXPECT_TRUE(value == result_of_plain_kernel(shape, kernel));
    }
}

CUmodule set_compiling_ahead(plain_kernels shape) {
    CUmodule module = module_of(ptx_of_plain_kernels(shape));
    for (unsigned kernel = 0; kernel < ASKED_BEFORE_COMPILING_AHEAD; kernel++) {
        use_kernel(module, shape, kernel);
    }
    return module;
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {
        {"fork-and-exit", show_fork_and_exit},
        {"exit-from-a-signal", show_exit_from_a_signal},
        {"children", show_children},
        {"pipes", show_pipes},
        {"closing-all-files", show_closing_all_files},
        {"call-found-early", show_call_found_early},
        {"cancelled-thread", show_cancelled_thread},
        {"small-stack", show_small_stack},
        {"fiber", show_fiber},
        {"file-size-limit", show_file_size_limit},
        {"no-more-files", show_no_more_files},
        {"address-space-limit", show_address_space_limit},
        {"detach", show_detach},
        {"private-constant", show_private_constant},
        {"constant-bytes", show_constant_bytes},
        {"variable-in-full-memory", show_variable_in_full_memory},
        {"variable-beside-a-kernel", show_variable_beside_a_kernel},
    };
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    if (argc > 1) {
        on_real_gpu = !dlsym(RTLD_DEFAULT, "fake_cuda_reset");
        MUST(cuInit(0));
        MUST(cuDevicePrimaryCtxRetain(&primary, 0));
        MUST(cuCtxPushCurrent(primary));
    }
    bool is_known = argc == 1 || (argc == 3 && strcmp(argv[1], "stress") == 0);
    if (is_known && argc == 3) {
        stress((unsigned)strtoul(argv[2], NULL, 10));
    }
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        if (argc == 1) {
            puts(cases[i].name);
        } else if (strcmp(argv[1], cases[i].name) == 0) {
            is_known = true;
            cases[i].run();
        }
    }
    release_all();
    return is_known ? 0 : 2;
}
