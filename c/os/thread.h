/* Threads, locks, and the moment when a process forks. */
#ifndef PTXJIT_OS_THREAD_H
#define PTXJIT_OS_THREAD_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

typedef pthread_mutex_t os_mutex;
typedef pthread_cond_t os_condition;
typedef pthread_t os_thread;

/* Neither holds a resource on Linux, so neither needs destroying. */
#define OS_MUTEX_INIT PTHREAD_MUTEX_INITIALIZER
#define OS_CONDITION_INIT PTHREAD_COND_INITIALIZER

static inline void mutex_lock(os_mutex *mutex) {
    pthread_mutex_lock(mutex);
}

static inline void mutex_unlock(os_mutex *mutex) {
    pthread_mutex_unlock(mutex);
}

static inline void condition_wait(os_condition *condition, os_mutex *mutex) {
    pthread_cond_wait(condition, mutex);
}

static inline void condition_wake_all(os_condition *condition) {
    pthread_cond_broadcast(condition);
}

/* Starts a thread that takes none of the program's signals. */
bool ptxjit_thread_start(os_thread *thread, void *(*run)(void *), void *argument);
bool ptxjit_thread_start_with_stack(os_thread *thread, size_t stack_size, void *(*run)(void *),
                                    void *argument);
void ptxjit_thread_join(os_thread thread);
/* The cores that this process may run on. */
uint32_t ptxjit_thread_core_count(void);
/* How many of those have nothing to run at this moment. */
uint32_t ptxjit_thread_idle_cores(void);

/* Has `hook` called in the child of every later fork. */
bool ptxjit_on_fork(void (*hook)(void));

#endif
