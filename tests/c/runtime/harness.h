/* Runs CMocka tests on the test driver. */
#ifndef TEST_RUNTIME_HARNESS_H
#define TEST_RUNTIME_HARNESS_H

#include "driver/control.h"
#include "support/launches.h"
#include "support/sample_ptx.h"
#include "support/shortcuts.h"

#include <string.h>

#include "support/runner.h"

/** The context of the running test. */
extern ptxjit_context *gpu;

/** For each round of a long test, which would otherwise be taken for a deadlock. */
void restart_watchdog(void);

/** A test that has `gpu`, and that fails if it misuses the driver or leaves anything live. */
#define RUNTIME_TEST(test) cmocka_unit_test_setup_teardown(test, harness_set_up, harness_tear_down)
/** Defines a test that runs in a process of its own, if no other test started the driver. */
#define CHILD_TEST(name)                                                                           \
    static void name##_in_child(void);                                                             \
    TEST(name) {                                                                                   \
        assert_child_passes(name##_in_child);                                                      \
    }                                                                                              \
    static void name##_in_child(void)
/** Defines a child test that has `gpu` and the checks of RUNTIME_TEST. */
#define FRESH_TEST(name)                                                                           \
    static void name##_body(void);                                                                 \
    CHILD_TEST(name) {                                                                             \
        harness_set_up(NULL);                                                                      \
        name##_body();                                                                             \
        harness_tear_down(NULL);                                                                   \
    }                                                                                              \
    static void name##_body(void)

int harness_set_up(void **state);
int harness_tear_down(void **state);

void assert_nothing_live(void);
/** Runs `body` in a forked process, which has to end with status 0. */
void assert_child_passes(void (*body)(void));

#endif
