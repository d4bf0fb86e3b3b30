/* Holding a launch's arguments against its kernel's parameters. */
#include "names/demangle.h"
#include "runtime/kernel.h"

static void name_kernel(text_buffer *out, const ptxjit_kernel *kernel) {
    text_puts(out, "kernel `");
    ptxjit_demangle_briefly(out, kernel->name);
    text_put(out, '`');
}

/* Points at a parameter's name, or for NULL at the kernel's, if there is PTX to show. */
static ptxjit_status refuse_at(const ptxjit_kernel *kernel, const ptxjit_symbol *param,
                               text_buffer *message, ptxjit_error **error) {
    const program *code = kernel->code;
    error_detail detail = {.status = PTXJIT_STATUS_INVALID_LAUNCH, .file = code->name};
    if (code->source && kernel->signature && kernel->signature->name_offset) {
        size_t start = param ? param->name_offset : kernel->signature->name_offset;
        ptxjit_point_at(message, &detail, &code->source->input.file, start,
                        start + strlen(param ? param->name : kernel->name));
    }
    return fail_with(error, &detail, message);
}

void ptxjit_launch_error(ptxjit_error **error, const ptxjit_kernel *kernel, const char *format,
                         ...) {
    if (!error)
        return;
    text_buffer message = {0};
    name_kernel(&message, kernel);
    text_puts(&message, ": ");
    va_list args;
    va_start(args, format);
    ptxjit_text_vprintf(&message, format, args);
    va_end(args);
    refuse_at(kernel, NULL, &message, error);
}

static const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

static ptxjit_status check_count(const ptxjit_kernel *kernel, size_t count, ptxjit_error **error) {
    if (!kernel->signature || count == kernel->signature->param_count)
        return PTXJIT_STATUS_OK;
    size_t wanted = kernel->signature->param_count;
    text_buffer message = {0};
    name_kernel(&message, kernel);
    ptxjit_text_printf(&message, " takes %zu argument%s, but was given %zu", wanted, plural(wanted),
                       count);
    return refuse_at(kernel, NULL, &message, error);
}

static void describe_param(text_buffer *out, const ptxjit_symbol *param) {
    unsigned long long size = param->size;
    if (*param->type)
        ptxjit_text_printf(out, ".%s (%llu byte%s)", param->type, size, plural(size));
    else
        ptxjit_text_printf(out, "%llu byte%s", size, plural(size));
}

static void describe_arg(text_buffer *out, const ptxjit_arg *arg) {
    if (arg->kind == PTXJIT_ARG_KIND_BYTES) {
        ptxjit_text_printf(out, "%zu %s", arg->size, arg->size == 1 ? "byte was" : "bytes were");
        return;
    }
    if (arg->kind == PTXJIT_ARG_KIND_FLOAT && arg->size != 2)
        ptxjit_text_printf(out, "an f%zu", arg->size * 8);
    else
        text_puts(out, arg->kind == PTXJIT_ARG_KIND_FLOAT     ? "a half"
                       : arg->kind == PTXJIT_ARG_KIND_POINTER ? "a pointer"
                                                              : "an integer");
    ptxjit_text_printf(out, " (%zu byte%s) was", arg->size, plural(arg->size));
}

static ptxjit_status refuse_mismatch(const ptxjit_kernel *kernel, const ptxjit_arg *arg,
                                     size_t index, ptxjit_error **error) {
    const ptxjit_symbol *param = &kernel->signature->params[index];
    text_buffer message = {0};
    name_kernel(&message, kernel);
    ptxjit_text_printf(&message, ", argument %zu of %zu: the kernel takes ", index + 1,
                       kernel->signature->param_count);
    describe_param(&message, param);
    text_puts(&message, ", but ");
    describe_arg(&message, arg);
    text_puts(&message, " given");
    return refuse_at(kernel, param, &message, error);
}

static ptxjit_status refuse_null(const ptxjit_kernel *kernel, size_t index, size_t count,
                                 ptxjit_error **error) {
    return FAIL(error, PTXJIT_STATUS_NULL_ARGUMENT,
                "kernel `%s`, argument %zu of %zu: the value is NULL", kernel->name, index + 1,
                count);
}

ptxjit_status ptxjit_check_arguments(const ptxjit_kernel *kernel, const ptxjit_arg *args,
                                     size_t count, ptxjit_error **error) {
    TRY(check_count(kernel, count, error));
    for (size_t i = 0; i < count; i++) {
        const ptxjit_arg *arg = &args[i];
        if (arg->kind > PTXJIT_ARG_KIND_POINTER)
            return ptxjit_arg_kind_try_from(arg->kind, &(ptxjit_arg_kind){0}, error);
        if (!arg->bytes && (arg->kind == PTXJIT_ARG_KIND_BYTES || arg->size > sizeof arg->bits))
            return refuse_null(kernel, i, count, error);
        /* An opaque parameter, such as a .texref, has no size to go by. */
        const ptxjit_symbol *param = kernel->signature ? &kernel->signature->params[i] : NULL;
        if (param && param->size &&
            (param->size != arg->size || param->refused_kinds >> arg->kind & 1))
            return refuse_mismatch(kernel, arg, i, error);
    }
    return PTXJIT_STATUS_OK;
}

ptxjit_status ptxjit_check_values(const ptxjit_kernel *kernel, void *const *values, size_t count,
                                  ptxjit_error **error) {
    TRY(check_count(kernel, count, error));
    for (size_t i = 0; i < count; i++)
        if (!values[i])
            return refuse_null(kernel, i, count, error);
    return PTXJIT_STATUS_OK;
}
