#include "steps.h"

ptxjit_module *step_load(const char *text, const ptxjit_options *options) {
    ptxjit_module *module = NULL;
    STEP(ptxjit_module_load(gpu, text, strlen(text), options, &module, error_slot()));
    return own(OWNED_MODULE, module);
}

ptxjit_module *step_load_image(const char *name, const ptxjit_options *options) {
    const char *path = image_path(name);
    ptxjit_module *module = NULL;
    STEP(ptxjit_module_load_file(gpu, path, options, &module, error_slot()));
    return own(OWNED_MODULE, module);
}

ptxjit_kernel *step_kernel(ptxjit_module *module, const char *name) {
    ptxjit_kernel *kernel = NULL;
    STEP(ptxjit_module_get_kernel(module, name, &kernel, error_slot()));
    return own(OWNED_KERNEL, kernel);
}

ptxjit_report *step_report(const ptxjit_module *module) {
    ptxjit_report *report = NULL;
    STEP(ptxjit_module_report(module, &report, error_slot()));
    return own(OWNED_REPORT, report);
}

uint32_t step_read_variable(ptxjit_module *module, const char *name) {
    ptxjit_buffer *variable = NULL;
    uint32_t value = 0;
    STEP(ptxjit_module_get_variable(module, name, &variable, error_slot()));
    own(OWNED_BUFFER, variable);
    STEP(ptxjit_buffer_read(variable, 0, &value, sizeof value, error_slot()));
    return value;
}

void step_run(ptxjit_module *module, const char *name) {
    ptxjit_kernel *kernel = step_kernel(module, name);
    ptxjit_launch_config config = PTXJIT_LAUNCH_CONFIG(1, 1);
    STEP(ptxjit_kernel_launch_raw(kernel, &config, &(void *){&(uint64_t){0}}, 1, error_slot()));
    fake_cuda_launch launch = fake_cuda_last_launch();
    assert_string_equal(launch.kernel, ptxjit_kernel_name(kernel));
    assert_ptr_equal(launch.context, ptxjit_context_raw(gpu));
}
