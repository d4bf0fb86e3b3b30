/*
 * NVIDIA's compilers hold locks while they work, and take themselves apart at exit. So a fork and
 * an exit wait here for our threads to be out of them. It takes no lock, since either may come
 * from a signal handler.
 */
#ifndef PTXJIT_OS_WORKER_GATE_H
#define PTXJIT_OS_WORKER_GATE_H

#include <stdbool.h>

/* Before the first worker starts. False if memory ran out. */
bool ptxjit_gate_watch_forks(void);
/* Runs a job on this thread, after any fork that is under way. False, and no job, at exit. */
bool ptxjit_gate_pass(void (*job)(void *), void *argument);
/* For good. False if a worker is stuck inside, as on a lock that the exiting thread holds. */
bool ptxjit_gate_close(void);

#endif
