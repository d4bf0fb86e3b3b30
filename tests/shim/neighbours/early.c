/* A library that finds a call before the driver has started, though it is not linked to that. */
#include <dlfcn.h>

void *found_early;

__attribute__((constructor)) static void find(void) {
    found_early = dlsym(RTLD_DEFAULT, "cuModuleGetFunction");
}
