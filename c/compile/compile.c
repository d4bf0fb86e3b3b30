/* One run of ptxas over one unit. */
#include "base/arch.h"
#include "base/bytes.h"
#include "compile/log.h"
#include "compile/ptxas.h"
#include "os/file.h"
#include "os/process.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_FLAG_SIZE = 48
};

typedef struct ptxas_run {
    const ptxjit_source *source;
    unit_text unit;
    ptxjit_arch arch;
    char *program;
    char *folder;
    text_buffer input_path;
    text_buffer output_path;
    text_buffer printed;
    text_buffer cubin;
    char *log;

    const char *argv[JIT_OPTION_COUNT];
    char flags[JIT_OPTION_COUNT][MAX_FLAG_SIZE];
    size_t argc;
} ptxas_run;

static void add_flag(ptxas_run *run, const char *flag) {
    run->argv[run->argc++] = flag;
}

static void add_number(ptxas_run *run, const jit_settings *jit, jit_option option,
                       const char *flag) {
    if (jit->is_set[option]) {
        (void)snprintf(run->flags[option], MAX_FLAG_SIZE, "%s=%u", flag, jit->value[option]);
        add_flag(run, run->flags[option]);
    }
}

static void add_switch(ptxas_run *run, const jit_settings *jit, jit_option option,
                       const char *flag) {
    if (jit->value[option])
        add_flag(run, flag);
}

static void build_command(ptxas_run *run, const jit_settings *jit) {
    add_flag(run, run->program);
    (void)snprintf(run->flags[JIT_TARGET], MAX_FLAG_SIZE, "--gpu-name=%s", ARCH_NAME(run->arch));
    add_flag(run, run->flags[JIT_TARGET]);
    add_number(run, jit, JIT_MAX_REGISTERS, "--maxrregcount");
    add_number(run, jit, JIT_OPTIMIZATION_LEVEL, "--opt-level");
    add_number(run, jit, JIT_MIN_CTA_PER_SM, "--minnctapersm");
    add_number(run, jit, JIT_MAX_THREADS_PER_BLOCK, "--maxntid");
    add_number(run, jit, JIT_SPLIT_COMPILE, "--split-compile");
    add_switch(run, jit, JIT_GENERATE_DEBUG_INFO, "--device-debug");
    add_switch(run, jit, JIT_LOG_VERBOSE, "--verbose");
    add_switch(run, jit, JIT_GENERATE_LINE_INFO, "--generate-line-info");
    add_switch(run, jit, JIT_OVERRIDE_DIRECTIVE_VALUES, "--override-directive-values");
    add_switch(run, jit, JIT_CACHE_MODE,
               jit->value[JIT_CACHE_MODE] == PTXJIT_CACHE_MODE_OPTION_CG ? "--def-load-cache=cg"
                                                                         : "--def-load-cache=ca");
    if (jit->is_set[JIT_POSITION_INDEPENDENT_CODE])
        add_flag(run, jit->value[JIT_POSITION_INDEPENDENT_CODE]
                          ? "--position-independent-code=true"
                          : "--position-independent-code=false");
    add_flag(run, "--output-file");
    add_flag(run, ptxjit_text_view(&run->output_path));
    add_flag(run, ptxjit_text_view(&run->input_path));
}

