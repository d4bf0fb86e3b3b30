#include "shim/helper.h"

#include "library/ptx_limit.h"
#include "os/clock.h"
#include "os/linux/room.h"
#include "os/linux/shared_file.h"
#include "os/linux/unseen_child.h"
#include "shim/job_board.h"

#include <stdio.h>

enum {
    /* Each takes one of the program's descriptors. */
    MOST_BATCHES = 8,
    /* Many containers never wait for an orphan, so a killed helper is given a moment. */
    MS_TO_DIE = 20,
    MOST_THREADS_FOR_GUESSES = 16
};

/* A helper has stalled if its running jobs get less than this share of a core for so long. */
typedef struct patience {
    double share, ms;
} patience;

/* At the lowest priority a job can starve, and then the program is quicker by itself. */
static const patience for_a_guess = {0.4, 200}, for_awaited = {0.01, 2000};

struct helper_batch {
    shared_file file;
    job_board *board;
    keyed_cache cache;
    size_t most_jobs;
    /* NULL once it has ended, and been waited for. */
    unseen_child *child;
    uint64_t number;
    /* The threads that are reading it. */
    unsigned users;
    atomic_bool is_cancelled;
};

/* Never held while waiting. */
static os_mutex lock = OS_MUTEX_INIT;
static helper_batch *batches[MOST_BATCHES];

keyed_cache ptxjit_helper_cache(load_tools *tools, const ptxjit_options *options) {
    /* What the driver's compiler made is kept only where the driver may keep it too. */
    bool is_wanted = tools->folder && strlen(tools->folder) < LONGEST_CACHE_PATH &&
                     !ptxjit_environment_is_on("CUDA_CACHE_DISABLE");
    keyed_cache none = keyed_cache_in(NULL, 0, LEAVE_MISSING),
                cache = is_wanted ? ptxjit_load_tools_cache(tools, options) : none;
    return cache.trouble ? none : cache;
}

bool ptxjit_helper_key(cache_key *out, span text, ptxjit_arch arch, const jit_settings *jit,
                       bool is_relocatable) {
    const driver_compiler *compiler = ptxjit_driver_compiler_loaded();
    /* Some drivers ignore this option, where their compiler does not. */
    if (!compiler || jit->is_set[JIT_POSITION_INDEPENDENT_CODE])
        return false;
    char flags[2 * KEY_FLAGS_SIZE];
    ptxjit_cache_key_make(out, text, 0, arch, jit);
    int size = snprintf(flags, sizeof flags, "%s%s %c %s", out->flags,
                        is_relocatable ? " --compile-only" : "", KEY_COMPILER_MARK,
                        ptxjit_driver_compiler_identity(compiler));
    ptxjit_cache_key_of_flags(out, text, flags);
    return size < KEY_FLAGS_SIZE;
}

static void free_batch(helper_batch *self) {
    if (self->child)
        ptxjit_unseen_free(self->child);
    ptxjit_shared_file_close(&self->file);
    free(self);
}

static bool is_over(const helper_batch *self) {
    return self && !self->users && !(self->child && ptxjit_unseen_is_running(self->child));
}

static bool holds_results(const helper_batch *self) {
    for (uint32_t i = 0; i < self->board->job_count; i++)
        if (self->board->jobs[i].state == JOB_ON_BOARD)
            return true;
    return false;
}

/* Its board stays, to tell which of the cache's entries are of this run. */
static void retire(helper_batch *self) {
    ptxjit_unseen_free(self->child);
    self->child = NULL;
    if (!holds_results(self))
        ptxjit_shared_file_keep_only_start(&self->file);
}

