/* Which of a function's own declarations a name stands for, by the rules that ptxas follows. */
#ifndef PTXJIT_SLICE_SCOPES_H
#define PTXJIT_SLICE_SCOPES_H

#include "base/name_map.h"
#include "syntax/tree.h"

/* A declared name, or a range of names such as %r<9>. */
typedef struct local_name {
    span name;
    uint32_t range;
    /* The declaration of the same name or stem that this one hides, or NO_INDEX. */
    uint32_t hidden;
    bool is_range;
} local_name;

/* A zeroed one is empty. */
typedef struct scopes {
    /* Every declaration so far. Its place here is its number. */
    VECTOR(local_name) declared;
    /* Those still in scope, innermost last. */
    index_list open;
    name_map plain_names;
    name_map range_stems;
    /* Set once a name may have stood for another declaration than the one it was taken for. */
    bool unsure;
} scopes;

/* Declares the name of a NODE_DECLARATOR from here on. False if memory ran out. */
bool ptxjit_scopes_declare(scopes *self, span text, const node *declarator);
/* Ends a block that began when `open` had `open_count` declarations. */
void ptxjit_scopes_leave(scopes *self, size_t open_count);
/* The number of the innermost declaration of a name, or NO_INDEX if the function has none. */
uint32_t ptxjit_scopes_resolve(scopes *self, span name);
void ptxjit_scopes_free(scopes *self);

#endif
