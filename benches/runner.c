#include "runner.h"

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

static char cache_folder[PATH_MAX];

int runner_child_main(int count, char **arguments) {
    for (contender who = 0; count >= 3 && who < CONTENDER_COUNT; who++) {
        if (strcmp(arguments[0], contender_names[who]) == 0) {
            sample result = sample_take(who, arguments[1], arguments + 2);
            return fwrite(&result, sizeof result, 1, stdout) == 1 ? EXIT_SUCCESS : EXIT_FAILURE;
        }
    }
    fail(RUNNER_CHILD_FLAG " takes a contender, a file and kernels");
}

static const char **child_command(const ptxjit_source *source, const char *path,
                                  const char *first_kernel) {
    size_t kernel_count = ptxjit_source_kernel_count(source);
    const char **command = must_allocate(ARG_KERNELS + kernel_count + 2, sizeof *command);
    command[ARG_PROGRAM] = "/proc/self/exe";
    command[ARG_FLAG] = RUNNER_CHILD_FLAG;
    command[ARG_PATH] = path;
    const char **next = command + ARG_KERNELS;
    *next++ = first_kernel;
    for (size_t i = 0; i < kernel_count; i++) {
        const char *name = ptxjit_signature_name(ptxjit_source_kernel(source, i));
        if (strcmp(name, first_kernel) != 0)
            *next++ = name;
    }
    return command;
}

static sample run_child(const char **command, contender who) {
    int ends[2], status;
    pid_t child;
    posix_spawn_file_actions_t actions;
    command[ARG_CONTENDER] = contender_names[who];
    if (pipe2(ends, O_CLOEXEC) != 0 || posix_spawn_file_actions_init(&actions) != 0 ||
        posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO) != 0 ||
        posix_spawn(&child, command[ARG_PROGRAM], &actions, NULL, (char **)command, environ) != 0)
        fail("cannot start a process");
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);

    sample result;
    ssize_t size = read(ends[0], &result, sizeof result);
    close(ends[0]);
    if (waitpid(child, &status, 0) != child || status != 0 || size != (ssize_t)sizeof result)
        fail("the %s sample of %s failed", contender_names[who], command[ARG_PATH]);
    return result;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_cache(void) {
    nftw(cache_folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

/* Children inherit the environment. A private cache leaves the user's own as it was. */
static void set_cache(cache_state cache) {
    setenv("CUDA_CACHE_DISABLE", cache == COLD ? "1" : "0", 1);
    if (cache == COLD || cache_folder[0])
        return;
    const char *parent = getenv("TMPDIR");
    snprintf(cache_folder, sizeof cache_folder, "%s/ptxjit-bench-XXXXXX", parent ? parent : "/tmp");
    if (!mkdtemp(cache_folder))
        fail("cannot make %s", cache_folder);
    atexit(remove_cache);
    setenv("CUDA_CACHE_PATH", cache_folder, 1);
    setenv("CUDA_CACHE_MAXSIZE", "4000000000", 1);
}

/* Splitting changes nothing when nothing is compiled, and a copy is lost in a compile's noise. */
static bool takes_part(contender who, cache_state cache) {
    return who != (cache == COLD ? LAZY_BORROWED : DRIVER_SPLIT);
}

static void run_round(const char **command, cache_state cache, const char *label, sample *round) {
    fprintf(stderr, "%s, %s, %s, ms to first/all:", command[ARG_PATH],
            cache == COLD ? "cold" : "warm", label);
    for (contender who = 0; who < CONTENDER_COUNT; who++) {
        round[who] = (sample){{0}};
        if (!takes_part(who, cache))
            continue;
        round[who] = run_child(command, who);
        fprintf(stderr, " %s %.2f/%.2f", contender_names[who], round[who].value[FIRST_MS],
                round[who].value[ALL_MS]);
    }
    fputc('\n', stderr);
}

static int compare_doubles(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double median(sample rounds[][CONTENDER_COUNT], size_t count, contender who, metric what) {
    double values[MAX_SAMPLES];
    for (size_t i = 0; i < count; i++)
        values[i] = rounds[i][who].value[what];
    qsort(values, count, sizeof values[0], compare_doubles);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

measurement runner_measure(const workload *workload, const char *folder, cache_state cache,
                           size_t samples) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s.ptx", folder, workload->name);
    ptxjit_source *source;
    MUST(ptxjit_source_read_file, path, &source);
    const char **command = child_command(source, path, workload->first_kernel);

    sample rounds[MAX_SAMPLES][CONTENDER_COUNT];
    set_cache(cache);
    if (cache == WARM)
        run_round(command, cache, "priming", rounds[0]);
    for (size_t i = 0; i < samples; i++)
        run_round(command, cache, "sample", rounds[i]);

    measurement result = {.workload = workload, .kernel_count = ptxjit_source_kernel_count(source)};
    for (contender who = 0; who < CONTENDER_COUNT; who++)
        for (metric what = 0; what < METRIC_COUNT; what++)
            result.median[who].value[what] = median(rounds, samples, who, what);
    free(command);
    ptxjit_source_free(source);
    return result;
}
