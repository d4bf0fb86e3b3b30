#include "os/watched_run.h"

#include "base/embedded.h"
#include "os/file.h"
#include "os/file_calls.h"
#include "os/glob.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define NAME_START "ptxjit-work-"
#define LOG_NAME "file-calls"

enum {
    /* A younger one may not have been locked yet. */
    SECONDS_TO_LOCK = 60,
    OPEN_FOLDERS = 16,
    OPEN_FLAGS = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC
};

ptxjit_status ptxjit_watched_run_check(ptxjit_error **error) {
    (void)error;
    return PTXJIT_STATUS_OK;
}

static int remove_one(const char *path, const struct stat *info, int kind, struct FTW *place) {
    (void)info, (void)kind, (void)place;
    (void)remove(path);
    return 0;
}

static void remove_all(const char *path) {
    nftw(path, remove_one, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

static void remove_abandoned(const char *parent) {
    string_list found = {0};
    arena memory = {0};
    ptxjit_glob(parent, NAME_START "??????", &found, &memory);
    for (size_t i = 0; i < found.count; i++) {
        struct stat info;
        int folder = open(found.items[i], OPEN_FLAGS);
        if (folder < 0)
            continue;
        if (fstat(folder, &info) == 0 && info.st_uid == geteuid() &&
            time(NULL) - info.st_mtime > SECONDS_TO_LOCK && flock(folder, LOCK_EX | LOCK_NB) == 0)
            remove_all(found.items[i]);
        close(folder);
    }
    free((void *)found.items);
    ptxjit_arena_free(&memory);
}

ptxjit_status ptxjit_work_folder_open(work_folder *self, const char *parent, ptxjit_error **error) {
    remove_abandoned(parent);
    text_buffer name = {0};
    ptxjit_text_printf(&name, "%s/" NAME_START "XXXXXX", parent);
    char *path = ptxjit_text_take(&name);
    if (!path)
        return fail_memory(error);
    self->path = mkdtemp(path);
    int folder = self->path ? open(path, OPEN_FLAGS) : -1, failure = errno;
    if (!self->path)
        free(path);
    if (folder < 0)
        return ptxjit_fail_errno(error, failure, "make a temporary folder in", parent);
    flock(folder, LOCK_EX | LOCK_NB);
    self->folder = (os_folder){.is_open = true, .descriptor = folder, .is_private = true};
    return PTXJIT_STATUS_OK;
}

void ptxjit_work_folder_close(work_folder *self) {
    if (self->path)
        remove_all(self->path);
    ptxjit_folder_close(&self->folder);
    free(self->path);
    self->path = NULL;
}

static void list_variables(string_list *out, const char *const *inherited, const work_folder *work,
                           const char *watcher, arena *memory) {
    static const char *const replaced[] = {
        "LD_PRELOAD=", "TMPDIR=", "LC_ALL=", (FILE_CALLS_VARIABLE "="), NULL};
    const char *preloads = "";
    for (; *inherited; inherited++) {
        if (span_starts_with(span_of(*inherited), replaced[0]))
            preloads = *inherited + strlen(replaced[0]);
        if (!span_starts_with_one_of(span_of(*inherited), replaced))
            ptxjit_strings_add(out, *inherited);
    }
    ptxjit_strings_add(out, ptxjit_arena_printf(memory, "LD_PRELOAD=%s %s", preloads, watcher));
    ptxjit_strings_add(out, ptxjit_arena_printf(memory, "TMPDIR=%s", work->path));
    ptxjit_strings_add(out, "LC_ALL=C");
    ptxjit_strings_add(
        out, ptxjit_arena_printf(memory, FILE_CALLS_VARIABLE "=%s/" LOG_NAME, work->path));
    out->failed |= !VECTOR_PUSH(out, NULL);
}

ptxjit_status ptxjit_process_run_watched(const process_request *request, const work_folder *work,
                                         text_buffer *calls, text_buffer *output,
                                         process_result *result, ptxjit_error **error) {
    /* In memory, since the temporary folder may be one that nothing can be run from. */
    scratch_file watcher = {0};
    string_list variables = {0};
    environment_copy environment = {0};
    int failure = ptxjit_folder_publish(&work->folder, LOG_NAME, span_of(""));
    ptxjit_status status =
        failure ? ptxjit_fail_errno(error, failure, "write to", work->path)
                : ptxjit_scratch_open(&watcher, ptxjit_embedded_file("watcher.so"), error);
    if (status == PTXJIT_STATUS_OK) {
        list_variables(&variables, request->environment->variables, work, watcher.path,
                       &environment.memory);
        environment.variables = (void *)variables.items;
        process_request watched = {request->argv, &environment, &watcher, 1, request->folder};
        status = variables.failed ? fail_memory(error)
                                  : ptxjit_process_run(&watched, output, result, error);
    }
    if (status == PTXJIT_STATUS_OK &&
        (failure =
             ptxjit_folder_read(&work->folder, LOG_NAME, UINT32_MAX, calls, &(file_facts){0})))
        calls->size = 0;
    ptxjit_scratch_close(&watcher);
    free((void *)variables.items);
    ptxjit_arena_free(&environment.memory);
    return failure == ENOMEM && status == PTXJIT_STATUS_OK ? fail_memory(error) : status;
}
