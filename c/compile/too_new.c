#include "compile/too_new.h"

enum {
    CUDA_ERROR_FOR_NEWER_PTX = 222
};

/* Appends words like "CUDA 13.2". False if the release is not known. */
static bool name_toolkit(text_buffer *out, const char *before, uint32_t ptx_version) {
    uint32_t release = ptxjit_toolkit_of_version(ptx_version);
    if (release)
        ptxjit_text_printf(out, "%sCUDA %u.%u", before, VERSION_PARTS(release));
    return release;
}

ptxjit_status ptxjit_fail_too_new(ptxjit_error **error, const program *code, ptx_versions of,
                                  text_buffer *notes, const ptxjit_error *refusal) {
    const named_text *file = &code->source->input.file;
    text_buffer message = {.failed = notes->failed};
    ptxjit_text_printf(&message, "`%s` is PTX %u.%u", file->name, VERSION_PARTS(of.written));
    span toolkit =
        ptxjit_toolkit_named_in((span){file->text.data, ptxjit_lex(file->text, 0).start});
    if (toolkit.size)
        ptxjit_text_printf(&message, ", written by CUDA %.*s", SPAN_FORMAT(toolkit));
    else
        name_toolkit(&message, ", which came with ", of.written);
    ptxjit_text_printf(&message, ", but the driver compiles only up to PTX %u.%u\n",
                       VERSION_PARTS(of.limit));

    text_puts(&message, "update the driver");
    name_toolkit(&message, " to one for ", of.written);
    text_puts(&message, ", build the PTX with");
    text_puts(&message, name_toolkit(&message, " ", of.limit) ? " or older" : " an older toolkit");
    if (!code->for_linking)
        ptxjit_text_printf(&message, ", ship a cubin for %s, or allow a ptxas as new as the PTX",
                           ARCH_NAME(code->target));
    ptxjit_text_printf(&message, "\n%s", ptxjit_text_view(notes));
    if (refusal)
        ptxjit_text_printf(&message, "with .version lowered to %u.%u, %s", VERSION_PARTS(of.limit),
                           ptxjit_error_message(refusal));
    else
        text_puts(&message, ".version was not lowered: the option allow_version_lowering is off");

    error_detail detail = *ptxjit_error_detail(refusal);
    detail.status = PTXJIT_STATUS_DRIVER_TOO_OLD;
    detail.cuda_result = CUDA_ERROR_FOR_NEWER_PTX;
    detail.file = file->name;
    return fail_with(error, &detail, &message);
}
