/* Getting and putting compiled code by its key, within the size limit. Any thread may use one. */
#ifndef PTXJIT_CACHE_KEYED_CACHE_H
#define PTXJIT_CACHE_KEYED_CACHE_H

#include "cache/store.h"

/* It borrows what it points to, and holds nothing to free. */
typedef struct keyed_cache {
    const char *folder;
    /* KEEP_EVERYTHING leaves eviction to the caller. */
    uint64_t limit;
    /* LEAVE_MISSING suits one that only reads. */
    folder_creation creation;
    /* Why the folder cannot be used, or NULL. */
    ptxjit_error *trouble;

    os_mutex lock;
    bool has_listed;
    /* The bytes that may be written before the folder is listed again. */
    uint64_t room;
} keyed_cache;

static inline keyed_cache keyed_cache_in(const char *folder, uint64_t limit,
                                         folder_creation creation) {
    return (keyed_cache){folder, limit, creation, .lock = OS_MUTEX_INIT};
}

/*
 * Fills an empty `out` from the first key that has an entry by the compiler `identity`, or by any
 * if that is NULL. Returns the first trouble that it met, for the caller to free, or NULL.
 */
ptxjit_error *ptxjit_cache_get(const keyed_cache *self, const cache_key *keys, size_t count,
                               const char *identity, artifact *out);
/* Trouble goes to `made->not_kept`. */
void ptxjit_cache_put(keyed_cache *self, const cache_key *key, artifact *made);
/* Whether there is a file for one of the keys, which may still turn out to be bad. */
bool ptxjit_cache_has(const keyed_cache *self, const cache_key *keys, size_t count);

#endif
