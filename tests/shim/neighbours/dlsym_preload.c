/* Someone else's preloaded library, whose dlsym says that it was asked and goes to the C library's.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

__attribute__((no_sanitize("address", "thread"))) void *dlsym(void *handle, const char *name) {
    void *address = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.2.5");
    if (!address) {
        address = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.17");
    }
    void *(*plain)(void *, const char *) = NULL;
    memcpy(&plain, &address, sizeof plain);
    if (name[0] == 'c' && name[1] == 'u') {
        (void)fprintf(stderr, "dlsym of %s\n", name);
    }
    return plain(handle, name);
}
