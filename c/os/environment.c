#include "os/environment.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *ptxjit_environment_get(const char *name) {
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

bool ptxjit_environment_is_on(const char *name) {
    const char *value = ptxjit_environment_get(name);
    return value && strcmp(value, "1") == 0;
}

bool ptxjit_environment_copy(environment_copy *self) {
    size_t count = 0;
    while (environ && environ[count])
        count++;
    self->variables = ptxjit_arena_alloc(&self->memory, count + 1, sizeof *self->variables);
    for (size_t i = 0; self->variables && i < count; i++)
        if (!(self->variables[i] =
                  ptxjit_arena_string(&self->memory, environ[i], strlen(environ[i]))))
            return false;
    return self->variables != NULL;
}

const char *ptxjit_environment_forcing_jit(void) {
    return ptxjit_environment_is_on("CUDA_FORCE_PTX_JIT") ? "CUDA_FORCE_PTX_JIT is set"
           : ptxjit_environment_is_on("CUDA_FORCE_JIT")   ? "CUDA_FORCE_JIT is set"
                                                          : NULL;
}
