/* Finding ptxas. */
#ifndef PTXJIT_COMPILE_PTXAS_H
#define PTXJIT_COMPILE_PTXAS_H

#include "compile/options.h"
#include "ptxjit/compile.h"

/* The path of the program, for free(). It is not run. `chosen` is the ptxas_path option, or NULL.
 */
ptxjit_status ptxjit_ptxas_locate(const char *chosen, char **path, ptxjit_error **error);

#endif
