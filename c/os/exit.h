/* Getting in before exit() takes the driver's compiler apart. */
#ifndef PTXJIT_OS_EXIT_H
#define PTXJIT_OS_EXIT_H

#include <stdbool.h>

/* Has `hook` called when the process exits, perhaps more than once. Always pass the same one. */
bool ptxjit_before_exit(void (*hook)(void));
/* Makes the hook the newest handler, which is called first. */
void ptxjit_exit_register_again(void);
/*
 * Has the hook come first if this thread exits, as it does for the main one, even before handlers
 * that are registered later. It takes the loader's lock.
 */
void ptxjit_exit_watch_this_thread(void);

#endif
