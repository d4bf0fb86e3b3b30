/* The disk cache, as a compiler that wraps another. */
#ifndef PTXJIT_CACHE_CACHING_COMPILER_H
#define PTXJIT_CACHE_CACHING_COMPILER_H

#include "cache/keyed_cache.h"
#include "compile/compiler.h"

typedef struct caching_compiler {
    compiler base;
    /* Only its own entries count. Without one, any compiler's do, and a miss is NOT_FOUND. */
    compiler *inner;
    keyed_cache cache;
} caching_compiler;

/* It borrows its arguments, and holds nothing to free. */
caching_compiler ptxjit_caching_compiler(compiler *inner, keyed_cache cache);
/* Whether there is a file for a job, which a compile may still find to be bad. */
bool ptxjit_cache_has_entry(const caching_compiler *self, const compile_job *job);

#endif
