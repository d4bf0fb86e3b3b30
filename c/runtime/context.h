/* The inside of a context, and making it current for the length of a call. */
#ifndef PTXJIT_RUNTIME_CONTEXT_H
#define PTXJIT_RUNTIME_CONTEXT_H

#include "base/refcount.h"
#include "driver/driver.h"
#include "ptxjit/context.h"

typedef struct device_limits {
    uint32_t threads;
    uint32_t block[3];
    uint32_t grid[3];
    /* Static and dynamic together, for a kernel that opts in. */
    uint32_t shared_bytes;
    uint32_t multiprocessors;
    uint32_t has_cooperative;
    uint32_t has_clusters;
} device_limits;

struct ptxjit_context {
    refcount owners;
    cu_context raw;
    int device;
    bool retained;
    ptxjit_arch arch;
    device_limits limits;
    char device_name[256];
};

cu_result ptxjit_device_number(const ptxjit_context *self, unsigned attribute, uint32_t *out);

/* What to undo when a call ends. */
typedef struct context_scope {
    bool pushed;
    bool relaxed;
    unsigned capture_mode;
} context_scope;

/* Call ptxjit_context_leave afterwards, whatever these return. */
cu_result ptxjit_context_enter(const ptxjit_context *self, context_scope *scope);
/* Also permits the calls, such as a free, that would otherwise spoil a stream capture under way. */
cu_result ptxjit_context_enter_relaxed(const ptxjit_context *self, context_scope *scope);
void ptxjit_context_leave(context_scope *scope);

static inline ptxjit_context *context_retain(ptxjit_context *self) {
    refcount_retain(&self->owners);
    return self;
}

/* Sets `result` to that of `call`, made with the context current. */
#define IN_CONTEXT_BY(enter, context, result, call)                                                \
    do {                                                                                           \
        context_scope scope;                                                                       \
        (result) = enter(context, &scope);                                                         \
        if ((result) == CU_OK)                                                                     \
            (result) = (call);                                                                     \
        ptxjit_context_leave(&scope);                                                              \
    } while (0)
#define IN_CONTEXT(context, result, call) IN_CONTEXT_BY(ptxjit_context_enter, context, result, call)
#define IN_RELAXED_CONTEXT(context, result, call)                                                  \
    IN_CONTEXT_BY(ptxjit_context_enter_relaxed, context, result, call)

/* For a free, which has no one to report to. */
#define CLEAN_UP_IN_CONTEXT(context, call)                                                         \
    do {                                                                                           \
        context_scope scope;                                                                       \
        if (ptxjit_context_enter_relaxed(context, &scope) == CU_OK)                                \
            (call);                                                                                \
        ptxjit_context_leave(&scope);                                                              \
    } while (0)

#endif
