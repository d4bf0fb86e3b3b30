/* Threads whose progress a test can wait for, without timing anything. */
#ifndef TEST_RUNTIME_WAITING_H
#define TEST_RUNTIME_WAITING_H

#include <ptxjit.h>

#include <pthread.h>
#include <stdatomic.h>

/** A thread that gets one kernel. */
typedef struct request {
    ptxjit_module *module;
    const char *name;
    pthread_t thread;
    atomic_int thread_id;
    ptxjit_status status;
    ptxjit_kernel *kernel;
} request;

void request_start(request *self, ptxjit_module *module, const char *name);
/** Waits until the request itself waits for something. */
void request_await_blocked(request *self);
/** Waits for the request to end. Its kernel is then owned. */
ptxjit_status request_finish(request *self);

/** Has the test driver's gate opened as soon as the main thread waits for something. */
void open_gate_when_main_blocks(void);
/** Waits until that has happened. */
void await_gate_opener(void);

#endif
