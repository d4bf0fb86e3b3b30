/*
 * What a compiler found at each path that it asked for: a file's contents, or that there was none.
 * While all of that holds, the same job gives the same code. docs/cache.md has the format.
 */
#ifndef PTXJIT_CACHE_MANIFEST_H
#define PTXJIT_CACHE_MANIFEST_H

#include "base/string_list.h"
#include "os/file_calls.h"

/* Paths are kept relative to these, so that a cache serves a project that has been moved. */
typedef struct path_roots {
    /* It ends in a slash. */
    const char *working_folder;
    const string_list *toolkit_folders;
    /* GCC's `#pragma once` takes two copies with the same modification time for one file. */
    bool merges_copies;
} path_roots;

/* The compiler has made relative paths absolute, so the manifest holds only in that folder. */
#define CALL_IN_FOLDER 'w'

typedef struct manifest_doubts {
    /* A file that changed under the compiler, or that can be read only once. It is in the log. */
    const char *unsteady_file;
    bool read_clock;
    /* A file that is not the toolkit's has __DATE__ or __TIME__, if only in a comment. */
    bool names_clock;
} manifest_doubts;

/* Appends to a log of file calls, with the file's present stamp. */
void ptxjit_note_file_call(text_buffer *calls, char call, const char *path,
                           const path_roots *roots);
/* Leaves out the paths that start with `ignored`, unless that is NULL. */
void ptxjit_manifest_make(text_buffer *out, span calls, const char *ignored,
                          const path_roots *roots, manifest_doubts *doubts);
/* OK, SOURCE_CHANGED or OUT_OF_MEMORY. `stamps` differs after a file was changed and changed back.
 */
uint32_t ptxjit_manifest_check(span manifest, const path_roots *roots, uint64_t *stamps);
/* Adds the absolute path of each file that was read. */
void ptxjit_manifest_list(span manifest, const path_roots *roots, string_list *out, arena *memory);

static inline bool names_clock(span text) {
    return span_contains(text, "__TIME__") || span_contains(text, "__DATE__");
}

#endif
