/*
 * Which files a loaded library asks for. While a thread watches, the library's imports of the file
 * calls lead here. Its calls on other threads go on to the system as they are.
 */
#ifndef PTXJIT_OS_LIBRARY_WATCH_H
#define PTXJIT_OS_LIBRARY_WATCH_H

#include "base/text.h"

typedef struct library_watch {
    /* What relative paths start from, in place of the working folder. It ends in a slash. */
    const char *folder;
    /* Otherwise it is told a spelling by which the paths that it builds on it are known as
     * relative.
     */
    bool tells_true_folder;
    /*
     * Told of each path, before the system is. If it returns true, the library gets a file with
     * `contents` instead. `is_opened` is false where the library only asks whether a file exists.
     */
    bool (*notice)(void *data, const char *path, bool is_opened, text_buffer *contents);
    void *data;
    /* What ctime is to give, or NULL for the time. */
    const char *clock;

    /* The library has taken `clock`, which it cannot be given on Windows. */
    bool took_clock;
    bool ran_out_of_memory;
} library_watch;

/*
 * Calls `run`, and watches what the library that has `symbol` does on this thread meanwhile. False
 * if some of that may have gone unseen.
 */
bool ptxjit_library_watch(library_watch *self, const void *symbol, void (*run)(void *),
                          void *argument);

/* The rest is for c/os alone. */

typedef struct import_hook {
    const char *name;
    void (*hook)(void);
} import_hook;

/* Each system's hooks, and then one without a name. */
extern const import_hook ptxjit_import_hooks[];
/* Where a library keeps the address of a function that it imports, or NULL. */
void **ptxjit_import_find(const void *symbol, const char *name);
bool ptxjit_import_write(void **slot, void *address);

/* This thread's, or NULL. */
library_watch *ptxjit_current_watch(void);
/* Tells the watch of a path. Gives either the contents, and true, or the path for the system. */
bool ptxjit_watch_consult(library_watch *self, const char *path, bool is_opened, text_buffer *out);

/* It leaves a folder's meaning alone, and no one would write it. */
#define WORKING_FOLDER_MARK "./././"

#endif
