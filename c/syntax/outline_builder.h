/* What the files that build an outline share. */
#ifndef PTXJIT_SYNTAX_OUTLINE_BUILDER_H
#define PTXJIT_SYNTAX_OUTLINE_BUILDER_H

#include "syntax/declaration.h"
#include "syntax/outline.h"

static inline void keep_whole(outline *self, span word, const char *why) {
    if (!self->obstacle.why)
        self->obstacle = remark_on(word, why);
}

/* False if memory ran out. */
static inline bool add_item_between(outline *self, uint32_t start, uint32_t end, item_kind kind) {
    item added = {
        .kind = kind, .start = start, .end = end, .first_binding = (uint32_t)self->bindings.count};
    bool everywhere = kind == ITEM_HEADER || kind == ITEM_KEPT;
    return (!everywhere || VECTOR_PUSH(&self->in_every_unit, (uint32_t)self->items.count)) &&
           VECTOR_PUSH(&self->items, added);
}

static inline uint32_t last_item(const outline *self) {
    return (uint32_t)self->items.count - 1;
}

/* These are for the newest item, and return false if memory ran out. */
bool ptxjit_outline_describe(outline *self, ptxjit_symbol *out, const qualifiers *of,
                             const node *declarator);
bool ptxjit_outline_add_signature(outline *self, const node *function, const node *name);

/* What the sections so far declare and refer to. It starts zeroed. */
typedef struct section_reader {
    name_map labels;
    VECTOR(span) references;
    node_list tree;
} section_reader;

/* False if memory ran out. */
bool ptxjit_outline_add_section(outline *self, section_reader *sections, const node *section);
/* Checks what the sections refer to, and frees the reader. */
void ptxjit_outline_end_sections(outline *self, section_reader *sections);

#endif
