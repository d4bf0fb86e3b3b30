#include "allocations.h"

#include <stdatomic.h>

static atomic_size_t allocations;

size_t allocation_count(void) {
    return allocations;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): these are parts of a declarator */
#define WRAP(result, name, parameters, arguments)                                                  \
    result __real_##name parameters;                                                               \
    result __wrap_##name parameters {                                                              \
        allocations++;                                                                             \
        return __real_##name arguments;                                                            \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

/* CMakeLists.txt has the same list. */
WRAP(void *, malloc, (size_t size), (size))
WRAP(void *, calloc, (size_t count, size_t size), (count, size))
WRAP(void *, realloc, (void *memory, size_t size), (memory, size))
WRAP(int, posix_memalign, (void **out, size_t alignment, size_t size), (out, alignment, size))
WRAP(char *, strdup, (const char *text), (text))
WRAP(char *, strndup, (const char *text, size_t size), (text, size))
