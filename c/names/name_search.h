/* Finding a kernel or a variable by its name in the source code. */
#ifndef PTXJIT_NAMES_NAME_SEARCH_H
#define PTXJIT_NAMES_NAME_SEARCH_H

#include "base/arena.h"
#include "base/error.h"
#include "base/name_map.h"
#include "os/thread.h"
#include "ptxjit/arch.h"

/* What the searches of one list have learned. A zeroed one is empty, and any thread may use it. */
typedef struct search_memory {
    os_mutex lock;
    /* From each name that was found to its place. */
    name_map answers;
    arena names;
    /* One for each symbol, or NULL before the first search. */
    struct name_digest *digests;
} search_memory;

typedef struct symbol_list {
    const char *file;
    /* "kernel" or "variable". */
    const char *noun;
    /* What the code was built for. Its number may be 0. */
    ptxjit_arch target;
    size_t count;
    /* The symbol at a place, or NULL for one that is not to be found. */
    const char *(*symbol_at)(const void *owner, size_t place);
    const void *owner;
    /* It changes also behind a const owner. */
    const search_memory *memory;
} symbol_list;

/* For a name that is none of the symbols. `instead` says what else has that symbol, or is NULL. */
ptxjit_status ptxjit_search_names(const symbol_list *list, const char *name, const char *instead,
                                  uint32_t *place, ptxjit_error **error);
void ptxjit_search_memory_free(search_memory *self);

#endif