/* With the lock held. Gives an empty place, or else that of the oldest batch that is over. */
static helper_batch **sweep(void) {
    helper_batch **best = NULL;
    for (helper_batch **place = batches; place < batches + MOST_BATCHES; place++) {
        if (is_over(*place) && (*place)->is_cancelled) {
            free_batch(*place);
            *place = NULL;
        } else if (is_over(*place) && (*place)->child) {
            retire(*place);
        }
        if (!*place ||
            (is_over(*place) && (!best || (*best && (*place)->number < (*best)->number))))
            best = place;
    }
    return best;
}

helper_batch *ptxjit_batch_new(const keyed_cache *cache, size_t most_jobs) {
    const driver_compiler *compiler = ptxjit_driver_compiler_loaded();
    mutex_lock(&lock);
    bool has_place = sweep() != NULL;
    mutex_unlock(&lock);
    helper_batch *self = compiler && has_place ? calloc(1, sizeof *self) : NULL;
    if (!self || !ptxjit_shared_file_new(&self->file, board_size(most_jobs))) {
        free(self);
        return NULL;
    }
    job_board *board = self->board = self->file.mapped;
    memcpy(board->magic, BOARD_MAGIC, sizeof board->magic);
    stpcpy(board->compiler_path, ptxjit_driver_compiler_path(compiler));
    stpcpy(board->compiler_identity, ptxjit_driver_compiler_identity(compiler));
    stpcpy(board->cache_folder, cache->folder ? cache->folder : "");
    board->cache_limit = cache->limit;
    board->cache_creation = cache->creation;
    board->end = board_size(most_jobs);
    self->cache = *cache;
    self->most_jobs = most_jobs;
    return self;
}

void ptxjit_batch_add(helper_batch *self, const cache_key *key) {
    job_board *board = self->board;
    span flags = {key->flags, strlen(key->flags) + 1};
    if (board->job_count == self->most_jobs ||
        (self->cache.folder && ptxjit_cache_has(&self->cache, key, 1)) ||
        !ptxjit_shared_file_write(&self->file, board->end, flags) ||
        !ptxjit_shared_file_write(&self->file, board->end + flags.size, key->text))
        return;
    board_job *job = &board->jobs[board->job_count++];
    memcpy(job->name, key->name, sizeof job->name);
    job->size = flags.size + key->text.size;
    job->offset = atomic_fetch_add(&board->end, job->size);
}

/* One core of the quota stays the program's, unless that is waiting. */
static void share_out_cores(job_board *board, uint32_t asked) {
    board->shared_cores = asked ? asked : ptxjit_room_cores() - !board->is_awaited;
    uint32_t most = asked || board->is_awaited ? board->job_count : MOST_THREADS_FOR_GUESSES;
    most = board->job_count < most ? board->job_count : most;
    board->threads = board->shared_cores < most ? board->shared_cores : most;
}

started_batch ptxjit_batch_start(helper_batch *self, uint32_t threads, bool is_awaited) {
    static uint64_t last_number;
    started_batch started = {0};
    job_board *board = self->board;
    board->is_awaited = is_awaited;
    board->newest_ptx = is_awaited ? 0 : ptxjit_ptx_limit_known();
    share_out_cores(board, threads);
    if (board->threads)
        self->child = ptxjit_unseen_start(ptxjit_helper_main, self->file.descriptor);

    mutex_lock(&lock);
    helper_batch **place = self->child ? sweep() : NULL;
    if (place) {
        if (*place)
            free_batch(*place);
        *place = self;
        self->number = ++last_number;
        started = (started_batch){self->number, board->job_count, board->threads};
    }
    mutex_unlock(&lock);
    if (!place) {
        ptxjit_shared_file_close(&self->file);
        free_batch(self);
    }
    return started;
}

static void cancel(helper_batch *self) {
    self->is_cancelled = true;
    if (self->child && ptxjit_shared_file_is_open(&self->file))
        ptxjit_unseen_stop(self->child);
}

void ptxjit_batch_cancel(uint64_t number) {
    if (!number)
        return;
    mutex_lock(&lock);
    for (size_t i = 0; i < MOST_BATCHES; i++)
        if (batches[i] && batches[i]->number == number)
            cancel(batches[i]);
    sweep();
    mutex_unlock(&lock);
}

