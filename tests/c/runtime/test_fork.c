/* A process that was forked after CUDA had started. */
#include "harness.h"

#include "support/many_kernels.h"
#include "support/queued.h"

static ptxjit_module *module;
static ptxjit_kernel *kernel;
static ptxjit_buffer *buffer;
static ptxjit_stream *stream;
static ptxjit_linker *linker;
static ptxjit_event *event;
static ptxjit_array *array;
static ptxjit_pinned *pinned;
static ptxjit_graph *graph;

static void fork_with_handles(void (*body)(void)) {
    module = load_in(gpu, PTX_VARIABLES, PTXJIT_LOAD_MODE_LAZY);
    kernel = get_kernel(module, "letter");
    buffer = new_buffer(gpu, 4);
    stream = new_stream(gpu);
    linker = new_linker(gpu, NULL, "marked/ptx80.ptx", NULL);
    event = new_event(gpu);
    array = new_array(gpu, PTXJIT_ARRAY_FORMAT_FLOAT, 1, 1, 0, 0);
    new_texture(array, NULL);
    new_surface(array);
    pinned = new_pinned(gpu, 4);
    alloc_on(new_non_blocking(gpu), 4);
    begin_capture(stream);
    copy_in(stream, buffer, pinned);
    graph = end_capture(stream);
    fake_cuda_reset();
    assert_child_passes(body);
}

#define EXPECT_FORKED(call) EXPECT_ERROR(call, PTXJIT_STATUS_FORKED, "fork")

static void use_everything(void) {
    ptxjit_context *context = NULL;
    ptxjit_module *other_module = NULL;
    ptxjit_kernel *other_kernel = NULL;
    ptxjit_buffer *other_buffer = NULL;
    ptxjit_stream *other_stream = NULL;
    const char *name = "bump";
    uint64_t word = 0;
    ptxjit_arg arg = PTXJIT_ARG(word);
    ptxjit_launch_config config = PTXJIT_LAUNCH_CONFIG(1, 1);

    EXPECT_FORKED(ptxjit_context_new(0, &context, error_slot()));
    EXPECT_FORKED(ptxjit_context_synchronize(gpu, error_slot()));
    EXPECT_FORKED(
        ptxjit_module_load(gpu, PTX_ADDERS, strlen(PTX_ADDERS), NULL, &other_module, error_slot()));
    EXPECT_FORKED(ptxjit_module_get_kernel(module, name, &other_kernel, error_slot()));
    EXPECT_FORKED(ptxjit_module_get_variable(module, "spare", &other_buffer, error_slot()));
    EXPECT_FORKED(ptxjit_module_prefetch(module, &name, 1, error_slot()));
    EXPECT_FORKED(ptxjit_kernel_launch(kernel, &config, &arg, 1, error_slot()));
    EXPECT_FORKED(ptxjit_buffer_new(gpu, 4, &other_buffer, error_slot()));
    EXPECT_FORKED(ptxjit_buffer_read(buffer, 0, &word, 4, error_slot()));
    EXPECT_FORKED(ptxjit_buffer_write(buffer, 0, &word, 4, error_slot()));
    EXPECT_FORKED(ptxjit_stream_new(gpu, &other_stream, error_slot()));
    EXPECT_FORKED(ptxjit_stream_synchronize(stream, error_slot()));
    EXPECT_FORKED(ptxjit_stream_new_non_blocking(gpu, 0, &other_stream, error_slot()));
    EXPECT_FORKED(ptxjit_stream_is_done(stream, &(bool){0}, error_slot()));
    EXPECT_FORKED(ptxjit_stream_wait_for(stream, event, error_slot()));
    EXPECT_FORKED(ptxjit_stream_alloc(stream, 4, &other_buffer, error_slot()));
    EXPECT_FORKED(ptxjit_stream_copy_in(stream, buffer, pinned, 0, 4, error_slot()));
    EXPECT_FORKED(ptxjit_stream_begin_capture(stream, error_slot()));
    EXPECT_FORKED(ptxjit_stream_end_capture(stream, &(ptxjit_graph *){NULL}, error_slot()));
    EXPECT_FORKED(ptxjit_graph_launch(graph, stream, error_slot()));
    EXPECT_FORKED(ptxjit_pinned_new(gpu, 4, &(ptxjit_pinned *){NULL}, error_slot()));
    EXPECT_FORKED(ptxjit_pinned_data(pinned, &(void *){NULL}, error_slot()));
    EXPECT_FORKED(ptxjit_module_prepare(module, &name, 1, error_slot()));
    EXPECT_FORKED(try_image(gpu, "saxpy.cubin", NULL, NULL));
    EXPECT_FORKED(try_link(linker));
    EXPECT_FORKED(ptxjit_kernel_launch_raw(kernel, &config, &(void *){&word}, 1, error_slot()));
    EXPECT_FORKED(ptxjit_kernel_get_attribute(kernel, PTXJIT_KERNEL_ATTRIBUTE_NUM_REGS,
                                              &(int32_t){0}, error_slot()));
    EXPECT_FORKED(ptxjit_kernel_set_attribute(
        kernel, PTXJIT_KERNEL_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 0, error_slot()));
    EXPECT_FORKED(ptxjit_kernel_best_block_size(kernel, 0, &(uint32_t){0}, error_slot()));
    EXPECT_FORKED(ptxjit_kernel_resident_blocks(kernel, 1, 100000, &(uint32_t){0}, error_slot()));
    EXPECT_FORKED(ptxjit_event_new(gpu, &(ptxjit_event *){NULL}, error_slot()));
    EXPECT_FORKED(ptxjit_event_record(event, NULL, error_slot()));
    EXPECT_FORKED(ptxjit_event_synchronize(event, error_slot()));
    EXPECT_FORKED(ptxjit_event_elapsed_ms(event, event, &(double){0}, error_slot()));
    EXPECT_FORKED(ptxjit_array_new(gpu, PTXJIT_ARRAY_FORMAT_FLOAT, 1, 1, 0, 0,
                                   &(ptxjit_array *){NULL}, error_slot()));
    EXPECT_FORKED(ptxjit_array_read(array, &word, 4, error_slot()));
    EXPECT_FORKED(ptxjit_array_write(array, &word, 4, error_slot()));
    EXPECT_FORKED(ptxjit_texture_new(array, NULL, &(ptxjit_texture *){NULL}, error_slot()));
    EXPECT_FORKED(ptxjit_surface_new(array, &(ptxjit_surface *){NULL}, error_slot()));
    assert_string_equal(fake_cuda_misuse(), "");
}

