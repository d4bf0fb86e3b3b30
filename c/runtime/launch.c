/* Checking a launch and making it. */
#include "runtime/module.h"
#include "runtime/stream.h"

#include <stdlib.h>

enum {
    THREADS_FOR_ELEMENTS = 256,
    ARGUMENTS_ON_STACK = 128
};

void ptxjit_launch_config_for_elements(ptxjit_launch_config *config, uint32_t count) {
    if (!config)
        return;
    config->grid[0] = count ? (count - 1) / THREADS_FOR_ELEMENTS + 1 : 1;
    config->block[0] = THREADS_FOR_ELEMENTS;
    config->grid[1] = config->grid[2] = config->block[1] = config->block[2] = 1;
}

static ptxjit_status refuse_at(const ptxjit_kernel *kernel, uint32_t offset, const char *name,
                               text_buffer *message, ptxjit_error **error) {
    error_detail detail = {.status = PTXJIT_STATUS_INVALID_LAUNCH};
    const ptxjit_source *source = kernel->module->code.source;
    if (source)
        ptxjit_point_at(message, &detail, &source->input.file, offset, offset + strlen(name));
    return fail_with(error, &detail, message);
}

static ptxjit_status check_arguments(const ptxjit_kernel *kernel, const ptxjit_arg *args,
                                     size_t count, ptxjit_error **error) {
    const ptxjit_signature *signature = ptxjit_kernel_signature(kernel);
    text_buffer message = {0};
    if (signature && count != signature->param_count) {
        ptxjit_text_printf(&message, "kernel `%s` takes %zu argument%s, but was given %zu",
                           kernel->name, signature->param_count,
                           signature->param_count == 1 ? "" : "s", count);
        return refuse_at(kernel, signature->name_offset, signature->name, &message, error);
    }
    for (size_t i = 0; i < count; i++) {
        if (!args[i].value)
            return FAIL(error, PTXJIT_STATUS_NULL_ARGUMENT,
                        "kernel `%s`, argument %zu of %zu: the value is NULL", kernel->name, i + 1,
                        count);
        const ptxjit_symbol *param = signature ? &signature->params[i] : NULL;
        if (param && param->size && param->size != args[i].size) {
            ptxjit_text_printf(&message,
                               "kernel `%s`, argument %zu of %zu: the kernel takes %s%s (%llu "
                               "bytes), but %zu bytes were given",
                               kernel->name, i + 1, count, *param->type ? "." : "a value",
                               param->type, (unsigned long long)param->size, args[i].size);
            return refuse_at(kernel, param->name_offset, param->name, &message, error);
        }
    }
    return PTXJIT_STATUS_OK;
}

static ptxjit_status check_config(const ptxjit_kernel *kernel, const ptxjit_launch_config *config,
                                  ptxjit_error **error) {
    if (config->struct_size != sizeof *config)
        return FAIL(error, PTXJIT_STATUS_INVALID_ARGUMENT,
                    "the launch's struct_size is %zu, but this version of ptxjit expects %zu; "
                    "start from PTXJIT_LAUNCH_CONFIG",
                    config->struct_size, sizeof *config);
    for (size_t axis = 0; axis < 3; axis++)
        if (!config->grid[axis] || !config->block[axis])
            return FAIL(error, PTXJIT_STATUS_INVALID_LAUNCH,
                        "kernel `%s`: the %s's size in %c is 0, but must be at least 1",
                        kernel->name, config->grid[axis] ? "block" : "grid", "xyz"[axis]);
    if (config->shared_bytes > INT32_MAX)
        return FAIL(error, PTXJIT_STATUS_INVALID_LAUNCH,
                    "kernel `%s`: no GPU has %zu bytes of shared memory", kernel->name,
                    config->shared_bytes);
    if (config->stream && config->stream->context->raw != kernel->module->context->raw)
        return FAIL(error, PTXJIT_STATUS_INVALID_LAUNCH,
                    "kernel `%s`: the stream belongs to another context", kernel->name);
    return PTXJIT_STATUS_OK;
}

ptxjit_status ptxjit_kernel_launch(const ptxjit_kernel *kernel, const ptxjit_launch_config *config,
                                   const ptxjit_arg *args, size_t count, ptxjit_error **error) {
    REQUIRE(kernel);
    REQUIRE(config);
    if (count)
        REQUIRE(args);
    TRY(check_config(kernel, config, error));
    TRY(check_arguments(kernel, args, count, error));

    /* Pointers, not a packed buffer: the offsets of parameters depend on the GPU. */
    void *on_stack[ARGUMENTS_ON_STACK];
    void **values = count <= ARGUMENTS_ON_STACK ? on_stack : calloc(count, sizeof *values);
    if (!values)
        return fail_memory(error);
    for (size_t i = 0; i < count; i++)
        values[i] = (void *)args[i].value;

    const uint32_t *grid = config->grid, *block = config->block;
    cu_stream stream = config->stream ? config->stream->raw : NULL;
    cu_result result = CU_OK;
    IN_CONTEXT(kernel->module->context, result,
               ptxjit_cuda.launch(kernel->function, grid[0], grid[1], grid[2], block[0], block[1],
                                  block[2], (unsigned)config->shared_bytes, stream,
                                  count ? values : NULL, NULL));
    if (values != on_stack)
        free(values);
    return DRIVER_STATUS(error, result,
                         "launch kernel `%s` on a %ux%ux%u grid of %ux%ux%u blocks with %zu bytes "
                         "of dynamic shared memory",
                         kernel->name, grid[0], grid[1], grid[2], block[0], block[1], block[2],
                         config->shared_bytes);
}
