/* A module's life, and what its library tells. */
#include "runtime/module.h"

#include "library/report.h"

ptxjit_status ptxjit_refuse_forked(ptxjit_error **error) {
    cu_result result = ptxjit_driver_forked() ? CU_FORKED : CU_OK;
    return DRIVER_STATUS(error, result, "use a module");
}

static ptxjit_status load(ptxjit_context *context, input_request input,
                          const ptxjit_options *options, ptxjit_module **out,
                          ptxjit_error **error) {
    TRY(ptxjit_refuse_forked(error));
    code_library *library = NULL;
    TRY(ptxjit_library_open(&(device_view){context->raw, context->arch, context->device_name},
                            input, options, &library, error));
    *out = malloc(sizeof **out);
    if (!*out) {
        ptxjit_library_free(library, context->raw);
        return fail_memory(error);
    }
    **out = (ptxjit_module){
        .owners = 1, .context = context_retain(context), .library = library, .lock = OS_MUTEX_INIT};
    return PTXJIT_STATUS_OK;
}

ptxjit_status ptxjit_module_load(ptxjit_context *context, const void *data, size_t size,
                                 const ptxjit_options *options, ptxjit_module **out,
                                 ptxjit_error **error) {
    REQUIRE_OUT(out);
    REQUIRE(context);
    REQUIRE(data);
    return load(context, (input_request){.data = data, .size = size}, options, out, error);
}

ptxjit_status ptxjit_module_load_borrowed(ptxjit_context *context, const void *data, size_t size,
                                          const ptxjit_options *options, ptxjit_module **out,
                                          ptxjit_error **error) {
    REQUIRE_OUT(out);
    REQUIRE(context);
    REQUIRE(data);
    return load(context, (input_request){.data = data, .size = size, .borrowed = true}, options,
                out, error);
}

ptxjit_status ptxjit_module_load_file(ptxjit_context *context, const char *path,
                                      const ptxjit_options *options, ptxjit_module **out,
                                      ptxjit_error **error) {
    REQUIRE_OUT(out);
    REQUIRE(context);
    REQUIRE(path);
    return load(context, (input_request){.path = path}, options, out, error);
}

/* A forked child frees nothing: a thread that it lacks may have been halfway through a change. */
void ptxjit_module_release(ptxjit_module *self) {
    if (!self || ptxjit_driver_forked() || !refcount_release(&self->owners))
        return;
    ptxjit_library_free(self->library, self->context->raw);
    for (size_t i = 0; i < self->kernels.count; i++)
        free(self->kernels.items[i]);
    ptxjit_arena_free(&self->told_signatures);
    free(self->kernels.items);
    ptxjit_name_map_free(&self->kernel_places);
    ptxjit_context_free(self->context);
    free(self);
}

void ptxjit_module_free(ptxjit_module *module) {
    if (module && !ptxjit_driver_forked())
        ptxjit_library_stop_prefetching(module->library);
    ptxjit_module_release(module);
}

const ptxjit_source *ptxjit_module_source(const ptxjit_module *module) {
    return module ? module->library->code.source : NULL;
}

size_t ptxjit_module_signature_count(const ptxjit_module *module) {
    return module ? program_kernel_count(&module->library->code) : 0;
}

const ptxjit_signature *ptxjit_module_signature(const ptxjit_module *module, size_t index) {
    return index < ptxjit_module_signature_count(module)
               ? program_kernel(&module->library->code, index)
               : NULL;
}

ptxjit_status ptxjit_module_prefetch(ptxjit_module *module, const char *const *kernels,
                                     size_t count, ptxjit_error **error) {
    REQUIRE(module);
    if (count)
        REQUIRE(kernels);
    TRY(ptxjit_refuse_forked(error));
    return ptxjit_library_prefetch(module->library, module->context->raw, kernels, count, error);
}

ptxjit_status ptxjit_module_report(const ptxjit_module *module, ptxjit_report **out,
                                   ptxjit_error **error) {
    REQUIRE_OUT(out);
    REQUIRE(module);
    TRY(ptxjit_refuse_forked(error));
    return ptxjit_library_report(module->library, out, error);
}
