#include "os/process.h"

#include "os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

/* Returns an errno value. */
static int spawn(const char *const *argv, char *const *variables, const char *folder, int output,
                 pid_t *child) {
    posix_spawn_file_actions_t actions;
    int failure = posix_spawn_file_actions_init(&actions);
    if (failure)
        return failure;
    failure = posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (!failure)
        failure = posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    if (!failure)
        failure =
            posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (!failure && folder)
        failure = posix_spawn_file_actions_addchdir_np(&actions, folder);
    if (!failure)
        failure = posix_spawn(child, argv[0], &actions, NULL, (char *const *)argv, variables);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

/* Reads to the end even when memory runs out, or the child would block on a full pipe. */
static void drain(int file, text_buffer *output) {
    char chunk[4096];
    for (;;) {
        ssize_t got = read(file, chunk, sizeof chunk);
        if (got > 0)
            text_append(output, (span){chunk, (size_t)got});
        else if (got == 0 || errno != EINTR)
            return;
    }
}

ptxjit_status ptxjit_process_run(const char *const *argv, const environment_copy *environment,
                                 const char *folder, text_buffer *output, process_result *result,
                                 ptxjit_error **error) {
    *result = (process_result){0};
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return ptxjit_fail_errno(error, errno, "run", argv[0]);
    pid_t child = 0;
    int failure = spawn(argv, environment->variables, folder, ends[1], &child);
    close(ends[1]);
    if (!failure)
        drain(ends[0], output);
    close(ends[0]);
    if (failure)
        return ptxjit_fail_errno(error, failure, "run", argv[0]);

    int state = 0;
    while (waitpid(child, &state, 0) < 0 && errno == EINTR) {
    }
    result->exit_code = WIFEXITED(state) ? WEXITSTATUS(state) : 0;
    result->signal = WIFSIGNALED(state) ? WTERMSIG(state) : 0;
    return output->failed ? fail_memory(error) : PTXJIT_STATUS_OK;
}
