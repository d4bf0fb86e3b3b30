/* The helper process. It compiles the jobs of one board, and ends. */
#include "cache/keyed_cache.h"
#include "os/clock.h"
#include "os/linux/room.h"
#include "os/linux/shared_file.h"
#include "os/linux/unseen_child.h"
#include "os/pool.h"
#include "os/shared_object.h"
#include "shim/job_board.h"

#include <stdio.h>

/* Generous for the compiler's memory, which follows a unit's size. */
enum {
    BYTES_FOR_ANY_JOB = 32 << 20,
    BYTES_FOR_A_BYTE_OF_PTX = 150,
    /* The helper takes at most one in so many of the bytes, and of the threads, that are left. */
    MEMORY_SHARE = 2,
    THREAD_SHARE = 4,
    RETRY_MS = 5
};

typedef struct helper {
    shared_file file;
    job_board *board;
    keyed_cache cache;
    /* Held by the one thread that is waiting for memory or a core. */
    os_mutex turn;
    _Atomic uint64_t bytes_promised;
} helper;

/* False if the job is no longer wanted, or would not fit even by itself. */
static bool await_room(helper *self, const board_job *job, uint64_t bytes, int *core) {
    for (; job->state == JOB_WAITING; ptxjit_sleep_ms(RETRY_MS)) {
        room left = ptxjit_room_read("");
        uint64_t promised = self->bytes_promised;
        if (promised + bytes > left.free_bytes / MEMORY_SHARE) {
            if (!promised)
                return false;
        } else if (self->board->is_awaited ||
                   (*core = ptxjit_core_claim(left.group, self->board->shared_cores)) >= 0) {
            self->bytes_promised += bytes;
            return true;
        }
    }
    return false;
}

static job_state hand_over(helper *self, board_job *job, const cache_key *key, artifact *made) {
    memcpy(made->made_by, self->board->compiler_identity, sizeof made->made_by);
    if (*self->cache.folder) {
        ptxjit_cache_put(&self->cache, key, made);
        /* A small cache may have evicted it at once. */
        if (ptxjit_cache_has(&self->cache, key, 1))
            return JOB_IN_CACHE;
    }
    text_buffer entry = {0};
    ptxjit_cache_entry_write(
        &entry, key,
        (cache_entry){span_of(made->made_by), .code = {made->code.data, made->code.size}});
    job->size = entry.size;
    job->offset = atomic_fetch_add(&self->board->end, entry.size);
    bool is_written = !entry.failed && ptxjit_shared_file_write(&self->file, job->offset,
                                                                (span){entry.data, entry.size});
    ptxjit_text_free(&entry);
    return is_written ? JOB_ON_BOARD : JOB_DROPPED;
}

static job_state compile(helper *self, board_job *job) {
    text_buffer input = {0};
    artifact made = {0};
    job_state state = JOB_DROPPED;
    if (ptxjit_shared_file_read(&self->file, job->offset, job->size, &input)) {
        ptxjit_shared_file_discard(&self->file, job->offset, job->size);
        const char *flags = ptxjit_text_view(&input);
        cache_key key;
        ptxjit_cache_key_of_flags(&key, span_skip((span){flags, input.size}, strlen(flags) + 1),
                                  flags);
        /* Another process of the same job may have got there first. */
        if (*self->cache.folder && ptxjit_cache_has(&self->cache, &key, 1))
            state = JOB_IN_CACHE;
        else if (ptxjit_driver_compiler_run(&key, self->board->newest_ptx, &made.code))
            state = hand_over(self, job, &key, &made);
    }
    artifact_free(&made);
    ptxjit_text_free(&input);
    return state;
}

static void run_job(void *owner, uint32_t number) {
    helper *self = owner;
    board_job *job = &self->board->jobs[number];
    uint64_t bytes = BYTES_FOR_ANY_JOB + BYTES_FOR_A_BYTE_OF_PTX * job->size;
    int core = -1;
    mutex_lock(&self->turn);
    bool has_room = await_room(self, job, bytes, &core);
    mutex_unlock(&self->turn);
    if (atomic_compare_exchange_strong(&job->state, &(uint32_t){JOB_WAITING},
                                       has_room ? JOB_RUNNING : JOB_DROPPED) &&
        has_room) {
        self->board->running++;
        job->state = compile(self, job);
        self->board->running--;
    }
    ptxjit_core_release(core);
    self->bytes_promised -= has_room ? bytes : 0;
}

static bool open_board(helper *self) {
    if (!ptxjit_shared_file_adopt(&self->file, TETHER_IN_CHILD, board_size(0)))
        return false;
    const job_board *start = self->file.mapped;
    if (memcmp(start->magic, BOARD_MAGIC, sizeof start->magic) != 0 ||
        !ptxjit_shared_file_adopt(&self->file, TETHER_IN_CHILD, board_size(start->job_count)))
        return false;
    self->board = self->file.mapped;
    return true;
}

/* The driver may have been updated under the program. */
static bool open_compiler(const job_board *board) {
    text_buffer why = {0};
    const driver_compiler *compiler = ptxjit_shared_object_open(board->compiler_path, &why)
                                          ? ptxjit_driver_compiler_loaded()
                                          : NULL;
    ptxjit_text_free(&why);
    return compiler &&
           strcmp(ptxjit_driver_compiler_identity(compiler), board->compiler_identity) == 0;
}

NEVER_INLINE static int run(void) {
    helper self = {.turn = OS_MUTEX_INIT};
    if (!open_board(&self)) {
        (void)fputs("this is ptxjit's shim, which is to be preloaded; see `ptxjit exec`\n", stderr);
        return EXIT_FAILURE;
    }
    const job_board *board = self.board;
    ptxjit_become_expendable();
    if (!board->is_awaited)
        ptxjit_become_idle();
    if (!open_compiler(board))
        return EXIT_FAILURE;
    self.cache = keyed_cache_in(board->cache_folder, board->cache_limit, board->cache_creation);
    uint64_t most = 1 + ptxjit_room_read("").free_threads / THREAD_SHARE;
    ptxjit_pool_run(board->threads < most ? board->threads : (uint32_t)most, board->job_count,
                    run_job, &self);
    return EXIT_SUCCESS;
}

PROGRAM_ENTRY void ptxjit_helper_main(void) {
    ptxjit_run_own_constructors();
    _Exit(run());
}
