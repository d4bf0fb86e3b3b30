/* Runs cases on a real GPU. It needs nothing but a driver, so that the programs can be copied. */
#ifndef TEST_GPU_TEST_H
#define TEST_GPU_TEST_H

#include "support/launches.h"
#include "support/sample_ptx.h"
#include "support/shortcuts.h"

#include <sys/types.h>

/** The context that all cases share. */
extern ptxjit_context *gpu;

/** Opens the GPU. Without one it exits with 77, or with 1 if PTXJIT_REQUIRE_GPU is 1. */
void gpu_begin(void);
/** The same, but the driver keeps what it compiles, in this folder. */
void gpu_begin_with_driver_cache(const char *folder);
/** Runs a case, frees what it owns, and prints one line about it. */
void gpu_case(const char *name, void (*body)(void));
#define GPU_CASE(body) gpu_case(#body, body)
/** The program's exit status. */
int gpu_end(void);

/** Ends the case, and says loudly that it tested nothing. */
_Noreturn void gpu_skip(const char *reason);
/** Skips the case unless the driver takes this .version, as 10 * major + minor. */
void need_ptx_version(uint32_t version);
/** Skips the case unless the GPU is the one that the test images have cubins for. */
void need_sm_90(void);
uint32_t max_ptx_version(void);

/** Fails the case, with a message like printf's, unless the condition holds. */
#define CHECK(condition, ...)                                                                      \
    ((condition) ? (void)0 : check_failed(__FILE__, __LINE__, __VA_ARGS__))
#define CHECK_EQUAL(actual, expected) check_equal(actual, expected, #actual, __FILE__, __LINE__)

_Noreturn void check_failed(const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void check_equal(uint64_t actual, uint64_t expected, const char *what, const char *file, int line);

/** The path of a file in $PTXJIT_REAL_INPUT, or else in build/real. */
const char *real_path(const char *file);
/** Loads such a file lazily. */
ptxjit_module *load_real(const char *file);

/** Waits for a child process, which has to exit with 0. */
void expect_child_passes(pid_t child);
/** Runs this program afresh with one argument. It has to exit with 0. */
void expect_rerun_passes(const char *argument);

#endif
