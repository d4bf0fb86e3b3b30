#include "os/environment.h"

#include <dlfcn.h>
#include <stdlib.h>

const char *ptxjit_environment_get(const char *name) {
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

bool ptxjit_environment_is_on(const char *name) {
    const char *value = ptxjit_environment_get(name);
    return value && strcmp(value, "1") == 0;
}

void *ptxjit_library_open(const char *file, text_buffer *why) {
    void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        const char *reason = dlerror();
        text_puts(why, reason ? reason : file);
    }
    return library;
}

void *ptxjit_library_symbol(void *library, const char *name) {
    return dlsym(library, name);
}

const char *ptxjit_library_path(void *symbol) {
    Dl_info info;
    return symbol && dladdr(symbol, &info) ? info.dli_fname : NULL;
}
