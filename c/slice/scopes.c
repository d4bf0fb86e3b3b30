#include "slice/scopes.h"

#include "syntax/declaration.h"
#include "syntax/parser.h"

#include <stdlib.h>

enum {
    MOST_DIGITS = 9
};

static name_map *map_of(scopes *self, const local_name *local) {
    return local->is_range ? &self->range_stems : &self->plain_names;
}

bool ptxjit_scopes_declare(scopes *self, span text, const node *declarator) {
    const node *range = find_child(declarator, NODE_RANGE);
    local_name local = {text_of(text, step_into(declarator)), .is_range = range != NULL};
    if (range) {
        uint64_t count = ptxjit_literal_value(text, step_into(range));
        local.range = count <= INT32_MAX ? (uint32_t)count : 0;
        /* The names of %r1<5> are spelled like some of %r<20>. */
        self->unsure |= !local.range || is_digit(local.name.data[local.name.size - 1]);
    }
    uint32_t number = (uint32_t)self->declared.count;
    uint32_t *innermost = ptxjit_name_map_entry(map_of(self, &local), local.name);
    if (!innermost)
        return false;
    local.hidden = *innermost;
    if (!VECTOR_PUSH(&self->declared, local) || !VECTOR_PUSH(&self->open, number))
        return false;
    *innermost = number;
    return true;
}

void ptxjit_scopes_leave(scopes *self, size_t open_count) {
    while (self->open.count > open_count) {
        const local_name *local = &self->declared.items[self->open.items[--self->open.count]];
        ptxjit_name_map_replace(map_of(self, local), local->name, local->hidden);
    }
}

/* A range hides only the names that it has: %r5 looks past an inner %r<3>. */
static uint32_t resolve_in_ranges(scopes *self, span name) {
    span stem = without_final_digits(name), digits = span_skip(name, stem.size);
    uint32_t found = digits.size ? ptxjit_name_map_get(&self->range_stems, stem) : NO_INDEX;
    if (found == NO_INDEX)
        return NO_INDEX;
    /* ptxas takes %r01 and %r4294967297 for %r1. */
    if (digits.size <= MOST_DIGITS && (digits.size == 1 || digits.data[0] != '0')) {
        uint32_t number = 0;
        for (size_t i = 0; i < digits.size; i++)
            number = number * 10 + (uint32_t)(digits.data[i] - '0');
        for (int depth = 0; depth <= MAX_NESTING; depth++) {
            if (found == NO_INDEX || number < self->declared.items[found].range)
                return found;
            found = self->declared.items[found].hidden;
        }
    }
    self->unsure = true;
    return NO_INDEX;
}

uint32_t ptxjit_scopes_resolve(scopes *self, span name) {
    uint32_t plain = ptxjit_name_map_get(&self->plain_names, name);
    uint32_t range = resolve_in_ranges(self, name);
    return plain == NO_INDEX || (range != NO_INDEX && range > plain) ? range : plain;
}

void ptxjit_scopes_free(scopes *self) {
    free(self->declared.items);
    free(self->open.items);
    ptxjit_name_map_free(&self->plain_names);
    ptxjit_name_map_free(&self->range_stems);
}
