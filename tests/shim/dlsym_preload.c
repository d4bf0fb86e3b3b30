/* Someone else's preloaded library, whose dlsym hands on to the C library's and to no other. */
#include <dlfcn.h>
#include <string.h>

void *dlsym(void *handle, const char *name) {
    void *address = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.2.5");
    if (!address) {
        address = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.17");
    }
    void *(*plain)(void *, const char *) = NULL;
    memcpy(&plain, &address, sizeof plain);
    return plain(handle, name);
}
