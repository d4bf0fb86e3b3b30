/* What the helper asks of the system, so as to be in nobody's way. */
#ifndef PTXJIT_OS_LINUX_HELPER_PROCESS_H
#define PTXJIT_OS_LINUX_HELPER_PROCESS_H

#include "os/compiler.h"

/* For the function at which a program starts, which nothing has called. */
#ifdef __x86_64__
#define PROGRAM_ENTRY UNSANITIZED __attribute__((force_align_arg_pointer))
#else
#define PROGRAM_ENTRY UNSANITIZED
#endif

/* For a shared object that is run as a program, whose constructors the loader leaves to it. */
void ptxjit_run_own_constructors(void);
/* Makes this process silent, killable by any signal, and the first to go when memory runs out. */
void ptxjit_become_expendable(void);
/* Has this thread, and those that it starts, run only on cores that are otherwise idle. */
void ptxjit_become_idle(void);

/*
 * The helpers of one user and control group share so many cores. This claims one, until the claim
 * is released or the process ends. Less than 0 if all are claimed.
 */
int ptxjit_core_claim(uint64_t group, uint32_t cores);
void ptxjit_core_release(int claim);

#endif
