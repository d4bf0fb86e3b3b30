/* A library with names of its own that are also the driver's, as TensorFlow's and many a loader's.
 */
#include <dlfcn.h>
#include <stddef.h>

int (*cuModuleLoadData)(void **, const void *);

static void *find(const char *name) {
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    return driver ? dlsym(driver, name) : NULL;
}

int cuModuleGetFunction(void **function, void *module, const char *name) {
    int (*in_driver)(void **, void *, const char *) = NULL;
    *(void **)&in_driver = find("cuModuleGetFunction");
    return in_driver ? in_driver(function, module, name) : -1;
}

/* Returns -1 without a driver. */
int load_and_look_up(void) {
    int (*start)(unsigned), (*retain)(void **, int), (*push)(void *);
    *(void **)&cuModuleLoadData = find("cuModuleLoadData");
    *(void **)&start = find("cuInit");
    *(void **)&retain = find("cuDevicePrimaryCtxRetain");
    *(void **)&push = find("cuCtxPushCurrent_v2");
    void *context = NULL, *module = NULL;
    if (cuModuleLoadData && start && retain && push && !start(0) && !retain(&context, 0) &&
        !push(context)) {
        cuModuleLoadData(&module, ".version 8.0\n.target sm_80\n.address_size 64\n"
                                  ".entry a() { ret; }\n.entry b() { ret; }\n");
    }
    return cuModuleGetFunction(&(void *){NULL}, module, "a");
}
