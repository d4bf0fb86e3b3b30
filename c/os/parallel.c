#include "os/parallel.h"

#include "os/thread.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

/* Work of a few milliseconds varies far less on a few threads than on many, so they start in waves.
 */
enum {
    FIRST_WAVE = 4,
    NAPS_IN_A_PAUSE = 8,
    NAP_NANOSECONDS = 500 * 1000
};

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

/* False as soon as every job has been started. */
static bool outlasts_a_pause(const queue *jobs) {
    for (int nap = 0; nap < NAPS_IN_A_PAUSE && jobs->next < jobs->count; nap++)
        nanosleep(&(struct timespec){0, NAP_NANOSECONDS}, NULL);
    return jobs->next < jobs->count;
}

void ptxjit_run_in_parallel(uint32_t threads, size_t count, void (*run)(void *owner, size_t job),
                            void *owner) {
    queue jobs = {run, owner, count, 0};
    size_t wanted = threads ? threads : ptxjit_thread_core_count(), started = 0;
    wanted = wanted < count ? wanted : count;
    os_thread *others = wanted > 1 ? calloc(wanted - 1, sizeof *others) : NULL;
    for (size_t wave = FIRST_WAVE; others && started < wanted - 1; started++) {
        if (started == wave) {
            if (!outlasts_a_pause(&jobs))
                break;
            wave *= 4;
        }
        if (!ptxjit_thread_start(&others[started], work, &jobs))
            break;
    }
    work(&jobs);
    while (started)
        ptxjit_thread_join(others[--started]);
    free(others);
}
