/* How textures sample, and how long they last. */
#include "raw_driver.h"

#include <math.h>

enum {
    /* About 0.1 s, so that the host gets ahead of the GPU. */
    LONG_DELAY = 200000000
};

static const ptxjit_texture_config plain = PTXJIT_TEXTURE_CONFIG;

static ptxjit_kernel *sampler(void) {
    return get_kernel(load_image(gpu, "kernels/arrays.ptx", NULL), "sample");
}

static ptxjit_array *array_of(ptxjit_array_format format, const void *values, size_t count) {
    ptxjit_array *array = new_array(gpu, format, 1, count, 0, 0);
    EXPECT_OK(ptxjit_array_write(array, values, ptxjit_array_size(array), error_slot()));
    return array;
}

static ptxjit_array *tens(void) {
    return array_of(PTXJIT_ARRAY_FORMAT_FLOAT, (float[]){10, 20, 30, 40}, 4);
}

static void start_sample(const ptxjit_kernel *kernel, const ptxjit_texture *texture, float x,
                         int delay, const ptxjit_stream *stream, const ptxjit_buffer *out) {
    ptxjit_launch_config config = PTXJIT_LAUNCH_CONFIG(1, 1);
    config.stream = stream;
    EXPECT_OK(LAUNCH(kernel, &config, PTXJIT_ARG(texture), PTXJIT_ARG(x), PTXJIT_ARG(delay),
                     PTXJIT_ARG(out)));
}

static void expect_float(const ptxjit_buffer *out, float expected, const char *what) {
    float value = 0;
    EXPECT_OK(ptxjit_buffer_read(out, 0, &value, sizeof value, error_slot()));
    CHECK(fabsf(value - expected) < 1e-3F, "%s: %g, not %g", what, (double)value, (double)expected);
}

static void expect_sample(ptxjit_array *array, ptxjit_texture_config config, float x,
                          float expected) {
    ptxjit_buffer *out = upload(gpu, &(float){-99}, sizeof(float));
    start_sample(sampler(), new_texture(array, &config), x, 0, NULL, out);
    expect_float(out, expected,
                 formatted("%s and %s at %g", ptxjit_address_mode_name(config.address[0]),
                           ptxjit_filter_mode_name(config.filter), (double)x));
}

static void address_modes_decide_what_lies_outside(void) {
    const float beyond[] = {[PTXJIT_ADDRESS_MODE_WRAP] = 20,
                            [PTXJIT_ADDRESS_MODE_CLAMP] = 40,
                            [PTXJIT_ADDRESS_MODE_MIRROR] = 30,
                            [PTXJIT_ADDRESS_MODE_BORDER] = 0};
    ptxjit_array *array = tens();
    ptxjit_texture_config config = plain;
    expect_sample(array, config, -3, 10);
    config.address[0] = PTXJIT_ADDRESS_MODE_BORDER;
    expect_sample(array, config, 4.5F, 0);
    config.normalized_coordinates = true;
    for (ptxjit_address_mode mode = 0; mode < COUNT_OF(beyond); mode++) {
        config.address[0] = mode;
        expect_sample(array, config, 0.625F, 30);
        expect_sample(array, config, 1.375F, beyond[mode]);
    }
}

static void the_linear_filter_blends_neighbours(void) {
    ptxjit_texture_config config = plain;
    config.filter = PTXJIT_FILTER_MODE_LINEAR;
    expect_sample(tens(), config, 1.75F, 22.5F);
    expect_sample(array_of(PTXJIT_ARRAY_FORMAT_HALF, (uint16_t[]){0x3c00, 0x4000}, 2), config, 1,
                  1.5F);
    config.normalized_values = true;
    expect_sample(array_of(PTXJIT_ARRAY_FORMAT_UNSIGNED_INT8, (uint8_t[]){0, 255}, 2), config, 1,
                  0.5F);
}

static void normalized_values_run_up_to_one(void) {
    ptxjit_texture_config config = plain;
    config.normalized_values = true;
    expect_sample(array_of(PTXJIT_ARRAY_FORMAT_UNSIGNED_INT8, &(uint8_t){51}, 1), config, 0, 0.2F);
    expect_sample(array_of(PTXJIT_ARRAY_FORMAT_UNSIGNED_INT16, &(uint16_t){65535}, 1), config, 0,
                  1);
    expect_sample(array_of(PTXJIT_ARRAY_FORMAT_SIGNED_INT8, &(int8_t){-127}, 1), config, 0, -1);
    expect_sample(array_of(PTXJIT_ARRAY_FORMAT_SIGNED_INT16, &(int16_t){-16384}, 1), config, 0,
                  -0.5F);
}

