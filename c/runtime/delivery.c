#include "runtime/delivery.h"

#include "base/arch.h"
#include "cache/lookup.h"
#include "compile/compile.h"
#include "driver/driver.h"
#include "image/fatbin.h"
#include "runtime/ptx_version.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct versions {
    uint32_t written;
    uint32_t limit;
} versions;

static span first_line(const ptxjit_error *failure) {
    const char *message = ptxjit_error_message(failure);
    return (span){message, strcspn(message, "\n")};
}

static ptxjit_status give_as_stored(delivery *self, ptxjit_input_type type, span contents,
                                    ptxjit_error **error) {
    const text_buffer *entry = &self->code->entry;
    if (!entry->size)
        return self->give(self, type, contents, error);
    text_buffer fatbin = {0};
    ptxjit_status status = ptxjit_fatbin_wrap(&fatbin, (span){entry->data, entry->size}, contents)
                               ? self->give(self, PTXJIT_INPUT_TYPE_FATBINARY,
                                            (span){ptxjit_text_view(&fatbin), fatbin.size}, error)
                               : fail_memory(error);
    ptxjit_text_free(&fatbin);
    return status;
}

static ptxjit_status give_lowered(delivery *self, uint32_t version, ptxjit_error **error) {
    text_buffer text = {0};
    ptxjit_header_set_version(&text, self->unit->text, version);
    self->origin = PTXJIT_ORIGIN_DRIVER;
    self->lowered_version = version;
    ptxjit_status status = text.failed
                               ? fail_memory(error)
                               : give_as_stored(self, PTXJIT_INPUT_TYPE_PTX,
                                                (span){ptxjit_text_view(&text), text.size}, error);
    ptxjit_text_free(&text);
    return status;
}

static void name_compiler(delivery *self, span compiler) {
    (void)snprintf(self->compiler, sizeof self->compiler, "%.*s", SPAN_FORMAT(compiler));
}

static bool give_from_cache(delivery *self) {
    cache_hit hit = {0};
    ptxjit_error *refusal = NULL;
    self->origin = PTXJIT_ORIGIN_DISK_CACHE;
    bool given =
        ptxjit_cache_look_up(self->code, self->unit->text, &hit, &self->notes) &&
        self->give(self, PTXJIT_INPUT_TYPE_CUBIN, hit.entry.cubin, &refusal) == PTXJIT_STATUS_OK;
    if (given)
        name_compiler(self, hit.entry.compiler);
    if (given && self->code->options->jit.value[JIT_LOG_VERBOSE])
        text_puts(&self->notes, "log_verbose has no log to show for a unit from the disk cache\n");
    if (refusal)
        ptxjit_text_printf(
            &self->notes,
            "the disk cache was not used: the driver refused its cubin from %.*s: %.*s\n",
            SPAN_FORMAT(hit.entry.compiler), SPAN_FORMAT(first_line(refusal)));
    ptxjit_error_free(refusal);
    ptxjit_text_free(&hit.file);
    return given;
}

static ptxjit_status give_through_ptxas(delivery *self, ptxjit_error **error) {
    const program *code = self->code;
    if (code->for_linking)
        return FAIL(error, PTXJIT_STATUS_NO_PTXAS,
                    "the driver links no cubin from a newer toolkit");
    if (!code->options->allow_ptxas)
        return FAIL(error, PTXJIT_STATUS_NO_PTXAS, "the option allow_ptxas is off");
    TRY(ptxjit_program_check_ptxas(code, error));
    ptxjit_ptxas *ptxas = NULL;
    TRY(ptxjit_ptxas_find(code->options, &ptxas, error));

    ptxas_job job = {code->source, self->unit, program_compile_arch(code), &code->jit,
                     ptxjit_ptxas_path(ptxas)};
    ptxas_output output = {0};
    ptxjit_status status = ptxjit_ptxas_compile(&job, &output, error);
    self->origin = PTXJIT_ORIGIN_PTXAS;
    if (status == PTXJIT_STATUS_OK)
        status = self->give(self, PTXJIT_INPUT_TYPE_CUBIN,
                            (span){ptxjit_text_view(&output.cubin), output.cubin.size}, error);
    if (status == PTXJIT_STATUS_OK) {
        self->ptxas_log = output.log;
        output.log = NULL;
        cache_entry made = {span_of(ptxjit_ptxas_label(ptxas)),
                            {output.cubin.data, output.cubin.size}};
        name_compiler(self, made.compiler);
        ptxjit_cache_keep(code, self->unit->text, made, &self->notes);
    }
    ptxjit_ptxas_free(ptxas);
    ptxjit_ptxas_output_free(&output);
    return status;
}

/* Whether going on to a lower version could only hide this failure. */
static bool is_conclusive(const ptxjit_error *failure) {
    ptxjit_status status = ptxjit_error_status(failure);
    return status == PTXJIT_STATUS_OUT_OF_MEMORY ||
           (status == PTXJIT_STATUS_COMPILE_FAILED && ptxjit_error_line(failure) &&
            !strstr(ptxjit_error_log(failure), "Unsupported .version"));
}

