/* Someone else's preloaded library, which wraps a call through RTLD_NEXT and says so. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#ifdef RIVAL
#define WRAPPED cuModuleLoadData
#else
#define WRAPPED cuMemAlloc_v2
#endif
#define STRING(name) #name
#define NAME_OF(function) STRING(function)

/* Both calls take two words. */
int WRAPPED(void *first, const void *second) {
    void *address = dlsym(RTLD_NEXT, NAME_OF(WRAPPED));
    int (*next)(void *, const void *) = NULL;
    memcpy(&next, &address, sizeof next);
    (void)fputs("wrapped " NAME_OF(WRAPPED) "\n", stderr);
    return next(first, second);
}
