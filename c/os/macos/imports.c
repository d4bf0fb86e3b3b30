/* The only library that ptxjit watches is NVRTC, which is not made for macOS. */
#include "os/library_watch.h"

const import_hook ptxjit_import_hooks[] = {{NULL, NULL}};

void **ptxjit_import_find(const void *symbol, const char *name) {
    (void)symbol, (void)name;
    return NULL;
}

bool ptxjit_import_write(void **slot, void *address) {
    (void)slot, (void)address;
    return false;
}
