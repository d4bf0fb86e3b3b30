/* Finding ptxas and fatbinary. */
#ifndef PTXJIT_COMPILE_PTXAS_H
#define PTXJIT_COMPILE_PTXAS_H

#include "compile/options.h"
#include "ptxjit/compile.h"

enum {
    PTXAS_LABEL_SIZE = 40
};

/* The path of the program, for free(). It is not run. `chosen` is the ptxas_path option, or NULL.
 */
ptxjit_status ptxjit_ptxas_locate(const char *chosen, char **path, ptxjit_error **error);
/* The same for the fatbinary that goes with a ptxas. The path is absolute. */
ptxjit_status ptxjit_fatbinary_locate(const char *ptxas, char **path, ptxjit_error **error);
/* Words like "ptxas 13.0.88". */
const char *ptxjit_ptxas_label(const ptxjit_ptxas *ptxas);

#endif
