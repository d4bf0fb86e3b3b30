#include "names/demangle.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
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

/* Under -rdc, nvcc puts `__nv_static_`, a length, and that much of the file's name in front. */
static const char *skip_static_prefix(const char *symbol) {
    static const char prefix[] = "__nv_static_";
    if (strncmp(symbol, prefix, strlen(prefix)) != 0)
        return symbol;
    char *end = NULL;
    unsigned long size = strtoul(symbol + strlen(prefix), &end, 10);
    return size < strlen(end) && size + 2 < strlen(end) ? end + size + 2 : symbol;
}

char *ptxjit_demangle(const char *symbol) {
    symbol = skip_static_prefix(symbol);
    /* Without the prefix, a kernel called `f` would be taken for the type `float`. */
    if (strncmp(symbol, "_Z", 2) != 0 || !ptxjit_can_demangle())
        return NULL;
    return cxa_demangle(symbol, NULL, NULL, &(int){0});
}
