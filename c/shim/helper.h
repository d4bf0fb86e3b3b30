/*
 * Having a helper process compile, and collecting what it made. Nothing here fails a load: without
 * a result the driver compiles, as it would have.
 */
#ifndef PTXJIT_SHIM_HELPER_H
#define PTXJIT_SHIM_HELPER_H

#include "cache/load_tools.h"

/* An artifact's maker, if a helper of this process compiled it. */
#define MADE_BY_HELPER "helper"

/* The cache of a load's helpers. It borrows from the tools, and has no folder if there is none. */
keyed_cache ptxjit_helper_cache(load_tools *tools, const ptxjit_options *options);
/* Makes a key that only this driver's compiler fills. False if that cannot be called. */
bool ptxjit_helper_key(cache_key *out, span text, ptxjit_arch arch, const jit_settings *jit,
                       bool is_relocatable);

/* The jobs of one helper. */
typedef struct helper_batch helper_batch;

/* NULL if there can be no further helper now. */
helper_batch *ptxjit_batch_new(const keyed_cache *cache, size_t most_jobs);
/* Leaves out a job that the cache has. */
void ptxjit_batch_add(helper_batch *self, const cache_key *key);

typedef struct started_batch {
    /* 0 if no helper was started. */
    uint64_t number;
    uint32_t jobs, threads;
} started_batch;

/* Takes over the batch. `threads` is the user's setting, or 0. */
started_batch ptxjit_batch_start(helper_batch *self, uint32_t threads, bool is_awaited);
/* Kills its helper, and drops what no cache has. Takes 0. */
void ptxjit_batch_cancel(uint64_t number);

/* Fills an empty `out` from a helper or the cache. It waits for a job that is making progress. */
bool ptxjit_helper_fetch(const keyed_cache *cache, const cache_key *key, artifact *out);
/* For the end of the process. */
void ptxjit_helpers_end(void);

#endif
