#include "shortcuts.h"

#include <stdio.h>
#include <string.h>

enum {
    MESSAGE_SIZE = 8192
};

const ptxjit_load_mode all_modes[3] = {PTXJIT_LOAD_MODE_LAZY, PTXJIT_LOAD_MODE_EAGER,
                                       PTXJIT_LOAD_MODE_WHOLE};

void expect_contains(const char *text, const char *words, const char *file, int line) {
    if (!strstr(text, words)) {
        char message[MESSAGE_SIZE];
        (void)snprintf(message, sizeof message, "expected \"%s\" in: %s", words, text);
        test_failed(file, line, message);
    }
}

void expect_status(ptxjit_status status, ptxjit_status expected, const char *words,
                   const char *file, int line) {
    if (status != expected) {
        char message[MESSAGE_SIZE];
        (void)snprintf(message, sizeof message, "expected %s, got %s: %s",
                       ptxjit_status_name(expected), ptxjit_status_name(status), last_message());
        test_failed(file, line, message);
    }
    ptxjit_status stored = last_error() ? ptxjit_error_status(last_error()) : PTXJIT_STATUS_OK;
    if (stored != status) {
        test_failed(file, line, "the error object does not match the status");
    }
    expect_contains(last_message(), words, file, line);
}

ptxjit_context *open_context(void) {
    ptxjit_context *context = NULL;
    EXPECT_OK(ptxjit_context_new(0, &context, error_slot()));
    return own(OWNED_CONTEXT, context);
}

ptxjit_options *new_options(ptxjit_load_mode mode) {
    ptxjit_options *options = NULL;
    EXPECT_OK(ptxjit_options_new(&options, error_slot()));
    own(OWNED_OPTIONS, options);
    EXPECT_OK(ptxjit_options_set_load_mode(options, mode, error_slot()));
    return options;
}

ptxjit_module *load_with(ptxjit_context *context, const char *text, const ptxjit_options *options) {
    ptxjit_module *module = NULL;
    EXPECT_OK(ptxjit_module_load(context, text, strlen(text), options, &module, error_slot()));
    return own(OWNED_MODULE, module);
}

ptxjit_module *load_in(ptxjit_context *context, const char *text, ptxjit_load_mode mode) {
    ptxjit_options *options = new_options(mode);
    ptxjit_module *module = load_with(context, text, options);
    release(options);
    return module;
}

ptxjit_kernel *get_kernel(ptxjit_module *module, const char *name) {
    ptxjit_kernel *kernel = NULL;
    EXPECT_OK(ptxjit_module_get_kernel(module, name, &kernel, error_slot()));
    return own(OWNED_KERNEL, kernel);
}

ptxjit_buffer *get_variable(ptxjit_module *module, const char *name) {
    ptxjit_buffer *variable = NULL;
    EXPECT_OK(ptxjit_module_get_variable(module, name, &variable, error_slot()));
    return own(OWNED_BUFFER, variable);
}

ptxjit_report *get_report(const ptxjit_module *module) {
    ptxjit_report *report = NULL;
    EXPECT_OK(ptxjit_module_report(module, &report, error_slot()));
    return own(OWNED_REPORT, report);
}

ptxjit_stream *new_stream(ptxjit_context *context) {
    ptxjit_stream *stream = NULL;
    EXPECT_OK(ptxjit_stream_new(context, &stream, error_slot()));
    return own(OWNED_STREAM, stream);
}

ptxjit_buffer *new_buffer(ptxjit_context *context, size_t size) {
    ptxjit_buffer *buffer = NULL;
    EXPECT_OK(ptxjit_buffer_new(context, size, &buffer, error_slot()));
    return own(OWNED_BUFFER, buffer);
}

ptxjit_buffer *upload(ptxjit_context *context, const void *data, size_t size) {
    ptxjit_buffer *buffer = NULL;
    EXPECT_OK(ptxjit_buffer_upload(context, data, size, &buffer, error_slot()));
    return own(OWNED_BUFFER, buffer);
}

ptxjit_event *new_event(ptxjit_context *context) {
    ptxjit_event *event = NULL;
    EXPECT_OK(ptxjit_event_new(context, &event, error_slot()));
    return own(OWNED_EVENT, event);
}

ptxjit_array *new_array(ptxjit_context *context, ptxjit_array_format format, uint32_t channels,
                        size_t width, size_t height, size_t depth) {
    ptxjit_array *array = NULL;
    EXPECT_OK(
        ptxjit_array_new(context, format, channels, width, height, depth, &array, error_slot()));
    return own(OWNED_ARRAY, array);
}

ptxjit_texture *new_texture(ptxjit_array *array, const ptxjit_texture_config *config) {
    ptxjit_texture *texture = NULL;
    EXPECT_OK(ptxjit_texture_new(array, config, &texture, error_slot()));
    return own(OWNED_TEXTURE, texture);
}

ptxjit_surface *new_surface(ptxjit_array *array) {
    ptxjit_surface *surface = NULL;
    EXPECT_OK(ptxjit_surface_new(array, &surface, error_slot()));
    return own(OWNED_SURFACE, surface);
}

uint32_t read_u32(const ptxjit_buffer *buffer) {
    uint32_t value = 0;
    EXPECT_OK(ptxjit_buffer_read(buffer, 0, &value, sizeof value, error_slot()));
    return value;
}

void write_u32(ptxjit_buffer *buffer, uint32_t value) {
    EXPECT_OK(ptxjit_buffer_write(buffer, 0, &value, sizeof value, error_slot()));
}

void launch_on(const ptxjit_kernel *kernel, const ptxjit_buffer *buffer,
               const ptxjit_stream *stream) {
    ptxjit_launch_config config = PTXJIT_LAUNCH_CONFIG(1, 1);
    config.stream = stream;
    ptxjit_arg arg = PTXJIT_ARG(buffer);
    EXPECT_OK(ptxjit_kernel_launch(kernel, &config, &arg, 1, error_slot()));
}

ptxjit_status try_kernel(ptxjit_context *context, const char *text, const ptxjit_options *options,
                         const char *name) {
    ptxjit_module *module = NULL;
    ptxjit_kernel *kernel = NULL;
    ptxjit_status status =
        ptxjit_module_load(context, text, strlen(text), options, &module, error_slot());
    if (status == PTXJIT_STATUS_OK) {
        status = ptxjit_module_get_kernel(module, name, &kernel, error_slot());
    }
    ptxjit_kernel_free(kernel);
    ptxjit_module_free(module);
    return status;
}
