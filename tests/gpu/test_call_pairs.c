/*
 * Every two calls on the same handles, from two threads. `gpu_call_pairs FIRST SECOND` runs the
 * call numbered FIRST against those from SECOND on, as each child process does.
 */
#include "gpu_test.h"

#include "support/call_pairs.h"

#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static size_t first, second;
static char running[256];

static void tell_and_die(int signal) {
    (void)!write(STDOUT_FILENO, running, strlen(running));
    (void)raise(signal);
}

static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* The calls differ a thousandfold in speed, so each pair gets a share of time. */
static void race_one_pair(bool on_blocking_stream) {
    (void)snprintf(running, sizeof running,
                   "FAILED  %s beside %s (%zu %zu), on a %sblocking stream\n",
                   racing_call_name(first), racing_call_name(second), first, second,
                   on_blocking_stream ? "" : "non-");
    prepare_races(gpu, on_blocking_stream);
    double end = seconds_now() + (first < capturing_call_count ? 0.25 : 0.002);
    for (size_t rounds = 2; seconds_now() < end; rounds += rounds / 2) {
        const char *failure = race_calls(first, second, rounds);
        CHECK(!failure, "%s%s", running, failure);
    }
    release_all();
}

static void race_the_rest(void) {
    for (; second < racing_call_count; second++) {
        race_one_pair(true);
        race_one_pair(false);
    }
}

static pid_t start_child(size_t row) {
    char *number = (char *)formatted("%zu", row), *arguments[] = {"pairs", number, number, NULL};
    pid_t child = 0;
    CHECK(posix_spawn(&child, "/proc/self/exe", NULL, NULL, arguments, environ) == 0, "no child");
    return child;
}

static void race_rows(size_t row, size_t end) {
    /* Each child has a watchdog of its own. */
    alarm(0);
    for (; row < end; row += capturing_call_count) {
        pid_t children[8];
        size_t count = 0;
        for (; count < capturing_call_count && row + count < end; count++)
            children[count] = start_child(row + count);
        while (count--)
            expect_child_passes(children[count]);
    }
}

static void every_pair_with_a_capture(void) {
    if (getenv("PTXJIT_TEST_UNDER_SANITIZER"))
        gpu_skip("under compute-sanitizer, loading and freeing end a capture");
    race_rows(0, capturing_call_count);
}

static void every_other_pair(void) {
    race_rows(capturing_call_count, racing_call_count);
}

int main(int argc, char **argv) {
    gpu_begin();
    if (argc == 3) {
        first = strtoul(argv[1], NULL, 10);
        second = strtoul(argv[2], NULL, 10);
        struct sigaction action = {.sa_handler = tell_and_die, .sa_flags = (int)SA_RESETHAND};
        sigaction(SIGSEGV, &action, NULL);
        sigaction(SIGABRT, &action, NULL);
        sigaction(SIGALRM, &action, NULL);
        gpu_case(racing_call_name(first), race_the_rest);
    } else {
        GPU_CASE(every_pair_with_a_capture);
        GPU_CASE(every_other_pair);
    }
    return gpu_end();
}
