/* Threads that work through a queue of numbered jobs, and exist only while there are some. */
#ifndef PTXJIT_RUNTIME_WORKERS_H
#define PTXJIT_RUNTIME_WORKERS_H

#include "base/vector.h"
#include "os/thread.h"

typedef struct workers {
    void (*run)(void *owner, uint32_t job);
    void *owner;
    uint32_t limit;

    os_mutex lock;
    os_condition idle;
    index_list jobs;
    size_t next_job;
    VECTOR(os_thread) threads;
    uint32_t running;
    bool stopped;

    /* The list of those to stop when the process exits. */
    bool listed;
    struct workers *next;
} workers;

/* A `limit` of 0 is one thread for each core. */
void ptxjit_workers_init(workers *self, uint32_t limit, void (*run)(void *, uint32_t), void *owner);
/* Queues all of the jobs, or none if there is no memory or no thread for them. */
bool ptxjit_workers_submit(workers *self, const index_list *jobs);
/* Drops the jobs that have not begun, waits for the others, and frees what the workers hold. */
void ptxjit_workers_stop(workers *self);

#endif