/* Appends words like "CUDA 13.2". False if the release is not known. */
static bool name_toolkit(text_buffer *out, const char *before, uint32_t ptx_version) {
    uint32_t release = ptxjit_toolkit_of_version(ptx_version);
    if (release)
        ptxjit_text_printf(out, "%sCUDA %u.%u", before, VERSION_PARTS(release));
    return release;
}

/* `refusal` is the compiler's answer to the lowered text, or NULL if that was forbidden. */
static ptxjit_status fail_too_new(delivery *self, versions of, const ptxjit_error *refusal,
                                  ptxjit_error **error) {
    const named_text *file = &self->code->source->input.file;
    text_buffer message = {.failed = self->notes.failed};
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
    if (!self->code->for_linking)
        ptxjit_text_printf(&message, ", ship a cubin for %s, or allow a ptxas as new as the PTX",
                           ARCH_NAME(self->code->target));
    ptxjit_text_printf(&message, "\n%s", ptxjit_text_view(&self->notes));
    if (refusal)
        ptxjit_text_printf(&message, "with .version lowered to %u.%u, %s", VERSION_PARTS(of.limit),
                           ptxjit_error_message(refusal));
    else
        text_puts(&message, ".version was not lowered: the option allow_version_lowering is off");

    error_detail detail = *ptxjit_error_detail(refusal);
    detail.status = PTXJIT_STATUS_DRIVER_TOO_OLD;
    detail.cuda_result = CU_UNSUPPORTED_PTX_VERSION;
    detail.file = file->name;
    return fail_with(error, &detail, &message);
}

static void note_success(delivery *self, versions of) {
    ptxjit_text_printf(&self->notes, "PTX %u.%u is newer than the driver's %u.%u, so %s\n",
                       VERSION_PARTS(of.written), VERSION_PARTS(of.limit),
                       self->lowered_version ? ".version was lowered" : "ptxas compiled it");
}

static ptxjit_status give_newer(delivery *self, versions of, ptxjit_error **error) {
    ptxjit_error *failure = NULL;
    if (give_through_ptxas(self, &failure) == PTXJIT_STATUS_OK) {
        note_success(self, of);
        return PTXJIT_STATUS_OK;
    }
    if (is_conclusive(failure))
        return ptxjit_fail_as(error, failure);
    size_t earlier_notes = self->notes.size;
    ptxjit_text_printf(&self->notes, "ptxas was not used: %.*s\n",
                       SPAN_FORMAT(first_line(failure)));
    ptxjit_error_free(failure);
    if (self->code->options->forbid_lowering)
        return fail_too_new(self, of, NULL, error);

    ptxjit_status status = give_lowered(self, of.limit, &failure);
    if (status == PTXJIT_STATUS_OK) {
        /* That ptxas was not allowed is no news. */
        if (!self->code->options->allow_ptxas)
            self->notes.size = earlier_notes;
        note_success(self, of);
        return status;
    }
    if (status != PTXJIT_STATUS_COMPILE_FAILED)
        return ptxjit_fail_as(error, failure);
    status = fail_too_new(self, of, failure, error);
    ptxjit_error_free(failure);
    return status;
}

ptxjit_status ptxjit_deliver(delivery *self, ptxjit_error **error) {
    if (!self->code->source) {
        const text_buffer *cubin = &self->code->binary.contents;
        self->origin = PTXJIT_ORIGIN_CUBIN;
        return give_as_stored(self, PTXJIT_INPUT_TYPE_CUBIN, (span){cubin->data, cubin->size},
                              error);
    }
    if (give_from_cache(self))
        return PTXJIT_STATUS_OK;
    /* Asking for the limit would load the compiler, which the driver's own cache may spare. */
    versions of = {ptxjit_header_read(self->unit->text).version, ptxjit_ptx_limit_known()};
    if (!of.limit || of.written <= of.limit) {
        ptxjit_error *failure = NULL;
        self->origin = PTXJIT_ORIGIN_DRIVER;
        if (give_as_stored(self, PTXJIT_INPUT_TYPE_PTX, self->unit->text, &failure) ==
            PTXJIT_STATUS_OK)
            return PTXJIT_STATUS_OK;
        bool too_new = ptxjit_error_cuda_result(failure) == CU_UNSUPPORTED_PTX_VERSION;
        of.limit = too_new ? ptxjit_ptx_limit_learn(ptxjit_error_log(failure)) : 0;
        if (!of.limit || of.written <= of.limit)
            return ptxjit_fail_as(error, failure);
        ptxjit_error_free(failure);
    }
    return give_newer(self, of, error);
}

void ptxjit_delivery_free(delivery *self) {
    ptxjit_text_free(&self->notes);
    free(self->ptxas_log);
}
