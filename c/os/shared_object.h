/* Shared libraries that are opened at run time. */
#ifndef PTXJIT_OS_SHARED_OBJECT_H
#define PTXJIT_OS_SHARED_OBJECT_H

#include "base/text.h"

/* Opens one for good. On failure, appends the loader's reason to `why`. */
void *ptxjit_shared_object_open(const char *file, text_buffer *why);
void *ptxjit_shared_object_symbol(void *object, const char *name);
/* The file that a symbol came from, or NULL. */
const char *ptxjit_shared_object_path(void *symbol);

#endif
