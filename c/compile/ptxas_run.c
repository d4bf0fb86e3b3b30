/* Running ptxas on one unit. */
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
    const ptxjit_ptxas *ptxas;
    const compile_job *job;
    artifact *out;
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
    add_flag(run, run->ptxas->path);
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
    TRY(ptxjit_scratch_new(run->ptxas->environment.temporary_folder, &run->folder, error));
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
    TRY(ptxjit_process_run(run->argv, &run->ptxas->environment, NULL, &run->printed, &result,
                           error));
    compiled_unit compiled = {run->job->source, run->job->unit, ptxjit_text_view(&run->input_path)};
    run->out->log = ptxjit_log_translate(&compiled, span_of(ptxjit_text_view(&run->printed)));
    if (!run->out->log)
        return fail_memory(error);

    char cause[64] = "ptxas wrote no cubin";
    if (result.signal) {
        run->out->interrupted = true;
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

ptxjit_status ptxjit_ptxas_run(compiler *ptxas, const compile_job *job, artifact *out,
                               ptxjit_error **error) {
    ptxas_run run = {.ptxas = (const ptxjit_ptxas *)ptxas, .job = job, .out = out};
    ptxjit_status status = write_input(&run, error);
    if (status == PTXJIT_STATUS_OK) {
        build_command(&run);
        status = run_ptxas(&run, error);
    }
    ptxjit_scratch_remove(run.folder);
    ptxjit_text_free(&run.input_path);
    ptxjit_text_free(&run.output_path);
    ptxjit_text_free(&run.printed);
    return status;
}

ptxjit_status ptxjit_options_check_for_ptxas(const ptxjit_options *options, ptxjit_arch arch,
                                             ptxjit_error **error) {
    static const jit_option need_gpu[] = {JIT_THREADS_PER_BLOCK, JIT_TARGET_FROM_CUCONTEXT};
    TRY(ptxjit_options_check(options, error));
    for (size_t i = 0; i < COUNT_OF(need_gpu); i++)
        if (options->jit.is_set[need_gpu[i]])
            return FAIL(error, PTXJIT_STATUS_OPTION_CONFLICT,
                        "the option %s needs a GPU, and ptxas cannot apply it",
                        ptxjit_jit_option_name(need_gpu[i]));
    ptxjit_arch target = arch;
    if (options->jit.is_set[JIT_TARGET])
        TRY(ptxjit_arch_from_target(options->jit.value[JIT_TARGET], &target, error));
    if (target.number != arch.number || target.suffix != arch.suffix)
        return FAIL(error, PTXJIT_STATUS_OPTION_CONFLICT,
                    "the target option says %s, but the compile is for %s", ARCH_NAME(target),
                    ARCH_NAME(arch));
    return PTXJIT_STATUS_OK;
}
