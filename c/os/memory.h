/* Memory for megabytes of text, where page faults cost more than the copy that causes them. */
#ifndef PTXJIT_OS_MEMORY_H
#define PTXJIT_OS_MEMORY_H

#include "base/span.h"

/* Like malloc, with huge pages where they fit. The block may be passed to realloc and free. */
void *ptxjit_memory_alloc_large(size_t size);
/* The same for a block that is about to be filled to its end, whose pages are mapped at once. */
void *ptxjit_memory_alloc_mapped(size_t size);
/* A copy in such a block, followed by a NUL. NULL if memory ran out. */
char *ptxjit_memory_copy_text(span text);

#endif
