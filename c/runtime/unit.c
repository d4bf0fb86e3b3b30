#include "runtime/unit.h"

#include "cache/lookup.h"
#include "compile/log.h"
#include "os/clock.h"
#include "runtime/delivery.h"

#include <stdlib.h>

/* Above this size, a module that is one unit goes to the driver as it is, and not in canonical
 * form. */
enum {
    WORTH_REWRITING = 16 * 1024
};

typedef struct unit_loader {
    loaded_unit *unit;
    const ptxjit_context *context;
    /* A kernel to ask the library for, or NULL. */
    const char *first_kernel;
    unit_need need;
} unit_loader;

/* Loading a library reports no compile error. Asking it for something does. */
static cu_result load_library(const unit_loader *self, const char *bytes, bool is_cubin) {
    driver_options *options = self->unit->options;
    cu_library library = NULL;
    cu_result result = ptxjit_cuda.library_load(&library, bytes, options->names, options->values,
                                                options->count, NULL, NULL, 0);
    if (result != CU_OK)
        return result;
    cu_kernel kernel = NULL;
    if (self->first_kernel)
        result = ptxjit_cuda.library_kernel(&kernel, library, self->first_kernel);
    else
        result = ptxjit_cuda.library_module(&(cu_module){NULL}, library);
    /* A cubin may be refused only now, while there is still another way to try. */
    if (result == CU_OK && kernel && is_cubin && self->need == FOR_NOW)
        result = ptxjit_cuda.kernel_function(&(cu_function){NULL}, kernel);
    if (result != CU_OK) {
        ptxjit_cuda.library_unload(library);
        return result;
    }
    self->unit->library = library;
    self->unit->unconfirmed = is_cubin && self->need == FOR_LATER ? kernel : NULL;
    return CU_OK;
}

static bool keep_log(char **kept, const compiled_unit *compiled, span log) {
    free(*kept);
    *kept = compiled->source ? ptxjit_log_translate(compiled, log) : strndup(log.data, log.size);
    return *kept != NULL;
}

static ptxjit_status explain_cubin(const loaded_unit *self, const program *code, cu_result result,
                                   const char *cause, ptxjit_error **error) {
    error_detail detail = {.status = ptxjit_driver_status(result),
                           .cuda_result = result,
                           .log = self->error_log,
                           .file = code->name};
    text_buffer message = {0};
    ptxjit_text_printf(&message, "cannot load the cubin of `%s`: %s", code->name, cause);
    if (detail.status == PTXJIT_STATUS_COMPILE_FAILED) {
        detail.status = PTXJIT_STATUS_NO_IMAGE;
        text_puts(&message, "; it may be damaged, or from a toolkit that is newer than the driver");
    }
    if (*self->error_log)
        ptxjit_text_printf(&message, "\ndriver log:\n%s", self->error_log);
    return fail_with(error, &detail, &message);
}

static ptxjit_status explain_ptx(const loaded_unit *self, const compiled_unit *compiled,
                                 cu_result result, const char *cause, ptxjit_error **error) {
    error_detail detail = {
        .status = ptxjit_driver_status(result), .cuda_result = result, .log = self->error_log};
    bool log_says_all = detail.status == PTXJIT_STATUS_COMPILE_FAILED || !*self->error_log;
    return ptxjit_fail_compile(error, compiled, detail, cause, log_says_all ? NULL : cause);
}

static ptxjit_status give(delivery *route, ptxjit_input_type type, span bytes,
                          ptxjit_error **error) {
    (void)type;
    const unit_loader *loader = route->receiver;
    const program *code = route->code;
    loaded_unit *self = loader->unit;
    bool compiles = route->origin == PTXJIT_ORIGIN_DRIVER;
    free(self->options);
    self->options = ptxjit_driver_options_new(
        compiles ? &code->jit : &(jit_settings){.log_size = code->jit.log_size});
    if (!self->options)
        return fail_memory(error);

    cu_result result = CU_OK;
    IN_RELAXED_CONTEXT(loader->context, result, load_library(loader, bytes.data, !compiles));
    self->wall_time_ms = ptxjit_driver_wall_time_ms(self->options);
    self->threads_per_block = ptxjit_driver_threads_per_block(self->options);
    compiled_unit compiled = {code->source, route->unit, DRIVER_INPUT_NAME};
    if (!keep_log(&self->info_log, &compiled, ptxjit_driver_info_log(self->options)) ||
        !keep_log(&self->error_log, &compiled, ptxjit_driver_error_log(self->options))) {
        /* Another route may be tried next, which replaces the library and its options. */
        if (self->library)
            CLEAN_UP_IN_CONTEXT(loader->context, ptxjit_cuda.library_unload(self->library));
        self->library = NULL;
        self->unconfirmed = NULL;
        return fail_memory(error);
    }
    if (result == CU_OK)
        return PTXJIT_STATUS_OK;
    if (result == CU_NOT_FOUND && ptxjit_program_may_need_linking(code))
        return ptxjit_program_fail_unlinked(code, result, error);

    text_buffer cause = {0};
    ptxjit_driver_options_explain(&cause, self->options, result);
    ptxjit_status status =
        compiles ? explain_ptx(self, &compiled, result, ptxjit_text_view(&cause), error)
                 : explain_cubin(self, code, result, ptxjit_text_view(&cause), error);
    ptxjit_text_free(&cause);
    return status;
}

