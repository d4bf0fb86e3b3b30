#include "os/shared_object.h"

#include <dlfcn.h>

void *ptxjit_shared_object_open(const char *file, text_buffer *why) {
    void *object = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    if (!object) {
        const char *reason = dlerror();
        text_puts(why, reason ? reason : file);
    }
    return object;
}

void *ptxjit_shared_object_symbol(void *object, const char *name) {
    return dlsym(object, name);
}

const char *ptxjit_shared_object_path(void *symbol) {
    Dl_info info;
    return symbol && dladdr(symbol, &info) ? info.dli_fname : NULL;
}
