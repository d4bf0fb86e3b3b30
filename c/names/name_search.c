#include "names/name_search.h"

#include "base/bytes.h"
#include "names/demangle.h"
#include "names/name_advice.h"
#include "syntax/outline.h"

#include <stdlib.h>

/* Enough of a name to rule it out without demangling it again. */
typedef struct name_digest {
    bool is_known;
    uint64_t base;
    uint64_t arguments;
    uint64_t params;
} name_digest;

typedef struct search {
    name_question question;
    const char *instead;
    search_memory *memory;
    uint32_t place;
    ptxjit_status status;
    ptxjit_error **error;
} search;

/* 0 stands for a list that others than its equal can match: none at all, or one with an address. */
static uint64_t hash_of_list(span list) {
    return !list.size || memchr(list.data, '&', list.size) ? 0 : ptxjit_name_hash(list);
}

static name_digest digest_of(const cpp_name *name) {
    return (name_digest){true, ptxjit_name_hash(name->base), hash_of_list(name->arguments),
                         hash_of_list(name->params)};
}

static bool may_be_same(uint64_t a, uint64_t b) {
    return !a || !b || a == b;
}

static bool may_match(const cpp_name *wanted, name_digest of_wanted, const char *symbol,
                      name_digest known) {
    /* A symbol spells its base name out. */
    if (!known.is_known)
        return memmem(symbol, strlen(symbol), wanted->base.data, wanted->base.size) != NULL;
    return known.base == of_wanted.base && may_be_same(known.arguments, of_wanted.arguments) &&
           may_be_same(known.params, of_wanted.params);
}

/* False if memory ran out. */
static bool find_matches(const search *self, index_list *found) {
    const symbol_list *list = self->question.list;
    const cpp_name *wanted = &self->question.wanted;
    name_digest of_wanted = digest_of(wanted), *digests = self->memory->digests;
    name_match best = INNER_MATCH;
    for (uint32_t i = 0; wanted->base.size && i < list->count; i++) {
        const char *symbol = list->symbol_at(list->owner, i);
        if (!symbol || !may_match(wanted, of_wanted, symbol, digests[i]))
            continue;
        cpp_name name;
        bool was_read = ptxjit_read_symbol_name(&name, symbol);
        name_match match = ptxjit_cpp_name_match(wanted, &name);
        digests[i] = was_read ? digest_of(&name) : digests[i];
        ptxjit_cpp_name_free(&name);
        if (match > best) {
            best = match;
            found->count = 0;
        }
        if (!was_read || (match == best && !VECTOR_PUSH(found, i)))
            return false;
    }
    return true;
}

/* False if memory ran out. */
static bool remember(search *self, uint32_t place) {
    span name = span_of(self->question.name);
    name.data = ptxjit_arena_string(&self->memory->names, name.data, name.size);
    uint32_t *answer = name.data ? ptxjit_name_map_entry(&self->memory->answers, name) : NULL;
    if (answer)
        self->place = *answer = place;
    return answer != NULL;
}

static ptxjit_status answer(search *self, index_list *found, ptxjit_error **error) {
    if (!self->memory->digests)
        self->memory->digests = calloc(self->question.list->count + 1, sizeof(name_digest));
    if (!ptxjit_cpp_name_read(&self->question.wanted, self->question.name) ||
        !self->memory->digests || !find_matches(self, found))
        return fail_memory(error);
    if (found->count == 1)
        return remember(self, found->items[0]) ? PTXJIT_STATUS_OK : fail_memory(error);
    return found->count ? ptxjit_fail_ambiguous(&self->question, found, error)
                        : ptxjit_fail_unknown(&self->question, self->instead, error);
}

static void run_search(void *data) {
    search *self = data;
    index_list found = {0};
    self->status = answer(self, &found, self->error);
    ptxjit_cpp_name_free(&self->question.wanted);
    free(found.items);
}

ptxjit_status ptxjit_search_names(const symbol_list *list, const char *name, const char *instead,
                                  uint32_t *place, ptxjit_error **error) {
    search self = {
        {.list = list, .name = name}, instead, (search_memory *)list->memory, .error = error};
    mutex_lock(&self.memory->lock);
    self.place = ptxjit_name_map_get(&self.memory->answers, span_of(name));
    if (self.place == NO_INDEX && !ptxjit_demangle_many(run_search, &self))
        self.status = FAIL(error, PTXJIT_STATUS_OUT_OF_MEMORY,
                           "cannot start a thread to look for `%s`", name);
    mutex_unlock(&self.memory->lock);
    *place = self.place;
    return self.status;
}

void ptxjit_search_memory_free(search_memory *self) {
    ptxjit_name_map_free(&self->answers);
    ptxjit_arena_free(&self->names);
    free(self->digests);
}

static ptxjit_status hand_out_name(const char *symbol, ptxjit_bytes **out, ptxjit_error **error) {
    text_buffer name = {0};
    ptxjit_demangle(&name, symbol);
    return ptxjit_bytes_from_text(&name, out, error);
}

ptxjit_status ptxjit_signature_cpp_name(const ptxjit_signature *signature, ptxjit_bytes **out,
                                        ptxjit_error **error) {
    REQUIRE_OUT(out);
    REQUIRE(signature);
    return hand_out_name(signature->name, out, error);
}

ptxjit_status ptxjit_symbol_cpp_name(const ptxjit_symbol *symbol, ptxjit_bytes **out,
                                     ptxjit_error **error) {
    REQUIRE_OUT(out);
    REQUIRE(symbol);
    return hand_out_name(symbol->name, out, error);
}
