/* Getting in before exit() takes the driver's compiler apart. */
#ifndef PTXJIT_OS_EXIT_H
#define PTXJIT_OS_EXIT_H

#include <stdbool.h>

/* Has `hook` called when the process exits, perhaps more than once. Always pass the same one. */
bool ptxjit_before_exit(void (*hook)(void));

#endif
