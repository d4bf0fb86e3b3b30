#include "syntax/deep_stack.h"

#include "os/thread.h"

enum {
    DEEP_STACK_SIZE = 8 << 20,
    TALLEST_FOR_ANY_STACK = 64
};

typedef struct task {
    void (*run)(void *);
    void *argument;
} task;

static void *run_task(void *data) {
    const task *self = data;
    self->run(self->argument);
    return NULL;
}

bool ptxjit_run_on_deep_stack(void (*run)(void *), void *argument) {
    task work = {run, argument};
    os_thread thread;
    if (!ptxjit_thread_start_with_stack(&thread, DEEP_STACK_SIZE, run_task, &work))
        return false;
    ptxjit_thread_join(thread);
    return true;
}

static bool is_tall(const node *root) {
    const node *ends[TALLEST_FOR_ANY_STACK];
    size_t depth = 0;
    FOR_EACH_WITHIN (each, root) {
        if (!is_branch(each))
            continue;
        while (depth && ends[depth - 1] <= each)
            depth--;
        if (depth == TALLEST_FOR_ANY_STACK)
            return true;
        ends[depth++] = step_over(each);
    }
    return false;
}

bool ptxjit_run_walk(const node *root, void (*run)(void *), void *argument) {
    if (is_tall(root))
        return ptxjit_run_on_deep_stack(run, argument);
    run(argument);
    return true;
}
