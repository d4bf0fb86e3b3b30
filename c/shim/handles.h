/*
 * The program's handles that the shim knows something about. All are the driver's own, since its
 * private calls may be given them too. One that stands for a sliced module is an empty module.
 */
#ifndef PTXJIT_SHIM_HANDLES_H
#define PTXJIT_SHIM_HANDLES_H

#include "shim/explain.h"
#include "shim/sliced.h"

typedef enum handle_kind {
    /* These two own their sliced module. */
    SLICED_MODULE,
    SLICED_LIBRARY,
    /* What cuLibraryGetModule gave for a sliced library. */
    MODULE_OF_LIBRARY,
    /* A library that went to the driver, which reports a bad image only at a lookup. */
    PASSED_LIBRARY,
} handle_kind;

typedef struct known_handle {
    void *handle;
    handle_kind kind;
    sliced_module *sliced;
    /* A module's, and NULL for a library. */
    cu_context context;
    passed_load *passed;
    /* For free(): what the driver got in the place of the program's image. */
    void *own_image;
    uint64_t added_at;
    struct known_handle *next;
} known_handle;

/* For free(), until it is added. NULL if memory ran out. */
known_handle *ptxjit_handle_new(known_handle facts);
/* Takes over a record, which replaces what was known of the address. */
void ptxjit_handles_add(known_handle *record, void *handle);
/* A copy of what is known, whose `handle` is NULL if that is nothing. */
known_handle ptxjit_handles_find(const void *handle);

/*
 * An unload takes the record out first, since another thread may get the same address as soon as
 * the driver is done. The second call frees it, or puts it back if the unload failed.
 */
known_handle *ptxjit_handles_take(const void *handle);
cu_result ptxjit_handles_settle(known_handle *taken, cu_result unloading);
/* For an address that the driver has given out anew. */
void ptxjit_handles_forget(const void *handle);

bool ptxjit_handles_exist(void);
/* A moment, which tells the handles that exist now from later ones. */
uint64_t ptxjit_handles_now(void);
void ptxjit_handles_move_context(cu_context from, cu_context to);
void ptxjit_handles_forget_context(cu_context context, uint64_t before);

typedef VECTOR(known_handle) handle_list;
/* Copies the sliced ones that `wanted` picks. Each keeps its module alive until the list is freed.
 */
bool ptxjit_handles_select(bool (*wanted)(const sliced_module *, const void *), const void *data,
                           handle_list *out);
void ptxjit_handle_list_free(handle_list *list);

#endif
