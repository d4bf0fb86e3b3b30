/* Running a program that needs a folder of temporary files, and logging its file calls. Linux only.
 */
#ifndef PTXJIT_OS_WATCHED_RUN_H
#define PTXJIT_OS_WATCHED_RUN_H

#include "os/folder.h"
#include "os/process.h"

/* Fails on any other system. */
ptxjit_status ptxjit_watched_run_check(ptxjit_error **error);

/* A zeroed one is closed. */
typedef struct work_folder {
    char *path;
    /* It is locked for as long as it is open. */
    os_folder folder;
} work_folder;

/*
 * Makes a private folder in `parent`, and removes those that killed processes have left there.
 * Close it whatever the result.
 */
ptxjit_status ptxjit_work_folder_open(work_folder *self, const char *parent, ptxjit_error **error);
/* Removes it with all that it holds. */
void ptxjit_work_folder_close(work_folder *self);

/*
 * Like ptxjit_process_run, with `work` as TMPDIR and with messages in English. Whatever the program
 * starts ends with it. `calls` gets the log that os/file_calls.h describes, or stays empty.
 */
ptxjit_status ptxjit_process_run_watched(const process_request *request, const work_folder *work,
                                         text_buffer *calls, text_buffer *output,
                                         process_result *result, ptxjit_error **error);

#endif
