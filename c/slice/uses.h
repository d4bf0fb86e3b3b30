/* What each item refers to, read from its body on demand. Not thread-safe. */
#ifndef PTXJIT_SLICE_USES_H
#define PTXJIT_SLICE_USES_H

#include "slice/word_scan.h"

typedef struct item_uses {
    bool read;
    /* The items it names, in the order of first use. */
    index_list refers_to;
    /* It is or contains a .global variable. */
    bool holds_state;
    bool uses_const_bank;
    /* Why whatever reaches this item needs the whole module, or NULL. It is about `culprit`. */
    const char *hazard;
    span culprit;

    /* For an item that looks private, what the items read so far do with it. */
    bool referenced;
    bool escapes;
    bool all_users_read;

    /* The last item that referred to this one, plus 1, which keeps its list free of repeats. */
    uint32_t last_user;
} item_uses;

typedef struct use_index {
    const outline *module;
    item_uses *items;
    word_filter filter;
    node_list scratch;
    uint32_t searches;
    bool all_read;
} use_index;

/* These return false or NULL only when memory runs out, and may then be tried again. */
bool ptxjit_uses_init(use_index *self, const outline *module);
const item_uses *ptxjit_uses_of(use_index *self, uint32_t index);
bool ptxjit_uses_read_all(use_index *self);
/* Decides whether an item is a private constant that each unit may have a copy of. */
bool ptxjit_uses_decide_copy(use_index *self, uint32_t index, bool *copied);
void ptxjit_uses_free(use_index *self);

#endif
