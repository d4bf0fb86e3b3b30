#include "os/thread.h"

#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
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

/* The fourth field of /proc/loadavg counts the machine's runnable threads, this one among them. */
static uint64_t count_runnable_threads(void) {
    char digits[10] = "1";
    FILE *file = fopen("/proc/loadavg", "re");
    if (file) {
        (void)!fscanf(file, "%*s %*s %*s %9[0-9]", digits);
        (void)fclose(file);
    }
    return strtoull(digits, NULL, 10);
}

uint32_t ptxjit_thread_idle_cores(void) {
    uint64_t ours = ptxjit_thread_core_count(), runnable = count_runnable_threads();
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    uint64_t others = runnable > 1 && online > 0 ? (runnable - 1) * ours / (uint64_t)online : 0;
    return others + 1 < ours ? (uint32_t)(ours - others - 1) : 0;
}

bool ptxjit_on_fork(void (*hook)(void)) {
    return pthread_atfork(NULL, NULL, hook) == 0;
}
