#include "gpu_test.h"

#include <setjmp.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* The watchdog only ends a deadlock. */
enum {
    EXIT_SKIPPED = 77,
    WATCHDOG_SECONDS = 120
};

ptxjit_context *gpu;

static jmp_buf case_end;
/* The process that is inside a case. A forked child must not go on to the next one. */
static pid_t case_process;
static const char *case_name = "set-up";
static unsigned failures;

void check_failed(const char *file, int line, const char *format, ...) {
    const char *slash = strrchr(file, '/');
    printf("FAILED  %s: %s:%d: ", case_name, slash ? slash + 1 : file, line);
    va_list args;
    va_start(args, format);
    vprintf(format, args);
    va_end(args);
    putchar('\n');
    failures++;
    if (case_process != getpid()) {
        _exit(EXIT_FAILURE);
    }
    longjmp(case_end, 1);
}

void test_failed(const char *file, int line, const char *message) {
    check_failed(file, line, "%s", message);
}

void check_equal(uint64_t actual, uint64_t expected, const char *what, const char *file, int line) {
    if (actual != expected) {
        check_failed(file, line, "%s is %llu, not %llu", what, (unsigned long long)actual,
                     (unsigned long long)expected);
    }
}

static _Noreturn void leave_without_gpu(void) {
    const char *required = getenv("PTXJIT_REQUIRE_GPU");
    if (required && strcmp(required, "1") == 0) {
        printf("FAILED  PTXJIT_REQUIRE_GPU is 1, but: %s\n", last_message());
        exit(EXIT_FAILURE);
    }
    printf("*** SKIPPED: NOTHING WAS TESTED, because there is no GPU ***\n%s\n", last_message());
    exit(EXIT_SKIPPED);
}

static void open_gpu(void) {
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    alarm(WATCHDOG_SECONDS);
    setenv("PTXJIT_CACHE_DISABLE", "1", 1);
    ptxjit_status status = ptxjit_context_new(0, &gpu, error_slot());
    if (status == PTXJIT_STATUS_NO_DRIVER || status == PTXJIT_STATUS_STUB_DRIVER ||
        status == PTXJIT_STATUS_NO_DEVICE) {
        leave_without_gpu();
    }
    EXPECT_OK(status);
}

void gpu_begin(void) {
    /* A cache hit skips the compiler, which is what most of these tests are about. */
    setenv("CUDA_CACHE_DISABLE", "1", 1);
    open_gpu();
}

void gpu_begin_with_driver_cache(const char *folder) {
    unsetenv("CUDA_CACHE_DISABLE");
    setenv("CUDA_CACHE_PATH", folder, 1);
    open_gpu();
}

void gpu_case(const char *name, void (*body)(void)) {
    alarm(WATCHDOG_SECONDS);
    case_name = name;
    case_process = getpid();
    if (setjmp(case_end) == 0) {
        body();
        EXPECT_OK(ptxjit_context_synchronize(gpu, error_slot()));
        printf("ok      %s\n", name);
    }
    case_process = 0;
    release_all();
}

void gpu_skip(const char *reason) {
    printf("SKIPPED %s: NOT TESTED, because %s\n", case_name, reason);
    longjmp(case_end, 1);
}

uint32_t max_ptx_version(void) {
    uint32_t version = 0;
    EXPECT_OK(ptxjit_context_max_ptx_version(gpu, &version, error_slot()));
    return version;
}

void need_ptx_version(uint32_t version) {
    if (max_ptx_version() < version) {
        gpu_skip("the driver is older than the toolkit that built the input");
    }
}

void need_sm_90(void) {
    if (ptxjit_context_arch(gpu).number != 90) {
        gpu_skip("the GPU is not sm_90");
    }
}

int gpu_end(void) {
    error_slot();
    ptxjit_context_free(gpu);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}

const char *real_path(const char *file) {
    const char *folder = getenv("PTXJIT_REAL_INPUT");
    return formatted("%s/%s", folder ? folder : "build/real", file);
}

ptxjit_module *load_real(const char *file) {
    ptxjit_module *module = NULL;
    EXPECT_OK(ptxjit_module_load_file(gpu, real_path(file), NULL, &module, error_slot()));
    return own(OWNED_MODULE, module);
}

void expect_child_passes(pid_t child) {
    int status = 0;
    CHECK(child > 0 && waitpid(child, &status, 0) == child, "there is no child process");
    CHECK(!WIFSIGNALED(status), "the child died of: %s", strsignal(WTERMSIG(status)));
    CHECK_EQUAL((uint64_t)WEXITSTATUS(status), 0);
}

void expect_rerun_passes(const char *argument) {
    char *arguments[] = {"rerun", (char *)argument, NULL};
    pid_t child = 0;
    int error = posix_spawn(&child, "/proc/self/exe", NULL, NULL, arguments, environ);
    CHECK(error == 0, "this program could not be started: %s", strerror(error));
    expect_child_passes(child);
}
