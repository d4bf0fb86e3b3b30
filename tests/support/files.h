/* Reading test input. */
#ifndef TEST_SUPPORT_FILES_H
#define TEST_SUPPORT_FILES_H

#include <stddef.h>

/** A file's bytes and a NUL, for the caller to free, or NULL on failure. `size` may be NULL. */
char *test_read_file(const char *path, size_t *size);

#endif
