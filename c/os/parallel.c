#include "os/parallel.h"

#include "os/thread.h"

#include <stdatomic.h>
#include <stdlib.h>

typedef struct queue {
    void (*run)(void *owner, size_t job);
    void *owner;
    size_t count;
    atomic_size_t next;
} queue;

static void *work(void *argument) {
    queue *self = argument;
    for (size_t job = self->next++; job < self->count; job = self->next++)
        self->run(self->owner, job);
    return NULL;
}

void ptxjit_run_in_parallel(uint32_t threads, size_t count, void (*run)(void *owner, size_t job),
                            void *owner) {
    queue jobs = {run, owner, count, 0};
    size_t wanted = threads ? threads : ptxjit_thread_core_count(), started = 0;
    wanted = wanted < count ? wanted : count;
    os_thread *others = wanted > 1 ? calloc(wanted - 1, sizeof *others) : NULL;
    while (others && started < wanted - 1 && jobs.next < count &&
           ptxjit_thread_start(&others[started], work, &jobs))
        started++;
    work(&jobs);
    while (started)
        ptxjit_thread_join(others[--started]);
    free(others);
}
