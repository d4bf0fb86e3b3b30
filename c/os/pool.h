/*
 * The threads that eager loading, prefetching, warming and packing run on. They work through
 * numbered jobs in order, and exist only while there are some. A limit of 0 is one for each core.
 */
#ifndef PTXJIT_OS_POOL_H
#define PTXJIT_OS_POOL_H

#include "base/vector.h"
#include "os/thread.h"

typedef void (*job_runner)(void *owner, uint32_t job);

typedef struct work_queue {
    job_runner run;
    void *owner;
    uint32_t limit;
    /* Its jobs may be inside a compiler of NVIDIA's, and so go through os/worker_gate.h. */
    bool is_gated;

    os_mutex lock;
    os_condition idle;
    /* Without `items`, the jobs are the numbers below `count`. */
    index_list jobs;
    size_t next_job;
    VECTOR(os_thread) threads;
    uint32_t running;
    bool stopped;

    /* The list of those to stop when the process exits. */
    bool listed;
    struct work_queue *next;
} work_queue;

/* Runs jobs 0 to `count` - 1 on this thread and as many others as can be had, and waits for them.
 */
void ptxjit_pool_run(uint32_t limit, size_t count, job_runner run, void *owner);
/* The same for jobs that compile in this process. */
void ptxjit_pool_run_compiles(uint32_t limit, size_t count, job_runner run, void *owner);
/* The same for job 0 alone, on another thread if one can be had. */
void ptxjit_pool_run_on_deep_stack(job_runner run, void *owner);

/* A queue's jobs count as compiles. */
void ptxjit_queue_init(work_queue *self, uint32_t limit, job_runner run, void *owner);
/* Starts all of the jobs in the background, or none if there is no memory or no thread for them. */
bool ptxjit_queue_submit(work_queue *self, const index_list *jobs);
/* Drops the jobs that have not begun, waits for the others, and frees what the queue holds.
 * It may be called again. */
void ptxjit_queue_stop(work_queue *self);

#endif
