/* Running another program, without a shell. */
#ifndef PTXJIT_OS_PROCESS_H
#define PTXJIT_OS_PROCESS_H

#include "base/error.h"
#include "os/environment.h"

typedef struct process_result {
    int exit_code; /* 0 if the host program reaped the child first */
    int signal;    /* 0 unless one killed it */
} process_result;

/* Runs argv[0] to its end with no input, in `folder` unless that is NULL, and appends all it prints
 * to `output`. */
ptxjit_status ptxjit_process_run(const char *const *argv, const environment_copy *environment,
                                 const char *folder, text_buffer *output, process_result *result,
                                 ptxjit_error **error);

#endif
