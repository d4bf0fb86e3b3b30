#include "os/thread.h"

#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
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

static void (*_Atomic exit_hook)(void);

static void run_exit_hook(void *unused) {
    (void)unused;
    void (*hook)(void) = atomic_load(&exit_hook);
    if (hook)
        hook();
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): glibc's own name */
extern int __cxa_thread_atexit_impl(void (*run)(void *), void *argument, void *library)
    __attribute__((weak));

/*
 * The driver's compiler registers its destructors while it runs, so exit() calls them before any
 * atexit handler of ours. Only the exiting thread's thread-local destructors come sooner still.
 */
__attribute__((constructor)) static void watch_main_thread(void) {
    if (__cxa_thread_atexit_impl && syscall(SYS_gettid) == getpid())
        __cxa_thread_atexit_impl(run_exit_hook, NULL, &exit_hook);
}

bool ptxjit_on_exit(void (*hook)(void)) {
    if (atomic_exchange(&exit_hook, hook) || atexit(hook) == 0)
        return true;
    atomic_store(&exit_hook, NULL);
    return false;
}
