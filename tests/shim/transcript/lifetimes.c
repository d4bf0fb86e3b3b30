/* Contexts, threads and processes. */
#include "driver.h"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    KERNELS = 32,
    THREADS = 6
};

static void pop_context(void) {
    MUST(cuCtxPopCurrent, &(CUcontext){NULL});
}

/* Modules that are never unloaded, whose addresses later ones may get. */
static void show_short_lived_contexts(const char *text, CUlibrary library) {
    for (unsigned round = 0; round < 4; round++) {
        CUcontext context = NULL;
        CUmodule of_library = NULL;
        MUST(cuCtxCreate, &context, NULL, 0, 0);
        CUmodule module = module_of(round % 2 ? ptx_of_many_kernels(1, NONE_BROKEN) : text);
        SHOW_VALUE(run_named(module, "k0"));
        SHOW(cuModuleGetFunction, &(CUfunction){NULL}, module, "k3");
        MUST(cuLibraryGetModule, &of_library, library);
        SHOW_VALUE(run_named(of_library, "k0"));
        MUST(cuCtxDestroy, context);
    }
}

void show_contexts(void) {
    const char *text = ptx_of_many_kernels(KERNELS, NONE_BROKEN);
    CUmodule module = module_of(text), of_library = NULL, elsewhere = NULL, owner = NULL;
    CUfunction function = NULL;
    CUdeviceptr address = 0;

    pop_context();
    CUlibrary library = library_of(text);
    SHOW(cuLibraryGetKernel, &(CUkernel){NULL}, library, "k4");
    SHOW(cuLibraryGetGlobal, &address, &(size_t){0}, library, "spare");
    SHOW(cuLibraryEnumerateKernels, (CUkernel[3]){NULL}, 3, library);
    SHOW(cuLibraryGetModule, &of_library, library);
    SHOW(cuModuleLoadData, &elsewhere, text);
    SHOW(cuModuleGetFunction, &function, module, "k4");
    SHOW(cuModuleGetGlobal, &address, &(size_t){0}, module, "v4");
    SHOW(cuFuncGetModule, &owner, function);
    SHOW_VALUE(owner == module);
    MUST(cuCtxPushCurrent, primary);
    SHOW_VALUE(run_kernel(function, 0));
    SHOW_VALUE(read_number(address));
    MUST(cuLibraryGetModule, &of_library, library);
    SHOW_VALUE(run_named(of_library, "k0"));

    CUcontext other = NULL;
    MUST(cuCtxCreate, &other, NULL, 0, 0);
    MUST(cuLibraryGetModule, &elsewhere, library);
    SHOW_VALUE(elsewhere == of_library);
    SHOW_VALUE(run_named(elsewhere, "k1"));
    MUST(cuModuleGetFunction, &function, of_library, "k1");
    MUST(cuCtxDestroy, other);
    SHOW_VALUE(run_kernel(function, 0));

    show_short_lived_contexts(text, library);
    SHOW_VALUE(run_named(module, "k5"));
    SHOW_VALUE(run_named(of_library, "k1"));
    MUST(cuModuleUnload, module);
    MUST(cuLibraryUnload, library);
}

void show_reset(void) {
    const char *text = ptx_of_many_kernels(KERNELS, NONE_BROKEN);
    CUlibrary library = library_of(text);
    CUkernel kernel = NULL;
    MUST(cuLibraryGetKernel, &kernel, library, "k0");
    for (unsigned round = 0; round < 4; round++) {
        CUmodule of_library = NULL, owner = NULL;
        CUfunction function = NULL;
        SHOW_VALUE(run_kernel((CUfunction)kernel, 0));
        MUST(cuKernelGetFunction, &function, kernel);
        MUST(cuFuncGetModule, &owner, function);
        MUST(cuLibraryGetModule, &of_library, library);
        SHOW_VALUE(owner == of_library);
        SHOW_VALUE(run_named(of_library, "k1"));
        SHOW_VALUE(run_named(module_of(text), "k0"));
        pop_context();
        if (round % 2) {
            MUST(cuDevicePrimaryCtxReset, 0);
        }
        SHOW(cuDevicePrimaryCtxRelease, 0);
        MUST(cuDevicePrimaryCtxRetain, &primary, 0);
        MUST(cuCtxPushCurrent, primary);
    }
    MUST(cuLibraryUnload, library);
}

typedef struct asker {
    pthread_t thread;
    const char *text;
    CUmodule shared;
    unsigned first;
    CUfunction functions[KERNELS];
} asker;