/* Returns once the job is over, or waiting is of no use. A guess that has not begun is dropped. */
static void await(helper_batch *self, board_job *job) {
    const job_board *board = self->board;
    patience least = board->is_awaited ? for_awaited : for_a_guess;
    if (!board->is_awaited)
        atomic_compare_exchange_strong(&job->state, &(uint32_t){JOB_WAITING}, JOB_DROPPED);
    double since = ptxjit_clock_ms(), busy_before = ptxjit_unseen_busy_ms(self->child);
    for (; job->state <= JOB_RUNNING && !self->is_cancelled; ptxjit_sleep_ms(1)) {
        double now = ptxjit_clock_ms(), busy = ptxjit_unseen_busy_ms(self->child);
        if (busy < 0)
            return;
        if (now - since < least.ms)
            continue;
        unsigned running = board->running;
        if (busy - busy_before < least.share * (now - since) * (running ? running : 1)) {
            if (board->is_awaited)
                cancel(self);
            return;
        }
        since = now;
        busy_before = busy;
    }
}

static helper_batch *find_job(const cache_key *key, board_job **out) {
    helper_batch *found = NULL;
    mutex_lock(&lock);
    for (size_t i = 0; i < MOST_BATCHES && !found; i++) {
        job_board *board = batches[i] && !batches[i]->is_cancelled ? batches[i]->board : NULL;
        for (uint32_t number = 0; board && number < board->job_count && !found; number++) {
            *out = &board->jobs[number];
            if ((*out)->state != JOB_DROPPED && strcmp((*out)->name, key->name) == 0)
                found = batches[i];
        }
    }
    if (found)
        found->users++;
    mutex_unlock(&lock);
    return found;
}

/* The entry's checksum and key keep a helper that died half-way from doing harm. */
static void read_from_board(const helper_batch *self, const board_job *job, const cache_key *key,
                            artifact *out) {
    text_buffer bytes = {0};
    cache_entry entry = {0};
    if (ptxjit_shared_file_read(&self->file, job->offset, job->size, &bytes) &&
        !ptxjit_cache_entry_read((span){bytes.data, bytes.size}, key, &entry))
        text_append(&out->code, entry.code);
    ptxjit_text_free(&bytes);
}

bool ptxjit_helper_fetch(const keyed_cache *cache, const cache_key *key, artifact *out) {
    board_job *job = NULL;
    helper_batch *batch = find_job(key, &job);
    bool is_helpers = false;
    if (batch) {
        if (batch->child)
            await(batch, job);
        uint32_t state = job->state;
        if (state == JOB_ON_BOARD)
            read_from_board(batch, job, key, out);
        is_helpers = state == JOB_ON_BOARD || state == JOB_IN_CACHE;
        mutex_lock(&lock);
        batch->users--;
        sweep();
        mutex_unlock(&lock);
    }
    if (!out->code.size && cache->folder)
        ptxjit_error_free(ptxjit_cache_get(cache, key, 1, NULL, out));
    if (is_helpers)
        stpcpy(out->made_by, MADE_BY_HELPER);
    return out->code.size > 0;
}

/* A signal handler may be exiting on a thread that holds the lock. The helpers die anyway. */
void ptxjit_helpers_end(void) {
    if (!mutex_try_lock(&lock))
        return;
    for (size_t i = 0; i < MOST_BATCHES; i++)
        if (batches[i] && batches[i]->child)
            ptxjit_unseen_kill(batches[i]->child);
    double until = ptxjit_clock_ms() + (double)MS_TO_DIE;
    for (size_t i = 0; i < MOST_BATCHES; i++)
        if (batches[i] && batches[i]->child)
            ptxjit_unseen_await(batches[i]->child, until);
    mutex_unlock(&lock);
}