static void an_array_too_wide_for_a_surface_is_still_a_texture(void) {
    need_sm_90();
    static float values[40000];
    values[39999] = 7;
    ptxjit_array *array = array_of(PTXJIT_ARRAY_FORMAT_FLOAT, values, COUNT_OF(values));
    expect_sample(array, plain, 39999.5F, 7);
    EXPECT_ERROR(ptxjit_surface_new(array, &(ptxjit_surface *){NULL}, error_slot()),
                 PTXJIT_STATUS_LIMIT_EXCEEDED, "surface");
    EXPECT_ERROR(
        ptxjit_array_new(gpu, PTXJIT_ARRAY_FORMAT_FLOAT, 1, 131073, 0, 0, &array, error_slot()),
        PTXJIT_STATUS_LIMIT_EXCEEDED, "131072");
}

static void a_write_waits_for_a_running_reader(void) {
    ptxjit_array *array = tens();
    ptxjit_buffer *out = new_buffer(gpu, 4);
    start_sample(sampler(), new_texture(array, NULL), 1.5F, LONG_DELAY, new_stream(gpu), out);
    EXPECT_OK(ptxjit_array_write(array, (float[]){1, 2, 3, 4}, 16, error_slot()));
    expect_float(out, 20, "the earlier kernel read");
}

static void nothing_is_freed_under_a_running_kernel(void) {
    ptxjit_stream *stream = non_blocking_stream();
    ptxjit_array *array = tens(), *other = array_of(PTXJIT_ARRAY_FORMAT_FLOAT, &(float){5}, 1);
    ptxjit_texture *texture = new_texture(array, NULL);
    ptxjit_buffer *out = new_buffer(gpu, 4);
    start_sample(sampler(), texture, 1.5F, LONG_DELAY, stream, out);
    release(texture);
    /* This would take the freed texture's place. */
    new_texture(other, NULL);
    release(array);
    RAW_OK(cuStreamQuery, ptxjit_stream_raw(stream));
    expect_float(out, 20, "the kernel read");
}

static void making_and_freeing_leave_a_capture_intact(void) {
    ptxjit_stream *stream = non_blocking_stream();
    CUstream raw_stream = ptxjit_stream_raw(stream);
    ptxjit_kernel *kernel = sampler();
    ptxjit_array *array = tens(), *doomed = tens();
    ptxjit_texture *doomed_texture = new_texture(doomed, NULL);
    ptxjit_buffer *out = new_buffer(gpu, 4);

    RAW_OK(cuStreamBeginCapture, raw_stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
    start_sample(kernel, new_texture(array, NULL), 2.5F, 0, stream, out);
    release(new_surface(doomed));
    release(doomed);
    release(doomed_texture);
    release(new_array(gpu, PTXJIT_ARRAY_FORMAT_FLOAT, 1, 4, 4, 0));
    CUgraph graph = NULL;
    RAW_OK(cuStreamEndCapture, raw_stream, &graph);
    expect_float(out, 0, "before the graph ran");

    CUgraphExec executable = NULL;
    RAW_OK(cuGraphInstantiateWithFlags, &executable, graph, 0);
    RAW_OK(cuGraphLaunch, executable, raw_stream);
    EXPECT_OK(ptxjit_stream_synchronize(stream, error_slot()));
    RAW_OK(cuGraphExecDestroy, executable);
    RAW_OK(cuGraphDestroy, graph);
    expect_float(out, 30, "the graph read");
}

int main(void) {
    gpu_begin();
    GPU_CASE(address_modes_decide_what_lies_outside);
    GPU_CASE(the_linear_filter_blends_neighbours);
    GPU_CASE(normalized_values_run_up_to_one);
    GPU_CASE(an_array_too_wide_for_a_surface_is_still_a_texture);
    GPU_CASE(a_write_waits_for_a_running_reader);
    GPU_CASE(nothing_is_freed_under_a_running_kernel);
    GPU_CASE(making_and_freeing_leave_a_capture_intact);
    return gpu_end();
}
