#include "shim/explain.h"

#include "image/elf_format.h"
#include "os/memory.h"

passed_load *ptxjit_passed_keep(const passed_load *load, bool is_preserved) {
    passed_load *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->jit = load->jit;
    self->image = load->image;
    if (!is_preserved)
        self->image.data = self->copy = ptxjit_memory_copy_text(load->image);
    if (self->image.data && ptxjit_log_copy(&self->log, &load->log))
        return self;
    ptxjit_passed_free(self);
    return NULL;
}

void ptxjit_passed_free(passed_load *self) {
    if (!self)
        return;
    ptxjit_log_free(&self->log);
    free(self->copy);
    free(self);
}

bool ptxjit_blames_image(cu_result result) {
    ptxjit_status status = ptxjit_driver_status(result);
    return status == PTXJIT_STATUS_COMPILE_FAILED || status == PTXJIT_STATUS_DRIVER_TOO_OLD ||
           status == PTXJIT_STATUS_NO_JIT_COMPILER;
}

/* The program has met a failure by now, so meeting it again hides nothing from the linker. */
static ptxjit_error *load_again(const passed_load *self) {
    ptxjit_options options = *ptxjit_options_or_default(NULL);
    options.jit = self->jit;
    options.mode = PTXJIT_LOAD_MODE_WHOLE;
    options.without_disk_cache = true;
    options.name = (char *)log_image_name(&self->log);
    code_library *library = NULL;
    ptxjit_error *failure = NULL;
    ptxjit_library_open(&(device_view){NULL, self->log.arch, "the GPU"},
                        (input_request){.data = self->image.data, .size = self->image.size},
                        &options, &library, &failure);
    ptxjit_library_free(library, NULL);
    return failure;
}

void ptxjit_passed_explain(passed_load *self, cu_result result) {
    if (!log_tells_failures(&self->log) || atomic_exchange(&self->told, true))
        return;
    /* Programs probe for files, and try cubins until one fits. */
    bool is_surprise = ptxjit_blames_image(result) && !span_starts_with(self->image, ELFMAG);
    bool can_say_more = ptxjit_blames_image(result) && self->image.size && self->log.arch.number;
    ptxjit_error *failure = can_say_more ? load_again(self) : NULL;
    if (!failure)
        ptxjit_driver_error(&failure, result, "load `%s`", log_image_name(&self->log));
    ptxjit_log_failure(&self->log, result, ptxjit_error_message(failure), is_surprise);
    ptxjit_error_free(failure);
}

void ptxjit_explain_unknown_library(cu_result result) {
    static atomic_bool told;
    shim_settings settings;
    if (ptxjit_shim_is_disabled() || atomic_exchange(&told, true))
        return;
    ptxjit_shim_settings_read(&settings, NULL);
    passed_load unknown = {0};
    ptxjit_log_open(&unknown.log, &settings, "");
    ptxjit_passed_explain(&unknown, result);
    ptxjit_log_free(&unknown.log);
}
