/* A library whose constructor, under the loader's lock, waits for a thread that asks for kernels.
 */
#include <cuda.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    KERNELS = 24
};

static void *ask_for_all(void *module) {
    for (int n = 0; n < KERNELS; n++) {
        char name[16];
        (void)snprintf(name, sizeof name, "k%d", n);
        if (cuModuleGetFunction(&(CUfunction){NULL}, module, name) != CUDA_SUCCESS) {
            abort();
        }
    }
    return NULL;
}

__attribute__((constructor)) static void load_and_wait(void) {
    char text[64 * KERNELS];
    int size = snprintf(text, sizeof text, ".version 8.0\n.target sm_80\n.address_size 64\n");
    for (int n = 0; n < KERNELS; n++) {
        size += snprintf(text + size, sizeof text - (size_t)size, ".entry k%d() { ret; }\n", n);
    }
    CUcontext context = NULL;
    CUmodule module = NULL;
    pthread_t thread;
    if (cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) || cuCtxPushCurrent(context) ||
        cuModuleLoadData(&module, text) || pthread_create(&thread, NULL, ask_for_all, module)) {
        abort();
    }
    pthread_join(thread, NULL);
}
