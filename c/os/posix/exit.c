#include "os/exit.h"

#include <stdatomic.h>
#include <stdlib.h>

static void (*_Atomic exit_hook)(void);

bool ptxjit_before_exit(void (*hook)(void)) {
    if (atomic_exchange(&exit_hook, hook) || atexit(hook) == 0)
        return true;
    atomic_store(&exit_hook, NULL);
    return false;
}

void ptxjit_exit_register_again(void) {
    void (*hook)(void) = atomic_load(&exit_hook);
    if (hook)
        (void)atexit(hook);
}
