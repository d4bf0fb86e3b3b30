/*
 * exit() calls the newest handler first, and a compiler may register its own after ours. Only the
 * exiting thread's thread-local destructors come sooner. One of those cannot tell exit() from the
 * end of its thread, so it only makes our handler the newest. This is a file of its own so that
 * the shim goes without the constructor, which crashes under a preloaded ThreadSanitizer.
 */
#include "os/exit.h"

#include <stdlib.h>

#ifdef __GLIBC__
static void register_again(void *unused) {
    (void)unused;
    ptxjit_exit_register_again();
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): glibc's own name */
extern int __cxa_thread_atexit_impl(void (*run)(void *), void *argument, void *library)
    __attribute__((weak));

__attribute__((constructor)) void ptxjit_exit_watch_this_thread(void) {
    static char in_this_library;
    static _Thread_local bool watched;
    if (!watched && __cxa_thread_atexit_impl)
        watched = __cxa_thread_atexit_impl(register_again, NULL, &in_this_library) == 0;
}
#else
/* NVIDIA's driver needs glibc, so elsewhere there is no compiler to get in before. */
void ptxjit_exit_watch_this_thread(void) {}
#endif