TEST(every_use_in_the_child_is_refused) {
    fork_with_handles(use_everything);
}

static void free_everything(void) {
    release_all();
    assert_int_equal(fake_cuda_calls(NULL), 0);
}

TEST(freeing_in_the_child_leaves_the_driver_alone) {
    fork_with_handles(free_everything);
    launch_on(kernel, buffer, stream);
    assert_int_equal(fake_cuda_calls("cuLaunchKernel"), 1);
}

TEST(the_child_does_not_wait_for_the_parents_prefetch) {
    const char *name = "add_one";
    module = load_in(gpu, PTX_ADDERS, PTXJIT_LOAD_MODE_LAZY);
    fake_cuda_close_gate();
    EXPECT_OK(ptxjit_module_prefetch(module, &name, 1, error_slot()));
    fake_cuda_await_gate(1);
    assert_child_passes(release_all);
}

static void find_no_compile(void) {
    assert_int_equal(fake_cuda_running_compiles(), 0);
    release_all();
}

/* The child would hang in exit(), on a lock that the compiler held. */
TEST(a_fork_comes_between_a_workers_compiles) {
    const char *names[] = {"k0", "k1", "k2"};
    module = load_in(gpu, ptx_of_plain_kernels((plain_kernels){.count = 3, .ms = 200}),
                     PTXJIT_LOAD_MODE_LAZY);
    EXPECT_OK(ptxjit_module_prefetch(module, names, 3, error_slot()));
    while (!fake_cuda_compiles("k0")) {
    }
    assert_child_passes(find_no_compile);
    while (!fake_cuda_compiles("k2")) {
    }
}

RUN_TESTS(RUNTIME_TEST(a_fork_comes_between_a_workers_compiles),
          RUNTIME_TEST(every_use_in_the_child_is_refused),
          RUNTIME_TEST(freeing_in_the_child_leaves_the_driver_alone),
          RUNTIME_TEST(the_child_does_not_wait_for_the_parents_prefetch))
