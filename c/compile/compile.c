#include "compile/compile.h"

#include "base/arch.h"
#include "compile/log.h"
#include "compile/ptxas.h"
#include "compile/ptxas_flags.h"
#include "image/cubin.h"
#include "os/file.h"
#include "os/process.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct ptxas_run {
    const ptxas_job *job;
    ptxas_output *out;
    char *program;
    char *folder;
    text_buffer input_path;
    text_buffer output_path;
    text_buffer printed;

    const char *argv[JIT_OPTION_COUNT];
    char flags[JIT_OPTION_COUNT][PTXAS_FLAG_SIZE];
    size_t argc;
} ptxas_run;

static void add_flag(ptxas_run *run, const char *flag) {
    run->argv[run->argc++] = flag;
}

static void build_command(ptxas_run *run) {
    add_flag(run, run->program);
    (void)snprintf(run->flags[JIT_TARGET], PTXAS_FLAG_SIZE, "--gpu-name=%s",
                   ARCH_NAME(run->job->arch));
    add_flag(run, run->flags[JIT_TARGET]);
    for (jit_option option = 0; option < JIT_OPTION_COUNT; option++)
        if (ptxjit_ptxas_flag_write(run->job->jit, option, run->flags[option]))
            add_flag(run, run->flags[option]);
    add_flag(run, "--output-file");
    add_flag(run, ptxjit_text_view(&run->output_path));
    add_flag(run, ptxjit_text_view(&run->input_path));
}

static ptxjit_status write_input(ptxas_run *run, ptxjit_error **error) {
    TRY(ptxjit_scratch_new(&run->folder, error));
    /* A relative path must not look like a flag. */
    const char *anchor = run->folder[0] == '/' ? "" : "./";
    ptxjit_text_printf(&run->input_path, "%s%s/unit.ptx", anchor, run->folder);
    ptxjit_text_printf(&run->output_path, "%s%s/unit.cubin", anchor, run->folder);
    if (run->input_path.failed || run->output_path.failed)
        return fail_memory(error);
    return ptxjit_file_write(ptxjit_text_view(&run->input_path), run->job->unit->text, error);
}

/* ptxas refuses a target without saying what the PTX was written for, or what to do. */
static const char *advise(const ptxas_run *run, char *advice, size_t size) {
    ptxjit_arch written = run->job->source->outline.target;
    if (strstr(run->out->log, "'gpu-name'"))
        (void)snprintf(advice, size,
                       "this ptxas does not know %s; `ptxas --help` lists its targets",
                       ARCH_NAME(run->job->arch));
    else if (written.number > run->job->arch.number ||
             (written.suffix == 'a' &&
              (written.number != run->job->arch.number || run->job->arch.suffix != 'a')))
        (void)snprintf(advice, size, "the PTX is written for %s, but the compile is for %s",
                       ARCH_NAME(written), ARCH_NAME(run->job->arch));
    else
        return NULL;
    return advice;
}

/* ptxas ignores errors in writing. */
static ptxjit_status check_cubin(const ptxas_run *run, ptxjit_error **error) {
    ptxjit_status status = ptxjit_cubin_check((span){run->out->cubin.data, run->out->cubin.size});
    if (status == PTXJIT_STATUS_INVALID_INPUT)
        return FAIL(error, PTXJIT_STATUS_IO,
                    "ptxas left an incomplete cubin in `%s`; that disk may be full", run->folder);
    return status == PTXJIT_STATUS_OK ? status : fail_memory(error);
}

static ptxjit_status run_ptxas(ptxas_run *run, ptxjit_error **error) {
    process_result result;
    TRY(ptxjit_process_run(run->argv, NULL, &run->printed, &result, error));
    compiled_unit compiled = {run->job->source, run->job->unit, ptxjit_text_view(&run->input_path)};
    run->out->log = ptxjit_log_translate(&compiled, span_of(ptxjit_text_view(&run->printed)));
    if (!run->out->log)
        return fail_memory(error);

    char cause[64] = "ptxas wrote no cubin";
    if (result.signal) {
        (void)snprintf(cause, sizeof cause, "ptxas was killed by signal %d", result.signal);
    } else if (result.exit_code) {
        (void)snprintf(cause, sizeof cause, "ptxas exited with status %d", result.exit_code);
    } else {
        ptxjit_status status = ptxjit_file_read(ptxjit_text_view(&run->output_path), SIZE_MAX / 2,
                                                &run->out->cubin, NULL);
        if (status == PTXJIT_STATUS_OUT_OF_MEMORY)
            return fail_memory(error);
        if (status == PTXJIT_STATUS_OK && run->out->cubin.size)
            return check_cubin(run, error);
    }
    char advice[128];
    return ptxjit_fail_compile(
        error, &compiled,
        (error_detail){.status = PTXJIT_STATUS_COMPILE_FAILED, .log = run->out->log}, cause,
        advise(run, advice, sizeof advice));
}

ptxjit_status ptxjit_ptxas_compile(const ptxas_job *job, ptxas_output *out, ptxjit_error **error) {
    ptxas_run run = {.job = job, .out = out};
    TRY(ptxjit_ptxas_locate(job->program, &run.program, error));
    ptxjit_status status = write_input(&run, error);
    if (status == PTXJIT_STATUS_OK) {
        build_command(&run);
        status = run_ptxas(&run, error);
    }
    ptxjit_scratch_remove(run.folder);
    ptxjit_text_free(&run.input_path);
    ptxjit_text_free(&run.output_path);
    ptxjit_text_free(&run.printed);
    free(run.program);
    return status;
}

void ptxjit_ptxas_output_free(ptxas_output *self) {
    ptxjit_text_free(&self->cubin);
    free(self->log);
    self->log = NULL;
}
