/* loader close|constructor LIBRARY: does with the loader what the shim could get in the way of. */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* A program that tries several drivers has to get rid of each. */
static bool closes_a_driver(void) {
    void *driver = dlopen(CLOSABLE_DRIVER, RTLD_NOW);
    return driver && dlsym(driver, "cuModuleLoadData") && !dlerror() &&
           !dlsym(driver, "cuModuleLoad") && dlerror() && dlclose(driver) == 0 &&
           !dlopen(CLOSABLE_DRIVER, RTLD_NOW | RTLD_NOLOAD);
}

int main(int argc, char **argv) {
    /* Only ends a deadlock. */
    alarm(120);
    bool done = argc == 3 && (strcmp(argv[1], "close") == 0 ? closes_a_driver()
                                                            : dlopen(argv[2], RTLD_NOW) != NULL);
    puts(done ? "done" : "failed");
    return !done;
}
