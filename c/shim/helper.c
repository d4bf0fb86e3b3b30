#include "shim/helper.h"

#include "base/number_set.h"
#include "names/other_build.h"
#include "os/linux/quotas.h"
#include "os/linux/unseen_child.h"
#include "shim/patience.h"

enum {
    /* Each takes one of the program's descriptors. */
    MOST_BATCHES = 8,
    /* Many containers never wait for an orphan, so a killed helper is given a moment. */
    MS_TO_DIE = 20
};

struct helper_batch {
    shared_file file;
    job_board *board;
    /* It is borrowed from only until the start. */
    batch_request request;
    /* NULL once it has ended, and been waited for. */
    unseen_child *child;
    uint64_t number;
    /* The threads that are reading it. */
    unsigned users;
    atomic_bool is_cancelled;
    struct helper_batch *next_inherited;
};

/* Never held while waiting. */
static os_mutex lock = OS_MUTEX_INIT;
static helper_batch *batches[MOST_BATCHES];
/* What batches that have had to make room put into the cache, for each purpose. */
static number_set earlier_results[FOR_LINKED_CODE + 1];

keyed_cache ptxjit_helper_cache(cache_and_ptxas *tools, const ptxjit_options *options) {
    /* What the driver's compiler made is kept only where the driver may keep it too. */
    bool is_wanted = tools->folder && strlen(tools->folder) < LONGEST_CACHE_PATH &&
                     !ptxjit_environment_is_on("CUDA_CACHE_DISABLE");
    keyed_cache none = keyed_cache_in(NULL, 0, LEAVE_MISSING),
                cache = is_wanted ? ptxjit_cache_and_ptxas_cache(tools, options) : none;
    return cache.trouble ? none : cache;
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

static void make_room(helper_batch *self) {
    for (const board_job *job = self->board->jobs; job < self->board->jobs + self->board->job_count;
         job++)
        if (job->state == JOB_IN_CACHE)
            number_set_add(&earlier_results[self->board->purpose], ptxjit_hash(span_of(job->name)));
    free_batch(self);
}

/* Without a cache its results go with it, and a guess is less of a loss than a listed unit. */
static uint64_t worth_of(const helper_batch *self) {
    return self ? self->number + ((uint64_t)(self->request.purpose == FOR_PROFILE) << 32) : 0;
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
        if ((!*place || is_over(*place)) && (!best || worth_of(*place) < worth_of(*best)))
            best = place;
    }
    return best;
}

/* In a child the batches are still the parent's, and are only kept where a leak checker looks. */
static void forget_batches(void) {
    static helper_batch *volatile inherited;
    if (mutex_try_lock(&lock))
        mutex_unlock(&lock);
    else
        memset(earlier_results, 0, sizeof earlier_results);
    lock = (os_mutex)OS_MUTEX_INIT;
    for (size_t i = 0; i < MOST_BATCHES; i++) {
        if (batches[i]) {
            batches[i]->next_inherited = inherited;
            inherited = batches[i];
        }
        batches[i] = NULL;
    }
}

helper_batch *ptxjit_batch_new(const batch_request *request) {
    static atomic_bool is_watching_forks;
    if (!is_watching_forks)
        is_watching_forks = ptxjit_on_fork(forget_batches);
    mutex_lock(&lock);
    bool has_place = is_watching_forks && sweep() != NULL;
    mutex_unlock(&lock);
    helper_batch *self = request->compiler && has_place ? calloc(1, sizeof *self) : NULL;
    size_t room = request->most_jobs * (request->purpose == FOR_PROFILE ? MOST_LIKE_KERNELS : 1);
    if (!self || !ptxjit_shared_file_new(&self->file, board_size(room))) {
        free(self);
        return NULL;
    }
    job_board *board = self->board = self->file.mapped;
    memcpy(board->magic, BOARD_MAGIC, sizeof board->magic);
    board->compiler = *request->compiler;
    board->may_lower_version =
        request->purpose != FOR_LINKED_CODE && !request->options->allow_ptxas;
    stpcpy(board->cache_folder, request->cache->folder ? request->cache->folder : "");
    board->cache_limit = request->cache->limit;
    board->cache_creation = request->cache->creation;
    board->purpose = request->purpose;
    board->end = board_size(room);
    board->job_room = (uint32_t)room;
    self->request = *request;
    return self;
}

/* With the lock held. */
static helper_batch *find_job(const cache_key *key, board_job **out) {
    for (size_t i = 0; i < MOST_BATCHES; i++) {
        job_board *board = batches[i] && !batches[i]->is_cancelled ? batches[i]->board : NULL;
        for (uint32_t number = 0; board && number < board->job_count; number++) {
            *out = &board->jobs[number];
            uint32_t state = (*out)->state;
            if (state != JOB_DROPPED && (state > JOB_DROPPED || !is_over(batches[i])) &&
                strcmp((*out)->name, key->name) == 0)
                return batches[i];
        }
    }
    return NULL;
}

