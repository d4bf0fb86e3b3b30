#include "harness.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#ifndef _WIN32
#include <sys/wait.h>
#endif

/* Only ends a deadlock. */
enum {
    WATCHDOG_SECONDS = 120
};

ptxjit_context *gpu;

void test_failed(const char *file, int line, const char *message) {
    print_error("%s\n", message);
    _fail(file, line);
    abort();
}

/* Keeps every test from the user's cache, even one that is run by hand. */
__attribute__((constructor)) static void switch_the_cache_off(void) {
    setenv("PTXJIT_CACHE_DISABLE", "1", 1);
}

void restart_watchdog(void) {
    alarm(WATCHDOG_SECONDS);
}

int harness_set_up(void **state) {
    (void)state;
    restart_watchdog();
    setenv("PTXJIT_DRIVER", TEST_DRIVER, 1);
    unsetenv("FAKE_CUDA_STATE");
    unsetenv("CUDA_MODULE_LOADING");
    unsetenv("CUDA_FORCE_PTX_JIT");
    gpu = open_context();
    fake_cuda_reset();
    return 0;
}

int harness_tear_down(void **state) {
    (void)state;
    fake_cuda_open_gate();
    fake_cuda_end_capture();
    fake_cuda_fail("", CUDA_SUCCESS);
    release_all();
    error_slot();
    assert_string_equal(fake_cuda_misuse(), "");
    assert_nothing_live();

    CUcontext current = NULL;
    assert_int_equal(cuCtxGetCurrent(&current), CUDA_SUCCESS);
    assert_null(current);
    return 0;
}

void assert_nothing_live(void) {
    assert_int_equal(fake_cuda_live(FAKE_CUDA_LIBRARY), 0);
    assert_int_equal(fake_cuda_live(FAKE_CUDA_LINK), 0);
    assert_int_equal(fake_cuda_live(FAKE_CUDA_MEMORY), 0);
    assert_int_equal(fake_cuda_live(FAKE_CUDA_STREAM), 0);
    assert_int_equal(fake_cuda_live(FAKE_CUDA_EVENT), 0);
    assert_int_equal(fake_cuda_live(FAKE_CUDA_PINNED), 0);
    assert_int_equal(fake_cuda_live(FAKE_CUDA_GRAPH), 0);
    assert_int_equal(fake_cuda_live(FAKE_CUDA_ARRAY), 0);
    assert_int_equal(fake_cuda_live(FAKE_CUDA_TEXTURE), 0);
    assert_int_equal(fake_cuda_live(FAKE_CUDA_SURFACE), 0);
    assert_int_equal(fake_cuda_live(FAKE_CUDA_POOL), 0);
    assert_int_equal(fake_cuda_live(FAKE_CUDA_CONTEXT), 0);
}

#ifndef _WIN32
void assert_child_passes(void (*body)(void)) {
    (void)fflush(NULL);
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        /* Without this, a failure would go on to the next test in the child. */
        setenv("CMOCKA_TEST_ABORT", "1", 1);
        setenv("PTXJIT_DRIVER", TEST_DRIVER, 1);
        restart_watchdog();
        (void)signal(SIGSEGV, SIG_DFL);
        body();
        _exit(EXIT_SUCCESS);
    }
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}
#endif
