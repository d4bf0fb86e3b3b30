/* The files that users' reports came down to, on a GPU. */
#include "raw_driver.h"

#include <stdlib.h>
#include <string.h>

static const ptxjit_launch_config one_thread = PTXJIT_LAUNCH_CONFIG(1, 1);

static uint32_t result_of(const ptxjit_kernel *kernel) {
    ptxjit_buffer *out = new_buffer(gpu, sizeof(uint32_t));
    launch_on(kernel, out, NULL);
    return read_u32(out);
}

static void parameters_in_the_body_are_passed(void) {
    ptxjit_kernel *kernel = get_kernel(load_image(gpu, "cases/params_in_body.ptx", NULL), "old");
    ptxjit_buffer *out = new_buffer(gpu, sizeof(uint32_t));
    EXPECT_OK(LAUNCH(kernel, &one_thread, PTXJIT_ARG(out), PTXJIT_ARG(5U)));
    CHECK_EQUAL(read_u32(out), 5);
    EXPECT_ERROR(ptxjit_kernel_launch(kernel, &one_thread, NULL, 0, error_slot()),
                 PTXJIT_STATUS_INVALID_LAUNCH, "2 arguments");
}

static void a_cluster_size_set_through_the_raw_handle_counts(void) {
    need_sm_90();
    need_ptx_version(90);
    ptxjit_kernel *kernel =
        get_kernel(load_image(gpu, "cases/cluster_set_raw.ptx", NULL), "rawset");
    raw_enter();
    for (unsigned axis = 0; axis < 3; axis++)
        RAW(cuFuncSetAttribute)
    (ptxjit_kernel_raw(kernel), CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH + axis, axis ? 1 : 2);
    raw_leave();
    ptxjit_launch_config four = PTXJIT_LAUNCH_CONFIG(4, 1);
    EXPECT_OK(ptxjit_kernel_launch(kernel, &four, NULL, 0, error_slot()));
    EXPECT_OK(ptxjit_context_synchronize(gpu, error_slot()));
}

static void a_variable_is_written_by_its_source_name(void) {
    need_sm_90();
    need_ptx_version(90);
    const char *names[] = {"kernels/variables.ptx", "kernels/variables.cubin"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        ptxjit_module *module = load_image(gpu, names[i], NULL);
        CHECK_EQUAL(read_u32(get_variable(module, "gain")), 3);
        write_u32(get_variable(module, "cfg::gain"), 5);
        write_u32(get_variable(module, "right::count"), 10);
        CHECK_EQUAL(result_of(get_kernel(module, "read_gain")), 55);
    }
}

static void expect_saxpy_works(const char *name, const ptxjit_options *options) {
    ptxjit_kernel *kernel = get_kernel(load_image(gpu, name, options), "saxpy");
    float x = 3, y = 10;
    ptxjit_buffer *ys = upload(gpu, &y, sizeof y);
    EXPECT_OK(LAUNCH(kernel, &one_thread, PTXJIT_ARG(2.0F), PTXJIT_ARG(upload(gpu, &x, sizeof x)),
                     PTXJIT_ARG(ys), PTXJIT_ARG(1U)));
    EXPECT_OK(ptxjit_buffer_read(ys, 0, &y, sizeof y, error_slot()));
    CHECK(y == 16, "%s gave %g", name, (double)y);
}

static void every_kind_of_container_runs(void) {
    need_sm_90();
    const char *names[] = {"containers/saxpy.dll", "containers/windows.ar", "containers/cubins.ar",
                           "containers/ptx.ar", "newer/concat.fatbin"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        expect_saxpy_works(names[i], NULL);
    /* Its stored flag sends the entry itself to the driver, out of its group. */
    EXPECT_OK(try_image(gpu, "newer/concat_ptx.fatbin", NULL, "mul_add"));
}

static void the_newest_directives_load_or_are_explained(void) {
    ptxjit_options *options = options_with_ptxas(PTXJIT_LOAD_MODE_LAZY, newer_ptxas());
    need_sm_90();
    ptxjit_module *module = load_image(gpu, "cases/loc_intermediate.ptx", options);
    launch_on(get_kernel(module, "a"), new_buffer(gpu, 4), NULL);
    CHECK_EQUAL(read_u32(get_variable(module, "g")), 7);
    ptxjit_kernel *kernel = get_kernel(load_image(gpu, "cases/language.ptx", NULL), "b");
    EXPECT_ERROR(LAUNCH(kernel, &one_thread, PTXJIT_ARG(1U)), PTXJIT_STATUS_INVALID_LAUNCH, ".f32");
}

static void an_undefined_function_has_its_line_and_a_remedy(void) {
    need_sm_90();
    need_ptx_version(90);
    for (size_t i = 0; i < COUNT_OF(all_modes); i++) {
        EXPECT_ERROR(
            try_image(gpu, "kernels/device_launch.ptx", new_options(all_modes[i]), "parent"),
            PTXJIT_STATUS_COMPILE_FAILED, "libcudadevrt.a");
        CHECK(ptxjit_error_line(last_error()) > 0, "there is no line in: %s", last_message());
    }
}

/* The driver reads the variable once, as it starts. */
static void link_under_forced_jit(void) {
    ptxjit_linked *linked = link_inputs(new_linker(gpu, NULL, "rdc/a.fatbin", "rdc/b.o"));
    CHECK_EQUAL(result_of(get_kernel(load_linked(gpu, linked), "linked")), 47);
    EXPECT_ERROR(add_image(new_linker(gpu, NULL, NULL, NULL), "links/cubin90.fatbin"),
                 PTXJIT_STATUS_NO_IMAGE, "CUDA_FORCE_JIT");
    ptxjit_linker *bare = new_linker(gpu, NULL, "rdc/a.ptx", NULL);
    if (add_image(bare, "rdc/b.cubin") == PTXJIT_STATUS_OK)
        CHECK_EQUAL(result_of(get_kernel(load_linked(gpu, link_inputs(bare)), "linked")), 47);
    else
        EXPECT_CONTAINS(last_message(), "CUDA_FORCE_JIT");
}

static void forced_jit_loses_no_input_of_a_link(void) {
    need_sm_90();
    need_ptx_version(90);
    expect_rerun_passes("forced");
}

int main(int argc, char **argv) {
    if (argc > 1 && strcmp(argv[1], "forced") == 0) {
        setenv("CUDA_FORCE_JIT", "1", 1);
        gpu_begin();
        GPU_CASE(link_under_forced_jit);
        return gpu_end();
    }
    gpu_begin();
    GPU_CASE(parameters_in_the_body_are_passed);
    GPU_CASE(a_cluster_size_set_through_the_raw_handle_counts);
    GPU_CASE(a_variable_is_written_by_its_source_name);
    GPU_CASE(every_kind_of_container_runs);
    GPU_CASE(the_newest_directives_load_or_are_explained);
    GPU_CASE(an_undefined_function_has_its_line_and_a_remedy);
    GPU_CASE(forced_jit_loses_no_input_of_a_link);
    return gpu_end();
}
