/* The disk cache, as a compiler that wraps another. */
#ifndef PTXJIT_CACHE_CACHING_COMPILER_H
#define PTXJIT_CACHE_CACHING_COMPILER_H

#include "cache/store.h"
#include "compile/compiler.h"

typedef struct caching_compiler {
    compiler base;
    /* Only its own entries count. Without one, any compiler's do, and a miss is NOT_FOUND. */
    compiler *inner;
    const char *folder;
    /* KEEP_EVERYTHING leaves eviction to the caller. */
    uint64_t limit;
    /* It starts as LEAVE_MISSING, which suits one that only reads. */
    folder_creation creation;
    /* Why the folder cannot be used, or NULL. It is borrowed. */
    ptxjit_error *trouble;

    os_mutex lock;
    bool has_listed;
    /* The bytes that may be written before the folder is listed again. */
    uint64_t room;
} caching_compiler;

/* It borrows its arguments, and holds nothing to free. */
caching_compiler ptxjit_caching_compiler(compiler *inner, const char *folder, uint64_t limit);
/* Whether there is a file for a job, which a compile may still find to be bad. */
bool ptxjit_cache_has_entry(const caching_compiler *self, const compile_job *job);

#endif