static bool has_job(const cache_key *key) {
    mutex_lock(&lock);
    bool found = find_job(key, &(board_job *){NULL}) != NULL;
    mutex_unlock(&lock);
    return found;
}

bool ptxjit_helper_has(const keyed_cache *cache, const cache_key *key) {
    return has_job(key) || (cache->folder && ptxjit_cache_has(cache, key, 1));
}

void ptxjit_batch_add(helper_batch *self, const cache_key *key, uint32_t split_threads) {
    if (self->request.purpose == FOR_LINKED_CODE || !has_job(key))
        ptxjit_board_add(&self->file, self->request.cache, key, split_threads);
}

void ptxjit_batch_add_entries(helper_batch *self, span entries, ptxjit_arch target, span notes,
                              const char *notes_name) {
    job_board *board = self->board;
    board->target = target;
    stpcpy(board->notes_name, notes_name);
    if (!ptxjit_board_put_text(&self->file, entries, &board->entries) ||
        !ptxjit_board_put_text(&self->file, notes, &board->notes))
        board->entries.size = 0;
}

/* One core of the quota stays the program's, unless that is waiting. */
static void share_out_cores(job_board *board, const batch_request *request) {
    uint32_t asked = request->options->worker_threads;
    board->shared_cores =
        asked ? asked : ptxjit_quotas_cores() - (board->purpose != FOR_LINKED_CODE);
    board->threads = !asked && request->most_threads && request->most_threads < board->shared_cores
                         ? request->most_threads
                         : board->shared_cores;
}

started_batch ptxjit_batch_start(helper_batch *self) {
    static uint64_t last_number;
    job_board *board = self->board;
    started_batch started = {
        board->purpose, board->entries.size ? (uint32_t)self->request.most_jobs : board->job_count,
        0};
    if (started.jobs)
        share_out_cores(board, &self->request);
    if (board->threads)
        self->child = ptxjit_unseen_start(ptxjit_helper_main, self->file.descriptor);

    mutex_lock(&lock);
    helper_batch **place = self->child ? sweep() : NULL;
    if (place) {
        if (*place)
            make_room(*place);
        *place = self;
        self->number = ++last_number;
        started.threads = board->threads < started.jobs ? board->threads : started.jobs;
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

void ptxjit_batch_cancel(const void *owner) {
    mutex_lock(&lock);
    for (size_t i = 0; i < MOST_BATCHES; i++)
        if (batches[i] && batches[i]->request.owner == owner)
            cancel(batches[i]);
    sweep();
    mutex_unlock(&lock);
}

/* Returns once the job is over, or waiting is of no use. One that has not begun may be dropped. */
static void await(helper_batch *self, board_job *job) {
    bool is_awaited = self->board->purpose == FOR_LINKED_CODE;
    patience left = is_awaited ? PATIENCE_FOR_AWAITED_WORK : PATIENCE_FOR_IDLE_WORK;
    if (!is_awaited)
        atomic_compare_exchange_strong(&job->state, &(uint32_t){JOB_WAITING}, JOB_DROPPED);
    for (; job->state <= JOB_RUNNING && !self->is_cancelled; ptxjit_sleep_ms(1)) {
        double busy = ptxjit_unseen_busy_ms(self->child);
        if (busy < 0)
            return;
        if (has_stalled(&left, busy, self->board->running)) {
            if (is_awaited)
                cancel(self);
            return;
        }
    }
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

bool ptxjit_helper_fetch(const keyed_cache *cache, const cache_key *key, artifact *out,
                         double times[2]) {
    board_job *job = NULL;
    mutex_lock(&lock);
    helper_batch *batch = find_job(key, &job);
    if (batch)
        batch->users++;
    uint64_t name = ptxjit_hash(span_of(key->name));
    out->is_for_profile = number_set_has(&earlier_results[FOR_PROFILE], name);
    out->is_from_helper =
        out->is_for_profile || number_set_has(&earlier_results[FOR_GUESSES], name);
    mutex_unlock(&lock);
    if (batch) {
        if (batch->child)
            await(batch, job);
        uint32_t state = job->state;
        if (state == JOB_ON_BOARD)
            read_from_board(batch, job, key, out);
        out->is_from_helper = state > JOB_DROPPED;
        out->is_for_profile = out->is_from_helper && batch->board->purpose == FOR_PROFILE;
        if (out->is_from_helper && times)
            memcpy(times, (double[]){job->start_ms, job->end_ms}, 2 * sizeof *times);
        mutex_lock(&lock);
        batch->users--;
        sweep();
        mutex_unlock(&lock);
    }
    if (!out->code.size && cache->folder)
        ptxjit_error_free(ptxjit_cache_get(cache, key, 1, NULL, out));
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
