#include "os/pool.h"

#include "os/exit.h"
#include "os/worker_gate.h"

#include <stdlib.h>

/* The PTX compiler recurses deeply, so workers get what a main thread usually has. */
enum {
    STACK_SIZE = 8 * 1024 * 1024
};

/* A worker holds its queue's lock only for a moment. */
enum {
    TRIES_FOR_A_LOCK = 1000000
};

/* Taken before the lock of any queue. */
static os_mutex list_lock = OS_MUTEX_INIT;
static work_queue *list;
static bool watching_forks;

void ptxjit_queue_init(work_queue *self, uint32_t limit, job_runner run, void *owner) {
    *self = (work_queue){.run = run,
                         .owner = owner,
                         .limit = limit,
                         .is_gated = true,
                         .lock = OS_MUTEX_INIT,
                         .idle = OS_CONDITION_INIT};
}

static bool has_jobs(const work_queue *self) {
    return !self->stopped && self->next_job < self->jobs.count;
}

static void run_next_job(void *argument) {
    work_queue *self = argument;
    mutex_lock(&self->lock);
    bool has_one = has_jobs(self);
    size_t place = has_one ? self->next_job++ : 0;
    uint32_t job = has_one && self->jobs.items ? self->jobs.items[place] : (uint32_t)place;
    mutex_unlock(&self->lock);
    if (has_one)
        self->run(self->owner, job);
}

/* The caller has counted this thread as running. */
static void work(work_queue *self, bool is_gated) {
    mutex_lock(&self->lock);
    for (bool may_go_on = true; may_go_on && has_jobs(self);) {
        mutex_unlock(&self->lock);
        if (is_gated)
            may_go_on = ptxjit_gate_pass(run_next_job, self);
        else
            run_next_job(self);
        mutex_lock(&self->lock);
    }
    if (!has_jobs(self))
        self->jobs.count = self->next_job = 0;
    if (--self->running == 0)
        condition_wake_all(&self->idle);
    mutex_unlock(&self->lock);
}

static void *work_as_thread(void *queue) {
    work(queue, ((work_queue *)queue)->is_gated);
    return NULL;
}

/* With the lock held. */
static void join_all(work_queue *self) {
    while (self->running)
        condition_wait(&self->idle, &self->lock);
    while (self->threads.count)
        ptxjit_thread_join(self->threads.items[--self->threads.count]);
}

static void halt(work_queue *self) {
    mutex_lock(&self->lock);
    self->stopped = true;
    join_all(self);
    mutex_unlock(&self->lock);
}

/*
 * A worker still inside the driver's compiler would crash when exit() tears that down. A signal
 * handler may have called exit() on a thread that holds any lock, so this waits for none.
 */
static void halt_everyone(void) {
    if (!ptxjit_gate_close() || !mutex_try_lock(&list_lock))
        return;
    for (work_queue *each = list; each; each = each->next) {
        int tries = TRIES_FOR_A_LOCK;
        while (tries && !mutex_try_lock(&each->lock))
            tries--;
        if (tries) {
            each->stopped = true;
            join_all(each);
            mutex_unlock(&each->lock);
        }
    }
    mutex_unlock(&list_lock);
}

/* The child has none of the threads. */
static void forget_everyone(void) {
    list_lock = (os_mutex)OS_MUTEX_INIT;
    list = NULL;
}

static bool watch_gate(void) {
    return ptxjit_before_exit(halt_everyone) && ptxjit_gate_watch_forks();
}

static bool enlist(work_queue *self) {
    bool watching_exit = watch_gate();
    mutex_lock(&list_lock);
    watching_forks = watching_forks || ptxjit_on_fork(forget_everyone);
    if (!self->listed && watching_exit && watching_forks) {
        self->next = list;
        self->listed = true;
        list = self;
    }
    bool listed = self->listed;
    mutex_unlock(&list_lock);
    return listed;
}

static void start_threads(work_queue *self, size_t wanted) {
    uint32_t limit = self->limit ? self->limit : ptxjit_thread_core_count();
    for (; wanted && self->running < limit && VECTOR_PUSH(&self->threads, (os_thread){0});
         wanted--) {
        if (!ptxjit_thread_start_with_stack(&self->threads.items[self->threads.count - 1],
                                            STACK_SIZE, work_as_thread, self)) {
            self->threads.count--;
            return;
        }
        self->running++;
    }
}

/* This thread does whatever the others cannot, be it that they did not start or the gate is shut.
 */
static void run_all(work_queue *self, size_t count, bool leaves_it_to_others) {
    mutex_lock(&self->lock);
    self->jobs.count = count;
    self->running = !leaves_it_to_others;
    start_threads(self, count > self->running ? count - self->running : 0);
    if (leaves_it_to_others) {
        join_all(self);
        self->running = 1;
    }
    mutex_unlock(&self->lock);
    work(self, false);
    halt(self);
    free(self->threads.items);
}

void ptxjit_pool_run(uint32_t limit, size_t count, job_runner run, void *owner) {
    work_queue self;
    ptxjit_queue_init(&self, limit, run, owner);
    self.is_gated = false;
    run_all(&self, count, false);
}

void ptxjit_pool_run_compiles(uint32_t limit, size_t count, job_runner run, void *owner) {
    work_queue self;
    ptxjit_queue_init(&self, count > 1 && watch_gate() ? limit : 1, run, owner);
    run_all(&self, count, false);
}

void ptxjit_pool_run_on_deep_stack(job_runner run, void *owner) {
    work_queue self;
    ptxjit_queue_init(&self, 1, run, owner);
    run_all(&self, 1, watch_gate());
}

bool ptxjit_queue_submit(work_queue *self, const index_list *jobs) {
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

void ptxjit_queue_stop(work_queue *self) {
    halt(self);
    mutex_lock(&list_lock);
    for (work_queue **link = &list; self->listed && *link; link = &(*link)->next) {
        if (*link == self) {
            *link = self->next;
            break;
        }
    }
    mutex_unlock(&list_lock);
    free(self->jobs.items);
    free(self->threads.items);
    self->jobs.items = NULL;
    self->threads.items = NULL;
}
