/*
 * All that a program and its helper share: the start of a file in memory. The jobs' flags and texts
 * follow it, and then the results that no disk cache took. Neither side ever waits for a lock.
 */
#ifndef PTXJIT_SHIM_JOB_BOARD_H
#define PTXJIT_SHIM_JOB_BOARD_H

#include "os/folder.h"
#include "os/linux/helper_process.h"
#include "shim/driver_compiler.h"

#include <stdatomic.h>

/* The shim's file may have been replaced by another version since the program loaded it. */
#define BOARD_MAGIC "ptxjit board 1"

enum {
    LONGEST_CACHE_PATH = 4096
};

typedef enum job_state {
    JOB_WAITING,
    JOB_RUNNING,
    /* It failed, or the program came to it first. */
    JOB_DROPPED,
    JOB_IN_CACHE,
    JOB_ON_BOARD,
} job_state;

typedef struct board_job {
    _Atomic uint32_t state;
    /* Its cache key's. */
    char name[ENTRY_NAME_SIZE];
    /* The key's flags with a NUL, and its text. Once it is on the board, its cache entry. */
    uint64_t offset, size;
} board_job;

typedef struct job_board {
    char magic[sizeof BOARD_MAGIC];
    char compiler_path[LONGEST_COMPILER_PATH];
    char compiler_identity[IDENTITY_SIZE];
    uint32_t newest_ptx;
    /* Empty without a cache. */
    char cache_folder[LONGEST_CACHE_PATH];
    uint64_t cache_limit;
    folder_creation cache_creation;

    /* The program is waiting for every job, so they keep its priority. */
    bool is_awaited;
    uint32_t threads;
    /* How many cores all helpers together may use for what nobody waits for. */
    uint32_t shared_cores;
    atomic_uint running;
    _Atomic uint64_t end;
    uint32_t job_count;
    board_job jobs[];
} job_board;

static inline size_t board_size(size_t job_count) {
    return sizeof(job_board) + job_count * sizeof(board_job);
}

/* helper_main.c: where the shim's file starts when it is run as a program. */
PROGRAM_ENTRY void ptxjit_helper_main(void);

#endif
