/* The PTX that a compiler is given, and the way back from its lines to the user's. */
#ifndef PTXJIT_SLICE_UNIT_TEXT_H
#define PTXJIT_SLICE_UNIT_TEXT_H

#include "slice/unit_items.h"

typedef struct unit_text {
    /* A NUL follows it. It lies in `storage`, or is the source's own text. */
    span text;
    text_buffer storage;
    /* For each line, an offset in the same line of the source. Empty for the whole module. */
    index_list line_origins;
    /* The unit's kernels, by their places in the outline. */
    index_list kernels;
    /* The private constants that were given new numbers, by their items, in that order. */
    index_list renumbered;
} unit_text;

/* These fill a zeroed unit_text, and return false when memory runs out. Free it either way. */

/*
 * Writes a unit in canonical form: no comments, single spaces, and the names that a compiler
 * numbers by their place in the file numbered by first use. Edits elsewhere in the file leave it
 * the same.
 */
bool ptxjit_unit_text_write(unit_text *self, const outline *module, const unit_items *listed);
/* The module as it is, but for what the driver refuses. `terminated`: a NUL follows its text. */
bool ptxjit_unit_text_whole(unit_text *self, const outline *module, bool terminated);
/* Appends what a unit calls a variable. */
void ptxjit_unit_variable_name(text_buffer *out, const outline *module,
                               const index_list *renumbered, span name);
void ptxjit_unit_text_free(unit_text *self);

#endif
