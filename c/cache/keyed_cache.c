#include "cache/keyed_cache.h"

#include <stdio.h>

enum {
    /* A full cache is trimmed by this fraction more, so that not every entry means a listing. */
    HEADROOM_DIVISOR = 8
};

/* False if memory ran out, which leaves `out` as it was. */
static bool take_log_and_symbols(const cache_entry *entry, artifact *out) {
    out->log = entry->log.size ? strndup(entry->log.data, entry->log.size) : NULL;
    text_append(&out->symbols, entry->symbols);
    if ((out->log || !entry->log.size) && !out->symbols.failed)
        return true;
    artifact_free(out);
    return false;
}

/* Leaves `out` empty on a miss. `identity` is that of the compiler wanted, or NULL for any. */
static ptxjit_status read_entry(const cache_store *store, const cache_key *key,
                                const char *identity, artifact *out, ptxjit_error **error) {
    cache_hit hit = {0};
    ptxjit_status status = ptxjit_store_get(store, key, &hit, error);
    if (hit.entry.code.size && (!identity || span_is(hit.entry.compiler, identity)) &&
        take_log_and_symbols(&hit.entry, out)) {
        (void)snprintf(out->made_by, sizeof out->made_by, "%.*s", SPAN_FORMAT(hit.entry.compiler));
        memmove(hit.file.data, hit.entry.code.data, hit.entry.code.size);
        hit.file.size = hit.entry.code.size;
        out->code = hit.file;
        out->from_cache = true;
    } else {
        ptxjit_text_free(&hit.file);
    }
    return status;
}

static ptxjit_status open_store(const keyed_cache *self, cache_store *store,
                                folder_creation creation, ptxjit_error **error) {
    *store = (cache_store){0};
    return self->trouble ? ptxjit_fail_again(error, self->trouble)
                         : ptxjit_store_open(store, self->folder, creation, error);
}

ptxjit_error *ptxjit_cache_get(const keyed_cache *self, const cache_key *keys, size_t count,
                               const char *identity, artifact *out) {
    ptxjit_error *trouble = NULL;
    cache_store store;
    if (open_store(self, &store, LEAVE_MISSING, &trouble) == PTXJIT_STATUS_OK)
        for (size_t i = 0; store_exists(&store) && i < count && !out->from_cache; i++)
            read_entry(&store, &keys[i], identity, out, trouble ? NULL : &trouble);
    ptxjit_store_close(&store);
    return trouble;
}

static ptxjit_status make_room(keyed_cache *self, const cache_store *store, uint64_t written,
                               ptxjit_error **error) {
    if (self->has_listed && written <= self->room) {
        self->room -= written;
        return PTXJIT_STATUS_OK;
    }
    cache_usage usage = {0};
    uint64_t headroom = self->has_listed ? self->limit / HEADROOM_DIVISOR : 0;
    TRY(ptxjit_store_trim(store, self->limit - headroom, &usage, error));
    self->has_listed = true;
    self->room = self->limit - usage.bytes;
    return PTXJIT_STATUS_OK;
}

void ptxjit_cache_put(keyed_cache *self, const cache_key *key, artifact *made) {
    cache_entry entry = {span_of(made->made_by),
                         {made->code.data, made->code.size},
                         span_of(made->log ? made->log : ""),
                         {made->symbols.data, made->symbols.size}};
    cache_store store;
    if (open_store(self, &store, self->creation, &made->not_kept) == PTXJIT_STATUS_OK &&
        ptxjit_store_put(&store, key, entry, &made->not_kept) == PTXJIT_STATUS_OK &&
        self->limit != KEEP_EVERYTHING) {
        mutex_lock(&self->lock);
        make_room(self, &store, ptxjit_cache_entry_size(key, entry), &made->not_kept);
        mutex_unlock(&self->lock);
    }
    ptxjit_store_close(&store);
}

bool ptxjit_cache_has(const keyed_cache *self, const cache_key *keys, size_t count) {
    cache_store store;
    bool found = false;
    if (open_store(self, &store, LEAVE_MISSING, NULL) == PTXJIT_STATUS_OK)
        for (size_t i = 0; store_exists(&store) && i < count && !found; i++)
            found = ptxjit_folder_has(&store.folder, keys[i].name);
    ptxjit_store_close(&store);
    return found;
}
