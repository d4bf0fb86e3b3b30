/* Running ptxas on one unit. */
#ifndef PTXJIT_COMPILE_COMPILE_H
#define PTXJIT_COMPILE_COMPILE_H

#include "compile/options.h"
#include "slice/source.h"

typedef struct ptxas_job {
    const ptxjit_source *source;
    const unit_text *unit;
    ptxjit_arch arch;
    const jit_settings *jit;
    /* The ptxas_path option, or NULL. */
    const char *program;
} ptxas_job;

typedef struct ptxas_output {
    text_buffer cubin;
    /* With the user's file name and line numbers. */
    char *log;
} ptxas_output;

/* Refuses options that ptxas cannot apply, with no GPU, in a compile for `arch`. */
ptxjit_status ptxjit_options_check_for_ptxas(const ptxjit_options *options, ptxjit_arch arch,
                                             ptxjit_error **error);
/* Fills a zeroed output, which is to be freed whatever the result. */
ptxjit_status ptxjit_ptxas_compile(const ptxas_job *job, ptxas_output *out, ptxjit_error **error);
void ptxjit_ptxas_output_free(ptxas_output *self);

#endif
