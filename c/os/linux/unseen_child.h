/*
 * A child process that the program does not notice: its `wait` and SIGCHLD never see it, and it has
 * none of its files. It is killed when the program ends, becomes another, changes its user, or
 * closes `tether`.
 */
#ifndef PTXJIT_OS_LINUX_UNSEEN_CHILD_H
#define PTXJIT_OS_LINUX_UNSEEN_CHILD_H

#include <stdbool.h>

enum {
    /* The one file that the child has. */
    TETHER_IN_CHILD = 3
};

typedef struct unseen_child unseen_child;

/*
 * Runs the shared object that holds `entry` as a program, which starts there with no environment.
 * `tether` is a regular file of which this process has no other descriptor. NULL if it cannot.
 */
unseen_child *ptxjit_unseen_start(void (*entry)(void), int tether);
/* Has it killed, and does not wait for that. The tether must still be open. */
void ptxjit_unseen_stop(const unseen_child *self);
bool ptxjit_unseen_is_running(const unseen_child *self);
/* The processor time that it has used, or less than 0 once it has ended. */
double ptxjit_unseen_busy_ms(const unseen_child *self);
/* Waits for its end. */
void ptxjit_unseen_free(unseen_child *self);
/* For the end of the process. One that is not gone by `until_ms` is left as an orphan. */
void ptxjit_unseen_kill(const unseen_child *self);
void ptxjit_unseen_await(unseen_child *self, double until_ms);

/* Whether this process has any child. It uses nothing of the C library. */
bool ptxjit_unseen_may_be_inherited(void);
/* After an execve, removes the former program's, which no `wait` of the new one ever would. */
void ptxjit_unseen_collect_inherited(void);

#endif
