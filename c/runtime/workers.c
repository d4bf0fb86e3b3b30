#include "runtime/workers.h"

#include "driver/driver.h"

#include <stdlib.h>

/* Taken before the lock of any workers. */
static os_mutex list_lock = OS_MUTEX_INIT;
static workers *list;

void ptxjit_workers_init(workers *self, uint32_t limit, void (*run)(void *, uint32_t),
                         void *owner) {
    *self = (workers){.run = run,
                      .owner = owner,
                      .limit = limit,
                      .lock = OS_MUTEX_INIT,
                      .idle = OS_CONDITION_INIT};
}

/* The caller has counted this thread as running. */
static void *work(void *argument) {
    workers *self = argument;
    mutex_lock(&self->lock);
    while (!self->stopped && self->next_job < self->jobs.count) {
        uint32_t job = self->jobs.items[self->next_job++];
        mutex_unlock(&self->lock);
        self->run(self->owner, job);
        mutex_lock(&self->lock);
    }
    self->jobs.count = self->next_job = 0;
    if (--self->running == 0)
        condition_wake_all(&self->idle);
    mutex_unlock(&self->lock);
    return NULL;
}

/* With the lock held. */
static void join_all(workers *self) {
    while (self->running)
        condition_wait(&self->idle, &self->lock);
    while (self->threads.count)
        ptxjit_thread_join(self->threads.items[--self->threads.count]);
}

static void halt(workers *self, bool wait) {
    mutex_lock(&self->lock);
    self->stopped = true;
    if (wait)
        join_all(self);
    mutex_unlock(&self->lock);
}

/* A worker still inside the driver's compiler would crash when exit() tears that down. */
static void halt_everyone(void) {
    if (ptxjit_driver_forked())
        return;
    mutex_lock(&list_lock);
    for (workers *each = list; each; each = each->next)
        halt(each, false);
    for (workers *each = list; each; each = each->next)
        halt(each, true);
    mutex_unlock(&list_lock);
}

static bool enlist(workers *self) {
    mutex_lock(&list_lock);
    if (!self->listed && ptxjit_on_exit(halt_everyone)) {
        self->next = list;
        self->listed = true;
        list = self;
    }
    bool listed = self->listed;
    mutex_unlock(&list_lock);
    return listed;
}

static void start_threads(workers *self, size_t wanted) {
    uint32_t limit = self->limit ? self->limit : ptxjit_thread_core_count();
    for (; wanted && self->running < limit && VECTOR_PUSH(&self->threads, (os_thread){0});
         wanted--) {
        if (!ptxjit_thread_start(&self->threads.items[self->threads.count - 1], work, self)) {
            self->threads.count--;
            return;
        }
        self->running++;
    }
}

bool ptxjit_workers_submit(workers *self, const index_list *jobs) {
    if (jobs->count == 0)
        return true;
    if (!enlist(self))
        return false;
    mutex_lock(&self->lock);
    if (!self->running)
        join_all(self);
    size_t before = self->jobs.count;
    bool queued = true;
    for (size_t i = 0; queued && i < jobs->count; i++)
        queued = VECTOR_PUSH(&self->jobs, jobs->items[i]);
    queued = queued && !self->stopped;
    if (queued) {
        start_threads(self, jobs->count);
        queued = self->running > 0;
    }
    if (!queued)
        self->jobs.count = before;
    mutex_unlock(&self->lock);
    return queued;
}

void ptxjit_workers_stop(workers *self) {
    halt(self, true);
    mutex_lock(&list_lock);
    for (workers **link = &list; self->listed && *link; link = &(*link)->next) {
        if (*link == self) {
            *link = self->next;
            break;
        }
    }
    mutex_unlock(&list_lock);
    free(self->jobs.items);
    free(self->threads.items);
}
