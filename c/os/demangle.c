#include "os/demangle.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

static char *(*cxa_demangle)(const char *symbol, char *buffer, size_t *size, int *status);

static void open_demangler(void) {
    void *library = dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_LOCAL);
    void *address = library ? dlsym(library, "__cxa_demangle") : NULL;
    memcpy(&cxa_demangle, &address, sizeof address);
}

bool ptxjit_can_demangle(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_demangler);
    return cxa_demangle != NULL;
}

char *ptxjit_demangle(const char *symbol) {
    /* Without the prefix, a kernel called `f` would be taken for the type `float`. */
    if (strncmp(symbol, "_Z", 2) != 0 || !ptxjit_can_demangle())
        return NULL;
    return cxa_demangle(symbol, NULL, NULL, &(int){0});
}
