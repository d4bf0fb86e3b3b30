/* A library's imports of the file calls, in its global offset table. */
#include "os/library_watch.h"

#include "os/linux/loaded_object.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static bool is_named(const import_slot *each, const void *name) {
    return strcmp(each->name, name) == 0;
}

void **ptxjit_import_find(const void *symbol, const char *name) {
    loaded_object library = ptxjit_object_holding(symbol);
    return ptxjit_object_find_import(&library, is_named, name).slot;
}

bool ptxjit_import_write(void **slot, void *address) {
    loaded_object library = ptxjit_object_holding((const void *)slot);
    return ptxjit_object_write(&library, (void *)slot, (uintptr_t)address);
}

static void free_keeping_errno(text_buffer *text) {
    int failure = text->failed ? ENOMEM : errno;
    ptxjit_text_free(text);
    errno = failure;
}

static int stat_hook(const char *path, struct stat *out) {
    library_watch *watch = ptxjit_current_watch();
    if (!watch)
        return stat(path, out);
    text_buffer answer = {0};
    int result = 0;
    if (ptxjit_watch_consult(watch, path, false, &answer)) {
        *out = (struct stat){.st_mode = S_IFREG | S_IRUSR, .st_size = (off_t)answer.size};
        for (; *path; path++)
            out->st_ino = out->st_ino * 131 + (unsigned char)*path;
    } else {
        result = answer.failed ? -1 : stat(answer.data, out);
    }
    free_keeping_errno(&answer);
    return result;
}

/* What `stat` became in programs for glibc before 2.33. */
static int versioned_stat_hook(int version, const char *path, struct stat *out) {
    (void)version;
    return stat_hook(path, out);
}

static FILE *open_in_memory(span contents) {
    FILE *file = fmemopen(NULL, contents.size + 1, "w+");
    if (file && (fwrite(contents.data, 1, contents.size, file) != contents.size ||
                 fseek(file, 0, SEEK_SET) != 0)) {
        (void)fclose(file);
        return NULL;
    }
    return file;
}

static FILE *fopen_hook(const char *path, const char *mode) {
    library_watch *watch = ptxjit_current_watch();
    if (!watch || mode[0] != 'r')
        return fopen(path, mode);
    text_buffer answer = {0};
    bool is_replaced = ptxjit_watch_consult(watch, path, true, &answer);
    FILE *file = answer.failed ? NULL
                 : is_replaced ? open_in_memory((span){ptxjit_text_view(&answer), answer.size})
                               : fopen(answer.data, mode);
    /* The library would take the file for missing, and go on to another of its name. */
    watch->ran_out_of_memory |=
        !file && (is_replaced || errno == ENOMEM || errno == EMFILE || errno == ENFILE);
    free_keeping_errno(&answer);
    return file;
}

static char *getcwd_hook(char *out, size_t size) {
    const library_watch *watch = ptxjit_current_watch();
    if (!watch || !out)
        return getcwd(out, size);
    size_t needed = (size_t)snprintf(out, size, "%s%s", watch->folder,
                                     watch->tells_true_folder ? "" : WORKING_FOLDER_MARK);
    if (needed >= size) {
        errno = ERANGE;
        return NULL;
    }
    if (needed > 1)
        out[needed - 1] = '\0';
    return out;
}

static char *realpath_hook(const char *path, char *out) {
    const library_watch *watch = ptxjit_current_watch();
    char whole[PATH_MAX];
    bool is_moved =
        watch && path && *path != '/' &&
        (size_t)snprintf(whole, sizeof whole, "%s%s", watch->folder, path) < sizeof whole;
    return realpath(is_moved ? whole : path, out);
}

static const char *ctime_hook(const time_t *time) {
    static _Thread_local char text[32];
    library_watch *watch = ptxjit_current_watch();
    if (!watch || !watch->clock)
        return ctime_r(time, text);
    watch->took_clock = true;
    return watch->clock;
}

#define HOOK(name, function)                                                                       \
    { name, (void (*)(void))(function) }

const import_hook ptxjit_import_hooks[] = {
    HOOK("stat", stat_hook),     HOOK("__xstat", versioned_stat_hook),
    HOOK("fopen", fopen_hook),   HOOK("fopen64", fopen_hook),
    HOOK("getcwd", getcwd_hook), HOOK("realpath", realpath_hook),
    HOOK("ctime", ctime_hook),   {NULL, NULL}};
