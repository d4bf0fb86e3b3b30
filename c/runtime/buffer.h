/* The inside of a buffer. */
#ifndef PTXJIT_RUNTIME_BUFFER_H
#define PTXJIT_RUNTIME_BUFFER_H

#include "ptxjit/module.h"
#include "runtime/context.h"

struct ptxjit_buffer {
    ptxjit_context *context;
    /* The module whose variable this is, or NULL. */
    ptxjit_module *module;
    cu_address address;
    size_t size;
    bool owned;
};

#endif
