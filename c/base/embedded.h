/* Files that the build puts into the library: c/cuda/headers, and on Linux "watcher.so". */
#ifndef PTXJIT_BASE_EMBEDDED_H
#define PTXJIT_BASE_EMBEDDED_H

#include "base/span.h"

/* By its name without a folder. A NUL follows it. Its `data` is NULL if there is no such file. */
span ptxjit_embedded_file(const char *name);
/* Calls `visit` for each. */
void ptxjit_embedded_files(void (*visit)(void *data, const char *name, span contents), void *data);

#endif
