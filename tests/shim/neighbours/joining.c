/* A library whose constructor, under the loader's lock, waits for a thread that loads code.
 */
#include <cuda.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    KERNELS = 24
};

static char text[64 * KERNELS];

static void *ask_for_all(void *context) {
    CUmodule module = NULL;
    if (cuCtxPushCurrent(context) || cuModuleLoadData(&module, text)) {
        abort();
    }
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
    int size = snprintf(text, sizeof text, ".version 8.0\n.target sm_80\n.address_size 64\n");
    for (int n = 0; n < KERNELS; n++) {
        size += snprintf(text + size, sizeof text - (size_t)size, ".entry k%d() { ret; }\n", n);
    }
    CUcontext context = NULL;
    pthread_t thread;
    if (cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) ||
        pthread_create(&thread, NULL, ask_for_all, context)) {
        abort();
    }
    pthread_join(thread, NULL);
}
