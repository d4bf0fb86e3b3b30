#include "child.h"

#include "fail.h"

#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* A child's command line. The parent lists the kernels, so that no child has run our outline
 * before its clock starts. */
enum {
    ARG_PROGRAM,
    ARG_FLAG,
    ARG_CONTENDER,
    ARG_PATH,
    ARG_KERNELS
};

static char scratch[PATH_MAX];

int child_main(int count, char **arguments) {
    for (contender who = 0; count >= 3 && who < CONTENDER_COUNT; who++) {
        if (strcmp(arguments[0], contenders[who].name) == 0) {
            sample result = sample_take(who, arguments[1], arguments + 2);
            return fwrite(&result, sizeof result, 1, stdout) == 1 ? EXIT_SUCCESS : EXIT_FAILURE;
        }
    }
    fail(CHILD_FLAG " takes a contender, a file and kernels");
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_scratch(void) {
    nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static void make_scratch(void) {
    const char *parent = getenv("TMPDIR");
    snprintf(scratch, sizeof scratch, "%s/ptxjit-bench-XXXXXX", parent ? parent : "/tmp");
    if (!mkdtemp(scratch))
        fail("cannot make %s", scratch);
    atexit(remove_scratch);
}

/* Children inherit the environment. Private caches leave the user's own as they were. */
static void set_caches(const child_setup *setup, contender who, cache_state cache) {
    if (!scratch[0])
        make_scratch();
    setenv("CUDA_CACHE_DISABLE", cache == COLD ? "1" : "0", 1);
    setenv("CUDA_CACHE_PATH", setup->driver_cache ? setup->driver_cache : scratch, 1);
    setenv("CUDA_CACHE_MAXSIZE", "4000000000", 1);

    /* The others look for a folder that is missing, as they do for a user who has no cache. */
    char folder[2 * PATH_MAX];
    snprintf(folder, sizeof folder, "%s/real-cache",
             contenders[who].from_disk ? setup->folder : scratch);
    setenv("PTXJIT_CACHE_DIR", folder, 1);
    unsetenv("PTXJIT_CACHE_DISABLE");
}

static void list_kernels(const ptxjit_source *source, const char *first, const char **out) {
    *out++ = first;
    for (size_t i = 0; i < ptxjit_source_kernel_count(source); i++) {
        const char *name = ptxjit_signature_name(ptxjit_source_kernel(source, i));
        if (strcmp(name, first) != 0)
            *out++ = name;
    }
}

static child spawn(const char **command) {
    int ends[2];
    pid_t process;
    posix_spawn_file_actions_t actions;
    if (pipe2(ends, O_CLOEXEC) != 0 || posix_spawn_file_actions_init(&actions) != 0 ||
        posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO) != 0 ||
        posix_spawn(&process, command[ARG_PROGRAM], &actions, NULL, (char **)command, environ) != 0)
        fail("cannot start %s", command[ARG_PROGRAM]);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    return (child){process, ends[0]};
}

child child_start(const child_setup *setup, contender who, cache_state cache, const char *path,
                  const char *first_kernel) {
    ptxjit_source *source;
    MUST(ptxjit_source_read_file, path, &source);
    const char **command =
        must_allocate(ARG_KERNELS + ptxjit_source_kernel_count(source) + 2, sizeof *command);
    command[ARG_PROGRAM] = who == CUDARC ? setup->cudarc : "/proc/self/exe";
    command[ARG_FLAG] = CHILD_FLAG;
    command[ARG_CONTENDER] = contenders[who].name;
    command[ARG_PATH] = path;
    list_kernels(source, first_kernel, command + ARG_KERNELS);
    set_caches(setup, who, cache);
    child self = spawn(command);
    free(command);
    ptxjit_source_free(source);
    return self;
}

bool child_finish(child self, sample *result) {
    int status;
    ssize_t size = read(self.output, result, sizeof *result);
    close(self.output);
    return waitpid(self.process, &status, 0) == self.process && status == 0 &&
           size == (ssize_t)sizeof *result;
}
