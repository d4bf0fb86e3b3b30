/* Running ptxas on one unit. */
#include "base/arch.h"
#include "compile/log.h"
#include "compile/ptxas.h"
#include "compile/ptxas_flags.h"
#include "image/cubin.h"
#include "os/process.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    INPUT,
    OUTPUT,
    FILE_COUNT
};

typedef struct ptxas_run {
    const ptxjit_ptxas *ptxas;
    const compile_job *job;
    artifact *out;
    /* The newest PTX version that ptxas takes, once it has refused the unit's. */
    uint32_t version_limit;
    scratch_file files[FILE_COUNT];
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
    add_flag(run, run->files[OUTPUT].path);
    add_flag(run, run->files[INPUT].path);
}

static void advise_newer_ptxas(text_buffer *advice, const ptxas_run *run, uint32_t limit) {
    uint32_t written = ptxjit_header_read(run->job->unit->text).version;
    uint32_t release = ptxjit_toolkit_of_version(written);
    ptxjit_text_printf(
        advice, "the PTX is version %u.%u and this ptxas takes up to %u.%u, %s; use ",
        VERSION_PARTS(written), VERSION_PARTS(limit),
        run->version_limit ? "so .version was lowered" : "but .version was not lowered");
    if (release)
        ptxjit_text_printf(advice, "the ptxas of CUDA %u.%u or later", VERSION_PARTS(release));
    else
        text_puts(advice, "a newer ptxas");
}

/* ptxas refuses a target without saying what the PTX was written for, or what to do. */
static void advise(text_buffer *advice, const ptxas_run *run) {
    ptxjit_arch written = run->job->source->outline.target;
    uint32_t limit =
        run->version_limit ? run->version_limit : ptxjit_version_limit_in(run->out->log);
    if (strstr(run->out->log, "'gpu-name'"))
        ptxjit_text_printf(advice, "this ptxas does not know %s; `ptxas --help` lists its targets",
                           ARCH_NAME(run->job->arch));
    else if (ptxjit_arch_ptx_obstacle(written, run->job->arch))
        ptxjit_text_printf(advice, "the PTX is written for %s, but the compile is for %s",
                           ARCH_NAME(written), ARCH_NAME(run->job->arch));
    else if (limit)
        advise_newer_ptxas(advice, run, limit);
}

/* ptxas ignores errors in writing. */
static ptxjit_status check_cubin(const ptxas_run *run, ptxjit_error **error) {
    ptxjit_status status = ptxjit_cubin_check((span){run->out->code.data, run->out->code.size});
    if (status == PTXJIT_STATUS_INVALID_INPUT)
        return FAIL(
            error, PTXJIT_STATUS_IO,
            "ptxas left an incomplete cubin; it may have run out of memory, or met `ulimit -f`");
    return status == PTXJIT_STATUS_OK ? status : fail_memory(error);
}

static ptxjit_status run_on(ptxas_run *run, span text, ptxjit_error **error) {
    TRY(ptxjit_scratch_open(&run->files[INPUT], text, error));
    TRY(ptxjit_scratch_open(&run->files[OUTPUT], span_of(""), error));
    build_command(run);
    if (run->version_limit)
        ptxjit_text_printf(&run->printed,
                           "note: PTX %u.%u is newer than ptxas's %u.%u, so .version was lowered\n",
                           VERSION_PARTS(ptxjit_header_read(run->job->unit->text).version),
                           VERSION_PARTS(run->version_limit));
    process_request request = {run->argv, &run->ptxas->environment, run->files, FILE_COUNT, NULL};
    process_result result;
    TRY(ptxjit_process_run(&request, &run->printed, &result, error));
    compiled_unit compiled = {run->job->source, run->job->unit, run->files[INPUT].path};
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
        ptxjit_status status = ptxjit_scratch_read(&run->files[OUTPUT], &run->out->code, NULL);
        if (status == PTXJIT_STATUS_OUT_OF_MEMORY)
            return fail_memory(error);
        if (status == PTXJIT_STATUS_OK && run->out->code.size)
            return check_cubin(run, error);
    }
    text_buffer advice = {0};
    advise(&advice, run);
    ptxjit_status status = ptxjit_fail_compile(
        error, &compiled,
        (error_detail){.status = PTXJIT_STATUS_COMPILE_FAILED, .log = run->out->log}, cause,
        advice.size ? ptxjit_text_view(&advice) : NULL);
    ptxjit_text_free(&advice);
    return status;
}

static ptxjit_status run_once(ptxas_run run, span text, ptxjit_error **error) {
    ptxjit_status status = run_on(&run, text, error);
    for (size_t i = 0; i < FILE_COUNT; i++)
        ptxjit_scratch_close(&run.files[i]);
    ptxjit_text_free(&run.printed);
    return status;
}

ptxjit_status ptxjit_ptxas_run(compiler *ptxas, const compile_job *job, artifact *out,
                               ptxjit_error **error) {
    ptxas_run run = {.ptxas = (const ptxjit_ptxas *)ptxas, .job = job, .out = out};
    ptxjit_error *failure = NULL;
    if (run_once(run, job->unit->text, &failure) == PTXJIT_STATUS_OK)
        return PTXJIT_STATUS_OK;
    run.version_limit = ptxjit_version_limit_in(ptxjit_error_log(failure));
    if (!job->may_lower_version || !run.version_limit ||
        run.version_limit >= ptxjit_header_read(job->unit->text).version)
        return ptxjit_fail_as(error, failure);
    ptxjit_error_free(failure);
    artifact_free(out);
    text_buffer lowered = {0};
    ptxjit_header_set_version(&lowered, job->unit->text, run.version_limit);
    ptxjit_status status = lowered.failed
                               ? fail_memory(error)
                               : run_once(run, (span){lowered.data, lowered.size}, error);
    ptxjit_text_free(&lowered);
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
