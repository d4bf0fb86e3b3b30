/* The process's environment and the libraries it can open. */
#ifndef PTXJIT_OS_ENVIRONMENT_H
#define PTXJIT_OS_ENVIRONMENT_H

#include "base/text.h"

/* A variable's value. NULL if it is unset or empty, or if the program is set-user-ID. */
const char *ptxjit_environment_get(const char *name);
/* Whether it is 1. */
bool ptxjit_environment_is_on(const char *name);

/* Opens a shared library for good. On failure, appends the loader's reason to `why`. */
void *ptxjit_library_open(const char *file, text_buffer *why);
void *ptxjit_library_symbol(void *library, const char *name);
/* The file that a symbol came from, or NULL. */
const char *ptxjit_library_path(void *symbol);

#endif
