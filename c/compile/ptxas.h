/* ptxas as a compiler, and the fatbinary that goes with it. */
#ifndef PTXJIT_COMPILE_PTXAS_H
#define PTXJIT_COMPILE_PTXAS_H

#include "compile/compiler.h"
#include "os/environment.h"
#include "ptxjit/compile.h"

struct ptxjit_ptxas {
    compiler base;
    char *path;
    environment_copy environment;
    os_mutex lock;
    /* Empty until the program has been asked. */
    char identity[IDENTITY_SIZE];
};

/* Finds ptxas without running it. Nothing that it does later reads the environment. */
ptxjit_status ptxjit_ptxas_open(const ptxjit_options *options, ptxjit_ptxas **out,
                                ptxjit_error **error);
/* The end of a toolkit program's "Cuda compilation tools, release 13.0, V13.0.88", or empty. */
span ptxjit_tool_version(const char *answer);
/* The absolute path of the fatbinary that goes with a ptxas, for free(). */
ptxjit_status ptxjit_fatbinary_locate(const char *ptxas, char **path, ptxjit_error **error);
/* The `compile` of a ptxjit_ptxas. */
ptxjit_status ptxjit_ptxas_run(compiler *ptxas, const compile_job *job, artifact *out,
                               ptxjit_error **error);
/* Refuses options that ptxas cannot apply, with no GPU, in a compile for `arch`. */
ptxjit_status ptxjit_options_check_for_ptxas(const ptxjit_options *options, ptxjit_arch arch,
                                             ptxjit_error **error);

#endif
