/* Windows has no fork, and calls no handler on a thread that it has interrupted. */
#include "os/worker_gate.h"

#include <stdatomic.h>

static atomic_bool is_exiting;

bool ptxjit_gate_watch_forks(void) {
    return true;
}

bool ptxjit_gate_pass(void (*job)(void *), void *argument) {
    bool is_open = !is_exiting;
    if (is_open)
        job(argument);
    return is_open;
}

bool ptxjit_gate_close(void) {
    is_exiting = true;
    return true;
}
