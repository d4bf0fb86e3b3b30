/* What each item of a module refers to, read from every body. */
#ifndef PTXJIT_SLICE_USES_H
#define PTXJIT_SLICE_USES_H

#include "syntax/outline.h"

/* The ways in which an item cannot be copied into several units. */
typedef enum tie {
    /* It takes part in calls through pointers, which ptxas plans for the module as a whole. */
    TIE_POINTERS,
    /* It is in the bank of .const variables, or reads that without naming one. */
    TIE_CONST_BANK,
    /* It is or declares a variable that outlives a launch. */
    TIE_STATE,
    TIE_COUNT
} tie;

typedef struct item_uses {
    /* The items it names, in the order of first use. */
    index_list refers_to;
    /* Each says what causes the tie, or has no `why`. */
    remark ties[TIE_COUNT];
    /* For an item that looks private: whether any names it, and does more than read it. */
    bool referenced;
    bool escapes;
    /* The last item that referred to this one, plus 1, which keeps its list free of repeats. */
    uint32_t last_user;
} item_uses;

typedef struct module_uses {
    item_uses *items;
    size_t count;
    /* The first thing that keeps the module from being cut. Nothing is read after it. */
    remark obstacle;
    bool has_const_in_function;
    /* A .loc reaches a debug string by an offset. */
    bool needs_all_debug_strings;
} module_uses;

/* Fills a zeroed `self`, which is to be freed whatever the result. False if memory ran out. */
bool ptxjit_uses_read(module_uses *self, const outline *module);
void ptxjit_uses_free(module_uses *self);

#endif
