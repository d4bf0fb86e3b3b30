/* NVRTC for Windows garbles a path that is not ASCII, so it is given another name for each. */
#ifndef PTXJIT_OS_PLAIN_PATHS_H
#define PTXJIT_OS_PLAIN_PATHS_H

#include "base/string_list.h"
#include "base/text.h"

/* A zeroed one is empty. */
typedef struct plain_paths {
    /* What NVRTC is given in place of the source's name and the flags. */
    const char *name;
    string_list flags;
    /* A path that has no plain name, or NULL. */
    const char *refused;

    /* Each plain name, and then the path that it stands for. */
    string_list pairs;
    arena strings;
} plain_paths;

/* False if memory ran out. Free it whatever the result. */
bool ptxjit_plain_paths_make(plain_paths *self, const char *name, const string_list *flags);
/* Appends a log, with the user's own paths in it again. */
void ptxjit_plain_paths_restore(const plain_paths *self, const char *log, text_buffer *out);
void ptxjit_plain_paths_free(plain_paths *self);

#endif
