/* Children, signals and files, while kernels are being compiled ahead. */
#include "guest.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>

static const plain_kernels many = {.count = 40, .steps = 200, .ms = 5};

void show_fork_and_exit(void) {
    set_compiling_ahead(many);
    for (int i = 0; i < 20; i++) {
        if (fork() == 0) {
            alarm(60);
            exit(0);
        }
    }
    int ended_well = 0;
    for (int status; wait(&status) > 0;) {
        ended_well += status == 0;
    }
    SHOW_VALUE(ended_well);
}

static void leave(int number) {
    (void)number;
    /* NOLINTNEXTLINE(bugprone-signal-handler,cert-sig30-c): programs do this on Ctrl-C */
    exit(write(STDOUT_FILENO, "leaving\n", 8) != 8);
}

/* Under the shim the signal comes during the slow kernel's compile, or the wait for it. */
void show_exit_from_a_signal(void) {
    plain_kernels shape = {24, 100, 1, .first_slow = 20, .slow_count = 1, 5000, 300};
    CUmodule module = set_compiling_ahead(shape);
    (void)signal(SIGALRM, leave);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 50000}, NULL);
    look_up(module, shape.first_slow);
    for (;;) {
        pause();
    }
}

static volatile sig_atomic_t child_signals;

static void count_child_signal(int number) {
    (void)number;
    child_signals++;
}

/* Orphans come to it, as they do to the first process of a container. */
void show_children(void) {
    prctl(PR_SET_CHILD_SUBREAPER, 1L);
    (void)signal(SIGCHLD, count_child_signal);
    CUmodule finished = set_compiling_ahead(many);
    SHOW_VALUE(wait(NULL) < 0 && errno == ECHILD);
    for (unsigned kernel = many.count; kernel--;) {
        use_kernel(finished, many, kernel);
    }
    plain_kernels other = many;
    other.added = 1;
    MUST(cuModuleUnload(set_compiling_ahead(other)));
    usleep(200000);
    SHOW_VALUE(wait(NULL) < 0 && errno == ECHILD);
    SHOW_VALUE(child_signals);
}

void show_pipes(void) {
    int ends[2];
    EXPECT_TRUE(pipe2(ends, O_NONBLOCK) == 0);
    set_compiling_ahead(many);
    close(ends[1]);
    SHOW_VALUE(read(ends[0], &(char){0}, 1));
}

/* As a daemon does, but it spares the driver's. The numbers then go to a file of its own. */
void show_closing_all_files(void) {
    CUmodule module = set_compiling_ahead(many);
    FILE *own = tmpfile();
    EXPECT_TRUE(own);
    int replaced[64], count = 0;
    for (int file = STDERR_FILENO + 1; file < 512 && count < 64; file++) {
        char target[256] = "";
        if (readlink(formatted("/proc/self/fd/%d", file), target, sizeof target - 1) > 0 &&
            strstr(target, "memfd:")) {
            replaced[count++] = dup2(fileno(own), file);
        }
    }
    for (unsigned kernel = 0; kernel < many.count; kernel++) {
        use_kernel(module, many, kernel);
    }
    MUST(cuModuleUnload(module));
    struct stat facts = {0};
    while (count) {
        EXPECT_TRUE(fstat(replaced[--count], &facts) == 0);
    }
    SHOW_VALUE(facts.st_size);
    (void)fclose(own);
}

extern void *found_early;

void show_call_found_early(void) {
    __typeof__(&cuModuleGetFunction) get = NULL;
    *(void **)&get = found_early;
    SHOW_VALUE(get(&(CUfunction){NULL}, module_of(ptx_of_plain_kernels(many)), "k1"));
}

static void *look_up_once_cancelled(void *module) {
    pthread_cancel(pthread_self());
    look_up(module, 1);
    return NULL;
}

void show_cancelled_thread(void) {
    CUmodule module = module_of(ptx_of_plain_kernels(many));
    pthread_t thread;
    alarm(60);
    EXPECT_TRUE(pthread_create(&thread, NULL, look_up_once_cancelled, module) == 0);
    pthread_join(thread, NULL);
    SHOW_VALUE(look_up(module, 1));
}
