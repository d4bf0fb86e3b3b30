/*
 * Runs a scenario again and again, failing its first allocation, then its second, and so on, and
 * then each driver call likewise. Each round must leak no memory, descriptor or driver object.
 */
#ifndef TEST_FAULTS_SWEEP_H
#define TEST_FAULTS_SWEEP_H

#include "c/runtime/cached_loads.h"

/**
 * Makes a call whose last argument is error_slot(). It must succeed, or else report the fault and
 * succeed when made again. The thread's context must stay. Only steps and frees meet faults.
 */
#define STEP(call) STEP_FAILS(call, PTXJIT_STATUS_OK)
/** The same for a call that comes to this status without any fault. */
#define STEP_FAILS(call, status)                                                                   \
    do {                                                                                           \
        step_begin();                                                                              \
    } while (step_must_repeat(call, status, __FILE__, __LINE__))
/** Expects the text that this same line had in the round without a fault. */
#define EXPECT_AS_EVER(text) expect_as_ever(text, __FILE__, __LINE__)

/** Defines a test that sweeps its body. What the body owns is freed after each round. */
#define SWEEP(name)                                                                                \
    static void name##_round(void);                                                                \
    TEST(name) {                                                                                   \
        sweep(name##_round);                                                                       \
    }                                                                                              \
    static void name##_round(void)

/** For a RUNTIME_TEST or CACHED_TEST. */
void sweep(void (*scenario)(void));
/** Gives each round a process of its own, without `gpu`. The driver must not have started. */
void sweep_in_children(void (*scenario)(void));

void step_begin(void);
bool step_must_repeat(ptxjit_status status, ptxjit_status wanted, const char *file, int line);
void expect_as_ever(const char *text, const char *file, int line);

#endif
