/* Compiling a source ahead of time. */
#include "base/arch.h"
#include "base/bytes.h"
#include "compile/compile.h"
#include "ptxjit/compile.h"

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

static ptxjit_status compile(const ptxjit_source *source, const char *kernel, ptxjit_arch arch,
                             const ptxjit_options *options, ptxas_output *out,
                             ptxjit_error **error) {
    TRY(ptxjit_options_check_for_ptxas(options, arch, error));
    unit_key key = whole_key(&source->outline), unit = key;
    if (kernel && outline_is_complete(&source->outline))
        TRY(ptxjit_source_key_of(source, kernel, &unit, error));
    if (options->mode != PTXJIT_LOAD_MODE_WHOLE && !options->jit.value[JIT_GENERATE_DEBUG_INFO])
        key = unit;
    unit_text text = {0};
    ptxjit_status status = ptxjit_source_write_unit(source, ONE_UNIT(key), &text, error);
    if (status == PTXJIT_STATUS_OK)
        status = ptxjit_ptxas_compile(
            &(ptxas_job){source, &text, arch, &options->jit, options->ptxas_path}, out, error);
    ptxjit_unit_text_free(&text);
    return status;
}

ptxjit_status ptxjit_source_compile(const ptxjit_source *source, const char *kernel,
                                    ptxjit_arch arch, const ptxjit_options *options,
                                    ptxjit_bytes **cubin, ptxjit_bytes **log,
                                    ptxjit_error **error) {
    if (log)
        *log = NULL;
    REQUIRE_OUT(cubin);
    REQUIRE(source);
    ptxas_output output = {0};
    ptxjit_status status =
        compile(source, kernel, arch, ptxjit_options_or_default(options), &output, error);
    text_buffer printed = {0};
    text_puts(&printed, output.log ? output.log : "");
    if (status == PTXJIT_STATUS_OK)
        status = ptxjit_bytes_with_log(&output.cubin, &printed, cubin, log, error);
    ptxjit_text_free(&printed);
    ptxjit_ptxas_output_free(&output);
    return status;
}