static void *ask_for_everything(void *argument) {
    asker *self = argument;
    MUST(cuCtxPushCurrent, primary);
    CUmodule own = module_of(self->text);
    for (unsigned i = 0; i < KERNELS; i++) {
        unsigned n = (self->first + i) % KERNELS;
        char name[16];
        (void)snprintf(name, sizeof name, "k%u", n);
        CUmodule owner = NULL;
        MUST(cuModuleGetFunction, &self->functions[n], self->shared, name);
        MUST(cuFuncGetModule, &owner, self->functions[n]);
        EXPECT_TRUE(owner == self->shared);
        run_kernel(self->functions[n], 0);
        if (i == KERNELS / 2) {
            run_named(own, name);
            MUST(cuModuleUnload, own);
        }
    }
    return NULL;
}

void show_threads(void) {
    const char *text = ptx_of_many_kernels(KERNELS, NONE_BROKEN);
    CUmodule module = module_of(text);
    asker askers[THREADS];
    for (unsigned i = 0; i < THREADS; i++) {
        askers[i] = (asker){.text = text, .shared = module, .first = i / 2 * 9};
        EXPECT_TRUE(pthread_create(&askers[i].thread, NULL, ask_for_everything, &askers[i]) == 0);
    }
    for (unsigned i = 0; i < THREADS; i++) {
        pthread_join(askers[i].thread, NULL);
        SHOW_VALUE(memcmp(askers[i].functions, askers[0].functions, sizeof askers[0].functions));
    }
    for (unsigned n = 1; n < KERNELS; n += 4) {
        SHOW_VALUE(run_named(module, formatted("k%u", n)));
    }
    MUST(cuModuleUnload, module);
}

void show_fork(void) {
    const char *text = ptx_of_many_kernels(KERNELS, NONE_BROKEN);
    CUmodule module = module_of(text);
    SHOW_VALUE(run_named(module, "k3"));
    pid_t child = fork();
    if (child == 0) {
        SHOW(cuModuleGetFunction, &(CUfunction){NULL}, module, "k7");
        SHOW(cuModuleLoadData, &(CUmodule){NULL}, text);
        SHOW(cuModuleUnload, module);
        _exit(0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    SHOW_VALUE(status);
    SHOW_VALUE(run_named(module, "k7"));
    MUST(cuModuleUnload, module);
}

void show_capture(void) {
    if (!on_real_gpu) {
        return;
    }
    CUmodule module = module_of(ptx_of_many_kernels(KERNELS, NONE_BROKEN)), owner = NULL;
    CUstream stream = NULL;
    CUfunction function = NULL;
    CUgraph graph = NULL;
    CUgraphExec ready = NULL;
    CUdeviceptr cell = 0;
    MUST(cuMemAlloc, &cell, sizeof(uint32_t));
    MUST_ON_GPU(cuStreamCreate, &stream, CU_STREAM_DEFAULT);
    MUST_ON_GPU(cuStreamBeginCapture, stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
    MUST(cuModuleGetFunction, &function, module, "k4");
    MUST(cuFuncGetModule, &owner, function);
    MUST(cuLaunchKernel, function, 1, 1, 1, 1, 1, 1, 0, stream, (void *[]){&cell}, NULL);
    SHOW_VALUE(owner == module);
    CUmodule during = module_of(ptx_of_many_kernels(KERNELS, NONE_BROKEN));
    MUST(cuModuleGetFunction, &function, during, "k8");
    MUST_ON_GPU(cuStreamEndCapture, stream, &graph);
    MUST_ON_GPU(cuGraphInstantiateWithFlags, &ready, graph, 0);
    MUST_ON_GPU(cuGraphLaunch, ready, stream);
    MUST_ON_GPU(cuGraphLaunch, ready, stream);
    SHOW_VALUE(read_number(cell));
    SHOW_VALUE(run_named(module, "k5"));
    MUST(cuModuleUnload, during);
}

void show_green_context(void) {
    if (!on_real_gpu) {
        return;
    }
    CUdevResource multiprocessors;
    CUdevResourceDesc description = NULL;
    CUgreenCtx green = NULL;
    CUcontext context = NULL;
    MUST_ON_GPU(cuDeviceGetDevResource, 0, &multiprocessors, CU_DEV_RESOURCE_TYPE_SM);
    MUST_ON_GPU(cuDevResourceGenerateDesc, &description, &multiprocessors, 1);
    MUST_ON_GPU(cuGreenCtxCreate, &green, description, 0, CU_GREEN_CTX_DEFAULT_STREAM);
    MUST_ON_GPU(cuCtxFromGreenCtx, &context, green);
    MUST(cuCtxPushCurrent, context);
    CUmodule module = module_of(ptx_of_many_kernels(KERNELS, NONE_BROKEN));
    SHOW_VALUE(run_named(module, "k0"));
    pop_context();
    MUST_ON_GPU(cuGreenCtxDestroy, green);
    SHOW_VALUE(run_named(module, "k1"));
    SHOW_VALUE(run_named(module, "k4"));
    MUST(cuModuleUnload, module);
}
