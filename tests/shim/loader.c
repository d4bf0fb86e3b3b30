/* loader close|constructor|exit LIBRARY: does with the loader what the shim could get in the way
 * of. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* A program that tries several drivers has to get rid of each. */
static bool closes_a_driver(void) {
    void *driver = dlopen(CLOSABLE_DRIVER, RTLD_NOW);
    return driver && dlsym(driver, "cuModuleLoadData") && !dlerror() &&
           !dlsym(driver, "cuModuleLoad") && dlerror() && dlclose(driver) == 0 &&
           !dlopen(CLOSABLE_DRIVER, RTLD_NOW | RTLD_NOLOAD);
}

static void *open_and_close(void *library) {
    for (;;) {
        dlclose(dlopen(library, RTLD_NOW));
    }
    return NULL;
}

/* The shim's last word comes while the loader's list is changing. */
static bool exits_beside_the_loader(char *library) {
    for (int round = 0; round < 200; round++) {
        int status = 0;
        if (fork() == 0) {
            execl("/proc/self/exe", "loader", "leave", library, NULL);
            abort();
        }
        if (wait(&status) < 0 || status) {
            return false;
        }
    }
    return true;
}

int main(int argc, char **argv) {
    /* Only ends a deadlock. */
    alarm(120);
    if (argc != 3) {
        return 2;
    }
    if (strcmp(argv[1], "leave") == 0) {
        return pthread_create(&(pthread_t){0}, NULL, open_and_close, argv[2]) || usleep(500);
    }
    bool done = strcmp(argv[1], "close") == 0  ? closes_a_driver()
                : strcmp(argv[1], "exit") == 0 ? exits_beside_the_loader(argv[2])
                                               : dlopen(argv[2], RTLD_NOW) != NULL;
    puts(done ? "done" : "failed");
    return !done;
}
