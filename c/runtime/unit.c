#include "runtime/unit.h"

#include "compile/log.h"
#include "os/clock.h"

#include <stdlib.h>

/* The places of the options that every compile has. The user's follow. */
enum {
    INFO_LOG,
    INFO_LOG_SIZE,
    ERROR_LOG,
    ERROR_LOG_SIZE,
    WALL_TIME,
    FIRST_USER_OPTION
};

static void set_pointer(loaded_unit *self, unsigned place, jit_option option, void *value) {
    self->option_names[place] = option;
    self->option_values[place] = value;
}

static void set_number(loaded_unit *self, unsigned place, jit_option option, uint32_t value) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the driver takes a number in the pointer's place
     */
    set_pointer(self, place, option, (void *)(uintptr_t)value);
}

static uint32_t number_at(const loaded_unit *self, unsigned place) {
    return (uint32_t)(uintptr_t)self->option_values[place];
}

static unsigned fill_options(loaded_unit *self, const jit_settings *jit) {
    self->raw_logs[0] = self->raw_logs[jit->log_size] = '\0';
    set_pointer(self, INFO_LOG, JIT_INFO_LOG_BUFFER, self->raw_logs);
    set_number(self, INFO_LOG_SIZE, JIT_INFO_LOG_BUFFER_SIZE_BYTES, jit->log_size);
    set_pointer(self, ERROR_LOG, JIT_ERROR_LOG_BUFFER, self->raw_logs + jit->log_size);
    set_number(self, ERROR_LOG_SIZE, JIT_ERROR_LOG_BUFFER_SIZE_BYTES, jit->log_size);
    set_number(self, WALL_TIME, JIT_WALL_TIME, 0);
    unsigned count = FIRST_USER_OPTION;
    for (jit_option option = 0; option < JIT_OPTION_COUNT; option++)
        if (jit->is_set[option])
            set_number(self, count++, option, jit->value[option]);
    return count;
}

/* Loading a library reports no compile error. Asking it for something does. */
static cu_result compile(loaded_unit *self, const compiled_unit *compiled, unsigned option_count) {
    cu_library library = NULL;
    cu_result result =
        ptxjit_cuda.library_load(&library, compiled->unit->text.data, self->option_names,
                                 self->option_values, option_count, NULL, NULL, 0);
    if (result != CU_OK)
        return result;
    const index_list *kernels = &compiled->unit->kernels;
    if (kernels->count)
        result = ptxjit_cuda.library_kernel(
            &(cu_kernel){NULL}, library,
            compiled->source->outline.kernels.items[kernels->items[0]].name);
    else
        result = ptxjit_cuda.library_module(&(cu_module){NULL}, library);
    if (result == CU_OK)
        self->library = library;
    else
        ptxjit_cuda.library_unload(library);
    return result;
}

static bool read_results(loaded_unit *self, const compiled_unit *compiled, const jit_settings *jit,
                         unsigned option_count) {
    uint32_t bits = number_at(self, WALL_TIME);
    float wall_time = 0;
    memcpy(&wall_time, &bits, sizeof wall_time);
    self->wall_time_ms = wall_time;
    for (unsigned place = FIRST_USER_OPTION; place < option_count; place++)
        if (self->option_names[place] == JIT_THREADS_PER_BLOCK)
            self->threads_per_block = number_at(self, place);

    const char *info = self->raw_logs, *errors = self->raw_logs + jit->log_size;
    self->info_log = ptxjit_log_translate(compiled, (span){info, strnlen(info, jit->log_size)});
    self->error_log =
        ptxjit_log_translate(compiled, (span){errors, strnlen(errors, jit->log_size)});
    return self->info_log && self->error_log;
}

static ptxjit_status explain(const loaded_unit *self, const compiled_unit *compiled,
                             const jit_settings *jit, cu_result result, ptxjit_error **error) {
    text_buffer cause = {0};
    ptxjit_driver_explain(&cause, result);
    if (result == CU_INVALID_VALUE)
        for (jit_option option = JIT_POSITION_INDEPENDENT_CODE; option < JIT_OPTION_COUNT; option++)
            if (jit->is_set[option])
                ptxjit_text_printf(&cause, "; the driver may be too old for the option %s",
                                   ptxjit_jit_option_name(option));

    error_detail detail = {
        .status = ptxjit_driver_status(result), .cuda_result = result, .log = self->error_log};
    const char *words = ptxjit_text_view(&cause);
    bool log_says_all = detail.status == PTXJIT_STATUS_COMPILE_FAILED || !*self->error_log;
    ptxjit_status status =
        ptxjit_fail_compile(error, compiled, detail, words, log_says_all ? NULL : words);
    ptxjit_text_free(&cause);
    return status;
}

static ptxjit_status load(loaded_unit *self, const ptxjit_context *context,
                          const compiled_unit *compiled, const jit_settings *jit,
                          ptxjit_error **error) {
    unsigned option_count = fill_options(self, jit);
    cu_result result = CU_OK;
    IN_RELAXED_CONTEXT(context, result, compile(self, compiled, option_count));
    if (!read_results(self, compiled, jit, option_count))
        return fail_memory(error);
    if (result == CU_OK)
        return PTXJIT_STATUS_OK;

    bool final = result == CU_UNSUPPORTED_PTX_VERSION ||
                 ptxjit_driver_status(result) == PTXJIT_STATUS_COMPILE_FAILED;
    ptxjit_status status = explain(self, compiled, jit, result, final ? &self->failure : error);
    if (!final)
        return status;
    return self->failure == ptxjit_error_out_of_memory() ? fail_memory(error) : PTXJIT_STATUS_OK;
}

ptxjit_status ptxjit_unit_load(const ptxjit_context *context, const ptxjit_source *source,
                               const jit_settings *jit, unit_key key, loaded_unit **out,
                               ptxjit_error **error) {
    double start = ptxjit_clock_ms();
    /* Not calloc: the logs' pages cost nothing until they are written to. */
    loaded_unit *self = malloc(sizeof *self + 2 * (size_t)jit->log_size);
    if (!self)
        return fail_memory(error);
    memset(self, 0, sizeof *self);

    unit_text text = {0};
    ptxjit_status status = ptxjit_source_write_unit(source, key, &text, error);
    if (status == PTXJIT_STATUS_OK)
        status = load(self, context, &(compiled_unit){source, &text, "application ptx input"}, jit,
                      error);
    self->ptx_size = text.text.size;
    self->kernels = text.kernels;
    text.kernels = (index_list){0};
    ptxjit_unit_text_free(&text);
    self->elapsed_ms = ptxjit_clock_ms() - start;

    if (status == PTXJIT_STATUS_OK)
        *out = self;
    else
        ptxjit_unit_free(context, self);
    return status;
}

void ptxjit_unit_free(const ptxjit_context *context, loaded_unit *self) {
    if (!self)
        return;
    /* The driver itself waits for running kernels here. */
    if (self->library)
        CLEAN_UP_IN_CONTEXT(context, ptxjit_cuda.library_unload(self->library));
    ptxjit_error_free(self->failure);
    free(self->kernels.items);
    free(self->info_log);
    free(self->error_log);
    free(self);
}
