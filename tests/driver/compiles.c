/* The record of compiles, and the gate that holds them. */
#include "internal.h"
#include "program.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct compile {
    struct compile *earlier;
    char *text;
    bool has[CU_JIT_NUM_OPTIONS + 1];
    uintptr_t values[CU_JIT_NUM_OPTIONS + 1];
} compile;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t gate_opened = PTHREAD_COND_INITIALIZER;
static pthread_cond_t compile_held = PTHREAD_COND_INITIALIZER;
static compile *latest;
static _Atomic size_t running;
static _Thread_local bool runs_here;
static size_t held;
static bool gate_closed;
static bool one_failed;
static pid_t compiler_started_in;

static void take_compiler_apart(void) {
    if (compiler_started_in != getpid()) {
        return;
    }
    if (running > runs_here) {
        (void)fputs("test driver: the process exited during a compile\n", stderr);
        _exit(EXIT_FAILURE);
    }
}

size_t fake_cuda_running_compiles(void) {
    return running;
}

/* Like the real compiler's destructors, this comes late, and so runs before earlier handlers. */
static void start_compiler(void) {
    if (!compiler_started_in && atexit(take_compiler_apart) == 0) {
        compiler_started_in = getpid();
    }
}

void compile_begin(const char *text, const CUjit_option *options, void **values, unsigned count) {
    compile *record = resize(NULL, sizeof *record);
    *record = (compile){.text = copy_text(text, strlen(text))};
    for (unsigned i = 0; i < count; i++) {
        record->has[options[i]] = true;
        record->values[options[i]] = (uintptr_t)values[i];
    }
    pthread_mutex_lock(&lock);
    start_compiler();
    record->earlier = latest;
    latest = record;
    runs_here = true;
    running++;
    held++;
    pthread_cond_broadcast(&compile_held);
    while (gate_closed) {
        pthread_cond_wait(&gate_opened, &lock);
    }
    held--;
    pthread_mutex_unlock(&lock);
}

void compile_end(CUresult result) {
    pthread_mutex_lock(&lock);
    running--;
    runs_here = false;
    one_failed |= result != CUDA_SUCCESS;
    pthread_mutex_unlock(&lock);
}

bool a_compile_has_failed(void) {
    pthread_mutex_lock(&lock);
    bool failed = one_failed;
    pthread_mutex_unlock(&lock);
    return failed;
}

void compiles_reset(void) {
    pthread_mutex_lock(&lock);
    one_failed = false;
    while (latest) {
        compile *record = latest;
        latest = record->earlier;
        free(record->text);
        free(record);
    }
    pthread_mutex_unlock(&lock);
}

static bool holds_kernel(const char *text, const char *kernel) {
    program parsed = program_read(text, DEVICE_ARCH);
    bool found = program_find(&parsed, SYMBOL_KERNEL, kernel) != NULL;
    program_free(&parsed);
    return found;
}

size_t fake_cuda_compiles(const char *kernel) {
    size_t count = 0;
    pthread_mutex_lock(&lock);
    for (const compile *record = latest; record; record = record->earlier) {
        count += !kernel || holds_kernel(record->text, kernel);
    }
    pthread_mutex_unlock(&lock);
    return count;
}

const char *fake_cuda_last_text(void) {
    pthread_mutex_lock(&lock);
    const char *text = latest ? latest->text : "";
    pthread_mutex_unlock(&lock);
    return text;
}

bool fake_cuda_last_option(CUjit_option option, uintptr_t *value) {
    pthread_mutex_lock(&lock);
    bool found = latest && latest->has[option];
    *value = found ? latest->values[option] : 0;
    pthread_mutex_unlock(&lock);
    return found;
}

void fake_cuda_close_gate(void) {
    pthread_mutex_lock(&lock);
    gate_closed = true;
    pthread_mutex_unlock(&lock);
}

void fake_cuda_await_gate(size_t count) {
    pthread_mutex_lock(&lock);
    while (held < count) {
        pthread_cond_wait(&compile_held, &lock);
    }
    pthread_mutex_unlock(&lock);
}

void fake_cuda_open_gate(void) {
    pthread_mutex_lock(&lock);
    gate_closed = false;
    pthread_cond_broadcast(&gate_opened);
    pthread_mutex_unlock(&lock);
}