/* False if memory ran out. */
static bool record_route(loaded_unit *self, delivery *route) {
    self->origin = self->library ? route->origin : PTXJIT_ORIGIN_FAILED;
    self->lowered_version = route->lowered_version;
    memcpy(self->compiler, route->compiler, sizeof self->compiler);
    self->notes = ptxjit_text_take(&route->notes);
    if (route->ptxas_log) {
        free(self->info_log);
        self->info_log = route->ptxas_log;
        route->ptxas_log = NULL;
    }
    if (!self->info_log)
        self->info_log = strdup("");
    if (self->failure) {
        free(self->error_log);
        self->error_log = strdup(ptxjit_error_log(self->failure));
    }
    return self->notes && self->info_log && self->error_log;
}

static ptxjit_status load(loaded_unit *self, const ptxjit_context *context, const program *code,
                          const unit_text *text, unit_need need, ptxjit_error **error) {
    unit_loader loader = {self, context, NULL, need};
    if (text->kernels.count)
        loader.first_kernel = program_kernel(code, text->kernels.items[0])->name;
    delivery route = {.code = code, .unit = text, .give = give, .receiver = &loader};
    ptxjit_error *failure = NULL;
    ptxjit_status status = PTXJIT_STATUS_OK;
    if (ptxjit_deliver(&route, &failure) != PTXJIT_STATUS_OK) {
        ptxjit_status cause = ptxjit_error_status(failure);
        if (cause == PTXJIT_STATUS_COMPILE_FAILED || cause == PTXJIT_STATUS_DRIVER_TOO_OLD)
            self->failure = failure;
        else
            status = ptxjit_fail_as(error, failure);
    }
    if (status == PTXJIT_STATUS_OK && !record_route(self, &route))
        status = fail_memory(error);
    ptxjit_delivery_free(&route);
    return status;
}

static ptxjit_status write_unit(const program *code, unit_keys keys, unit_text *text,
                                ptxjit_error **error) {
    if (code->source) {
        bool as_it_is = code->source->outline.text.size > WORTH_REWRITING &&
                        ptxjit_slicer_has_one_unit(code->source->slicer) &&
                        !ptxjit_cache_may_be_used(code);
        return ptxjit_source_write_unit(
            code->source, as_it_is ? ONE_UNIT(program_whole_key(code)) : keys, text, error);
    }
    for (uint32_t i = 0; i < program_kernel_count(code); i++)
        if (!VECTOR_PUSH(&text->kernels, i))
            return fail_memory(error);
    return PTXJIT_STATUS_OK;
}

ptxjit_status ptxjit_unit_load(const ptxjit_context *context, const program *code, unit_keys keys,
                               unit_need need, loaded_unit **out, ptxjit_error **error) {
    double start = ptxjit_clock_ms();
    loaded_unit *self = calloc(1, sizeof *self);
    if (!self)
        return fail_memory(error);

    unit_text text = {0};
    ptxjit_status status = write_unit(code, keys, &text, error);
    if (status == PTXJIT_STATUS_OK)
        status = load(self, context, code, &text, need, error);
    self->key = keys.items[0];
    self->ptx_size = text.text.size;
    self->kernels = text.kernels;
    self->renumbered = text.renumbered;
    text.kernels = text.renumbered = (index_list){0};
    ptxjit_unit_text_free(&text);
    self->elapsed_ms = ptxjit_clock_ms() - start;

    if (status == PTXJIT_STATUS_OK)
        *out = self;
    else
        ptxjit_unit_free(context, self);
    return status;
}

bool ptxjit_unit_confirm(const ptxjit_context *context, loaded_unit *self) {
    cu_result result = CU_OK;
    IN_RELAXED_CONTEXT(context, result,
                       ptxjit_cuda.kernel_function(&(cu_function){NULL}, self->unconfirmed));
    self->unconfirmed = NULL;
    return result == CU_OK;
}

void ptxjit_unit_free(const ptxjit_context *context, loaded_unit *self) {
    if (!self)
        return;
    /* The driver itself waits for running kernels here. */
    if (self->library)
        CLEAN_UP_IN_CONTEXT(context, ptxjit_cuda.library_unload(self->library));
    ptxjit_error_free(self->failure);
    free(self->options);
    free(self->kernels.items);
    free(self->renumbered.items);
    free(self->notes);
    free(self->info_log);
    free(self->error_log);
    free(self);
}
