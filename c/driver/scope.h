/* Making a context current for the length of a call. */
#ifndef PTXJIT_DRIVER_SCOPE_H
#define PTXJIT_DRIVER_SCOPE_H

#include "driver/driver.h"

/* What to undo when a call ends. */
typedef struct context_scope {
    bool has_context;
    bool pushed;
    bool relaxed;
    unsigned capture_mode;
} context_scope;

/* Call ptxjit_scope_leave afterwards, whatever these return. NULL keeps the current context. */
cu_result ptxjit_scope_enter(cu_context context, context_scope *scope);
/* Also permits the calls, such as a free, that would otherwise spoil a stream capture under way. */
cu_result ptxjit_scope_enter_relaxed(cu_context context, context_scope *scope);
void ptxjit_scope_leave(context_scope *scope);

/* Sets `result` to that of `call`, made with the context current. It may read `scope`. */
#define IN_SCOPE_BY(enter, context, result, call)                                                  \
    do {                                                                                           \
        context_scope scope;                                                                       \
        (result) = enter(context, &scope);                                                         \
        if ((result) == CU_OK)                                                                     \
            (result) = (call);                                                                     \
        ptxjit_scope_leave(&scope);                                                                \
    } while (0)
#define IN_RELAXED_SCOPE(context, result, call)                                                    \
    IN_SCOPE_BY(ptxjit_scope_enter_relaxed, context, result, call)

/* For a free, which has no one to report to. */
#define CLEAN_UP_IN_SCOPE(context, call)                                                           \
    do {                                                                                           \
        context_scope scope;                                                                       \
        if (ptxjit_scope_enter_relaxed(context, &scope) == CU_OK)                                  \
            (call);                                                                                \
        ptxjit_scope_leave(&scope);                                                                \
    } while (0)

#endif
