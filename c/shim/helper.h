/*
 * Having a helper process compile, and collecting what it made. Nothing here fails a load: without
 * a result the driver compiles, as it would have.
 */
#ifndef PTXJIT_SHIM_HELPER_H
#define PTXJIT_SHIM_HELPER_H

#include "cache/cache_and_ptxas.h"
#include "shim/job_board.h"

/* The cache of a load's helpers. It borrows from the tools, and has no folder if there is none. */
keyed_cache ptxjit_helper_cache(cache_and_ptxas *tools, const ptxjit_options *options);

typedef struct batch_request {
    board_purpose purpose;
    /* What it is cancelled by. */
    const void *owner;
    const compiler_file *compiler;
    const keyed_cache *cache;
    const ptxjit_options *options;
    size_t most_jobs;
    /* Or 0 for as many as there are cores to spare. The options' count wins. */
    uint32_t most_threads;
} batch_request;

/* The jobs of one helper. */
typedef struct helper_batch helper_batch;

/* NULL if there can be no further helper now. */
helper_batch *ptxjit_batch_new(const batch_request *request);
/* Leaves out a job that the cache or another helper has. */
void ptxjit_batch_add(helper_batch *self, const cache_key *key, uint32_t split_threads);
/* Has the helper find its own jobs, by entries of a profile. */
void ptxjit_batch_add_entries(helper_batch *self, span entries, ptxjit_arch target, span notes,
                              const char *notes_name);

typedef struct started_batch {
    board_purpose purpose;
    /* No helper was started if either is 0. */
    uint32_t jobs, threads;
} started_batch;

/* Takes over the batch. */
started_batch ptxjit_batch_start(helper_batch *self);
/* Kills the owner's helpers, and drops what no cache has. */
void ptxjit_batch_cancel(const void *owner);

/* Whether the cache has it, or a helper has or will have it. */
bool ptxjit_helper_has(const keyed_cache *cache, const cache_key *key);
/*
 * Fills an empty `out` from a helper or the cache. It waits for a job that is making progress.
 * `times` may be NULL, and else gets when a helper of this process began and ended the compile.
 */
bool ptxjit_helper_fetch(const keyed_cache *cache, const cache_key *key, artifact *out,
                         double times[2]);
/* For the end of the process. */
void ptxjit_helpers_end(void);

#endif
