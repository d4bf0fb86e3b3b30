/* Reads cache entries by docs/cache.md alone. It shares no code with the library. */
#ifndef TEST_SUPPORT_ENTRY_FORMAT_H
#define TEST_SUPPORT_ENTRY_FORMAT_H

#include "scratch.h"

typedef struct documented_entry {
    file_bytes file;
    /** Copies, which are owned and end in a NUL. */
    file_bytes cubin, compiler, flags, text;
} documented_entry;

uint64_t documented_hash(const char *bytes, size_t size);
/** Fails the test unless the file's layout, checksum and name are right. */
documented_entry read_documented_entry(const char *path);

#endif
