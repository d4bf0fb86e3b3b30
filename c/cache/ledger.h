/* The digests that the cache's keys are made of. */
#ifndef PTXJIT_CACHE_LEDGER_H
#define PTXJIT_CACHE_LEDGER_H

#include "base/string_list.h"
#include "compile/compiler.h"
#include "os/sha256.h"

static inline digest digest_of(span bytes) {
    digest result;
    ptxjit_sha256(bytes.data, bytes.size, result.bytes);
    return result;
}

/* A ledger lists what goes into a digest. No two lists of entries give the same bytes. */
static inline void ledger_add(text_buffer *ledger, span entry) {
    uint64_t size = entry.size;
    text_append(ledger, (span){(const char *)&size, sizeof size});
    text_append(ledger, entry);
}

static inline void ledger_add_digest(text_buffer *ledger, digest entry) {
    ledger_add(ledger, (span){(const char *)entry.bytes, sizeof entry.bytes});
}

static inline void ledger_add_list(text_buffer *ledger, const string_list *list) {
    uint64_t count = list->count;
    ledger_add(ledger, (span){(const char *)&count, sizeof count});
    for (size_t i = 0; i < list->count; i++)
        ledger_add(ledger, span_of(list->items[i]));
}

/* Frees the ledger. False if memory had run out. */
static inline bool ledger_close(text_buffer *ledger, digest *out) {
    bool is_whole = !ledger->failed;
    *out = digest_of((span){ptxjit_text_view(ledger), is_whole ? ledger->size : 0});
    ptxjit_text_free(ledger);
    return is_whole;
}

#endif