static ptxjit_status check_options(const ptxjit_options *options, ptxjit_arch arch,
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

static ptxjit_status write_input(ptxas_run *run, ptxjit_error **error) {
    TRY(ptxjit_scratch_new(&run->folder, error));
    /* A relative path must not look like a flag. */
    const char *anchor = run->folder[0] == '/' ? "" : "./";
    ptxjit_text_printf(&run->input_path, "%s%s/unit.ptx", anchor, run->folder);
    ptxjit_text_printf(&run->output_path, "%s%s/unit.cubin", anchor, run->folder);
    if (run->input_path.failed || run->output_path.failed)
        return fail_memory(error);
    return ptxjit_file_write(ptxjit_text_view(&run->input_path), run->unit.text, error);
}

/* ptxas refuses a target without saying what the PTX was written for, or what to do. */
static const char *advise(const ptxas_run *run, char *advice, size_t size) {
    ptxjit_arch written = run->source->outline.target;
    if (strstr(run->log, "'gpu-name'"))
        (void)snprintf(advice, size,
                       "this ptxas does not know %s; `ptxas --help` lists its targets",
                       ARCH_NAME(run->arch));
    else if (written.number > run->arch.number ||
             (written.suffix == 'a' &&
              (written.number != run->arch.number || run->arch.suffix != 'a')))
        (void)snprintf(advice, size, "the PTX is written for %s, but the compile is for %s",
                       ARCH_NAME(written), ARCH_NAME(run->arch));
    else
        return NULL;
    return advice;
}

static ptxjit_status run_ptxas(ptxas_run *run, ptxjit_error **error) {
    process_result result;
    TRY(ptxjit_process_run(run->argv, &run->printed, &result, error));
    compiled_unit compiled = {run->source, &run->unit, ptxjit_text_view(&run->input_path)};
    run->log = ptxjit_log_translate(&compiled, span_of(ptxjit_text_view(&run->printed)));
    if (!run->log)
        return fail_memory(error);

    char cause[64] = "ptxas wrote no cubin";
    if (result.signal) {
        (void)snprintf(cause, sizeof cause, "ptxas was killed by signal %d", result.signal);
    } else if (result.exit_code) {
        (void)snprintf(cause, sizeof cause, "ptxas exited with status %d", result.exit_code);
    } else {
        ptxjit_status status =
            ptxjit_file_read(ptxjit_text_view(&run->output_path), SIZE_MAX / 2, &run->cubin, NULL);
        if (status == PTXJIT_STATUS_OUT_OF_MEMORY)
            return fail_memory(error);
        if (status == PTXJIT_STATUS_OK && run->cubin.size)
            return PTXJIT_STATUS_OK;
    }
    char advice[128];
    return ptxjit_fail_compile(
        error, &compiled, (error_detail){.status = PTXJIT_STATUS_COMPILE_FAILED, .log = run->log},
        cause, advise(run, advice, sizeof advice));
}

static ptxjit_status compile(ptxas_run *run, const char *kernel, const ptxjit_options *options,
                             ptxjit_error **error) {
    TRY(check_options(options, run->arch, error));
    unit_key key = whole_key(&run->source->outline), unit = key;
    if (kernel && outline_is_complete(&run->source->outline))
        TRY(ptxjit_source_key_of(run->source, kernel, &unit, error));
    if (options->mode != PTXJIT_LOAD_MODE_WHOLE && !options->jit.value[JIT_GENERATE_DEBUG_INFO])
        key = unit;
    TRY(ptxjit_ptxas_locate(options, &run->program, error));
    TRY(ptxjit_source_write_unit(run->source, key, &run->unit, error));
    TRY(write_input(run, error));
    build_command(run, &options->jit);
    return run_ptxas(run, error);
}

ptxjit_status ptxjit_source_compile(const ptxjit_source *source, const char *kernel,
                                    ptxjit_arch arch, const ptxjit_options *options,
                                    ptxjit_bytes **cubin, ptxjit_bytes **log,
                                    ptxjit_error **error) {
    if (log)
        *log = NULL;
    REQUIRE_OUT(cubin);
    REQUIRE(source);
    ptxas_run run = {.source = source, .arch = arch};
    ptxjit_status status = compile(&run, kernel, ptxjit_options_or_default(options), error);
    if (status == PTXJIT_STATUS_OK)
        status = ptxjit_bytes_from_text(&run.cubin, cubin, error);
    if (status == PTXJIT_STATUS_OK && log) {
        text_buffer copy = {0};
        text_puts(&copy, run.log);
        status = ptxjit_bytes_from_text(&copy, log, error);
    }
    if (status != PTXJIT_STATUS_OK) {
        ptxjit_bytes_free(*cubin);
        *cubin = NULL;
    }

    ptxjit_scratch_remove(run.folder);
    ptxjit_unit_text_free(&run.unit);
    ptxjit_text_free(&run.input_path);
    ptxjit_text_free(&run.output_path);
    ptxjit_text_free(&run.printed);
    ptxjit_text_free(&run.cubin);
    free(run.program);
    free(run.log);
    return status;
}
