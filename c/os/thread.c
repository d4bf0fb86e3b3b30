#include "os/thread.h"

#include <sched.h>
#include <signal.h>
#include <unistd.h>

/* The PTX compiler recurses deeply, so workers get what a main thread usually has. */
enum {
    STACK_SIZE = 8 * 1024 * 1024
};

bool ptxjit_thread_start(os_thread *thread, void *(*run)(void *), void *argument) {
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool started = pthread_create(thread, &attributes, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

void ptxjit_thread_join(os_thread thread) {
    pthread_join(thread, NULL);
}

uint32_t ptxjit_thread_core_count(void) {
    cpu_set_t allowed;
    long count = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                     ? CPU_COUNT(&allowed)
                     : sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (uint32_t)count : 1;
}

bool ptxjit_on_fork(void (*hook)(void)) {
    return pthread_atfork(NULL, NULL, hook) == 0;
}
