#include "cache/lookup.h"

#include "os/environment.h"

static bool is_wanted(const program *code) {
    return !code->options->without_disk_cache && !code->for_linking &&
           !ptxjit_environment_is_on("PTXJIT_CACHE_DISABLE") &&
           !ptxjit_environment_is_on("CUDA_FORCE_PTX_JIT");
}

bool ptxjit_cache_may_be_used(const program *code) {
    if (!is_wanted(code))
        return false;
    cache_store store;
    ptxjit_store_open(&store, code->options, false, NULL);
    bool exists = store_exists(&store);
    ptxjit_store_close(&store);
    return exists || code->options->allow_ptxas;
}

static void note(text_buffer *notes, const char *outcome, ptxjit_error *trouble) {
    if (trouble)
        ptxjit_text_printf(notes, "%s: %s\n", outcome, ptxjit_error_message(trouble));
    ptxjit_error_free(trouble);
}

/* A cache that was warmed for sm_90a serves an sm_90 GPU too. */
static bool try_suffixes(const cache_store *store, const program *code, span text, cache_hit *hit,
                         text_buffer *notes) {
    const ptxjit_arch wanted = program_compile_arch(code);
    const uint32_t suffixes[] = {wanted.suffix, 'a', 'f'};
    uint64_t text_hash = ptxjit_cache_hash(text);
    for (size_t i = 0; i < COUNT_OF(suffixes) && !hit->entry.cubin.size; i++) {
        if (i && (suffixes[i] == wanted.suffix || code->target.suffix))
            continue;
        cache_key key;
        ptxjit_cache_key_make(&key, text, text_hash, (ptxjit_arch){wanted.number, suffixes[i]},
                              &code->jit);
        ptxjit_error *trouble = NULL;
        ptxjit_text_free(&hit->file);
        ptxjit_store_get(store, &key, hit, &trouble);
        note(notes, "the disk cache was not used", trouble);
    }
    return hit->entry.cubin.size;
}

bool ptxjit_cache_look_up(const program *code, span text, cache_hit *hit, text_buffer *notes) {
    if (!is_wanted(code))
        return false;
    cache_store store;
    ptxjit_error *trouble = NULL;
    bool found = ptxjit_store_open(&store, code->options, false, &trouble) == PTXJIT_STATUS_OK &&
                 store_exists(&store) &&
                 ptxjit_program_check_ptxas(code, &trouble) == PTXJIT_STATUS_OK &&
                 try_suffixes(&store, code, text, hit, notes);
    note(notes, "the disk cache was not used", trouble);
    ptxjit_store_close(&store);
    return found;
}

static ptxjit_status keep(cache_store *store, const program *code, span text, cache_entry entry,
                          ptxjit_error **error) {
    uint64_t limit = 0;
    TRY(ptxjit_store_open(store, code->options, true, error));
    TRY(ptxjit_store_find_limit(code->options, &limit, error));
    cache_key key;
    ptxjit_cache_key_make(&key, text, ptxjit_cache_hash(text), program_compile_arch(code),
                          &code->jit);
    TRY(ptxjit_store_put(store, &key, entry, error));
    return ptxjit_store_trim(store, limit, &(cache_usage){0}, error);
}

void ptxjit_cache_keep(const program *code, span text, cache_entry entry, text_buffer *notes) {
    if (!is_wanted(code))
        return;
    cache_store store;
    ptxjit_error *trouble = NULL;
    keep(&store, code, text, entry, &trouble);
    note(notes, "the disk cache was not updated", trouble);
    ptxjit_store_close(&store);
}
