/* Unusual arguments, shared memory, clusters, cooperative launches and C++ names. */
#include "image_kernels.h"

#include <stdio.h>
#include <string.h>

static const ptxjit_launch_config one_thread = PTXJIT_LAUNCH_CONFIG(1, 1);
/* Every case runs on both the PTX and the cubin. */
static const char *file;

static ptxjit_kernel *kernel_named(const char *name) {
    return get_kernel(load_for_sm_90(file), name);
}

static void fill(unsigned char *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) {
        bytes[i] = (unsigned char)(1 + i % 251);
    }
}

static void an_over_aligned_parameter_arrives_intact(void) {
    unsigned char bytes[130];
    fill(bytes, sizeof bytes);
    ptxjit_buffer *out = new_buffer(gpu, sizeof bytes);
    EXPECT_OK(LAUNCH(kernel_named("echo_aligned"), &one_thread, PTXJIT_ARG(bytes[0]),
                     ptxjit_arg_of_bytes(bytes + 1, 128), PTXJIT_ARG(bytes[129]), PTXJIT_ARG(out)));
    expect_buffer_holds(out, bytes, "the echo");
}

static void a_large_parameter_arrives_intact(void) {
    unsigned char bytes[20000];
    fill(bytes, sizeof bytes);
    ptxjit_buffer *out = new_buffer(gpu, sizeof bytes);
    EXPECT_OK(
        LAUNCH(kernel_named("echo_large"), &one_thread, PTXJIT_ARG_BYTES(bytes), PTXJIT_ARG(out)));
    expect_buffer_holds(out, bytes, "the echo");
}

static void large_dynamic_shared_memory_lies_beside_static(void) {
    ptxjit_kernel *kernel = kernel_named("sum_shared");
    CHECK_EQUAL((uint32_t)get_attribute(kernel, PTXJIT_KERNEL_ATTRIBUTE_SHARED_SIZE_BYTES), 4096);
    /* The first needs the opt-in only because of the static memory. */
    const uint32_t sizes[] = {48 << 10, 200 << 10, 64 << 10};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        ptxjit_launch_config config = PTXJIT_LAUNCH_CONFIG(1, 256);
        config.shared_bytes = sizes[i];
        ptxjit_buffer *sum = new_buffer(gpu, 4);
        EXPECT_OK(LAUNCH(kernel, &config, PTXJIT_ARG(sum), PTXJIT_ARG(sizes[i] / 4)));
        uint64_t words = 1024 + sizes[i] / 4;
        CHECK_EQUAL(read_u32(sum), words * (words - 1) / 2);
    }
    CHECK_EQUAL(
        (uint32_t)get_attribute(kernel, PTXJIT_KERNEL_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES),
        200 << 10);
}

typedef struct seen_shape {
    uint32_t block[3];
    uint32_t cluster_blocks;
} seen_shape;

static seen_shape run(const ptxjit_kernel *kernel, launch_shape shape) {
    seen_shape seen = {0};
    ptxjit_buffer *out = new_buffer(gpu, sizeof seen);
    EXPECT_OK(try_shape(kernel, shape, out));
    EXPECT_OK(ptxjit_buffer_read(out, 0, &seen, sizeof seen, error_slot()));
    return seen;
}

/* The compiler folds %ntid to the required size, so only a count of threads can tell. */
static void a_block_of_one_thread_runs_as_the_required_one(void) {
    ptxjit_buffer *count = new_buffer(gpu, 4);
    EXPECT_OK(LAUNCH(kernel_named("count_32x2"), &one_thread, PTXJIT_ARG(count)));
    seen_shape seen =
        run(kernel_named("exactly_32x2"), (launch_shape){.grid = {1, 1, 1}, .block = {1, 1, 1}});
    printf("1x1x1 for .reqntid 32, 2, 1 ran %u threads, with %%ntid %ux%ux%u\n", read_u32(count),
           seen.block[0], seen.block[1], seen.block[2]);
    CHECK_EQUAL(read_u32(count), 64);
    CHECK(seen.block[0] == 32 && seen.block[1] == 2 && seen.block[2] == 1, "the wrong %%ntid");
}

static void clusters_have_the_size_asked_for(void) {
    launch_shape shape = {.grid = {16, 2, 1}, .block = {32, 1, 1}};
    ptxjit_kernel *plain = kernel_named("plain");
    CHECK_EQUAL(run(plain, shape).cluster_blocks, 1);
    CHECK_EQUAL(run(kernel_named("in_pairs"), shape).cluster_blocks, 2);
    memcpy(shape.cluster, (uint32_t[]){4, 2, 1}, sizeof shape.cluster);
    CHECK_EQUAL(run(plain, shape).cluster_blocks, 8);
    CHECK_EQUAL(run(kernel_named("in_clusters"), shape).cluster_blocks, 8);

    shape.cluster[0] = 8;
    EXPECT_ERROR(try_shape(plain, shape, new_buffer(gpu, 16)), PTXJIT_STATUS_INVALID_LAUNCH,
                 "NonPortableClusterSizeAllowed");
    set_attribute(plain, PTXJIT_KERNEL_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1);
    CHECK_EQUAL(run(plain, shape).cluster_blocks, 16);
}

static void a_cooperative_grid_synchronizes_up_to_the_resident_blocks(void) {
    ptxjit_kernel *kernel = kernel_named("meet");
    const size_t shared_bytes[] = {0, 100 << 10};
    for (size_t i = 0; i < COUNT_OF(shared_bytes); i++) {
        uint32_t blocks = 0;
        EXPECT_OK(
            ptxjit_kernel_resident_blocks(kernel, 256, shared_bytes[i], &blocks, error_slot()));
        printf("%u resident blocks with %zu shared bytes\n", blocks, shared_bytes[i]);
        launch_shape shape = {{blocks + 1, 1, 1}, {256, 1, 1}, {0}, shared_bytes[i], true};
        ptxjit_buffer *counts = new_buffer(gpu, 8);
        EXPECT_ERROR(try_shape(kernel, shape, counts), PTXJIT_STATUS_INVALID_LAUNCH,
                     formatted("holds at most %u", blocks));
        shape.grid[0] = blocks;
        EXPECT_OK(try_shape(kernel, shape, counts));
        expect_buffer_holds(counts, (uint32_t[]){blocks, blocks}, "the counts");
    }
}

static void the_best_block_size_can_be_launched(void) {
    const struct {
        const char *name;
        size_t shared_bytes;
        uint32_t least, most;
    } cases[] = {{"plain", 0, 128, 1024},
                 {"plain", 200 << 10, 1024, 1024},
                 {"at_most_128", 0, 64, 128},
                 {"hungry", 0, 32, 512},
                 {"count_32x2", 0, 64, 64}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ptxjit_kernel *kernel = kernel_named(cases[i].name);
        uint32_t threads = 0;
        EXPECT_OK(
            ptxjit_kernel_best_block_size(kernel, cases[i].shared_bytes, &threads, error_slot()));
        CHECK(threads >= cases[i].least && threads <= cases[i].most,
              "%u threads for %s with %zu shared bytes", threads, cases[i].name,
              cases[i].shared_bytes);
        uint32_t rows = strcmp(cases[i].name, "count_32x2") == 0 ? 2 : 1;
        run(kernel, (launch_shape){
                        {1, 1, 1}, {threads / rows, rows, 1}, {0}, cases[i].shared_bytes, false});
    }
}

static void kernels_are_found_by_cpp_name(void) {
    ptxjit_module *module = load_for_sm_90(file);
    CHECK_EQUAL(word_from(module, "answer"), 42);
    CHECK_EQUAL(word_from(module, "size_of<float>"), 4);
    CHECK_EQUAL(word_from(module, "ops::size_of<double>(unsigned int*)"), 8);
    CHECK_EQUAL(word_from(module, "_ZN3ops7size_ofIdEEvPj"), 8);
    ptxjit_kernel *kernel = NULL;
    CHECK(ptxjit_module_get_kernel(module, "size_of", &kernel, error_slot()) != PTXJIT_STATUS_OK,
          "an ambiguous name was taken");
    EXPECT_CONTAINS(last_message(), "size_of<float>");
    EXPECT_CONTAINS(last_message(), "size_of<double>");
    EXPECT_ERROR(ptxjit_module_get_kernel(module, "answr", &kernel, error_slot()),
                 PTXJIT_STATUS_NOT_FOUND, "sm_90");
    EXPECT_CONTAINS(last_message(), "answer");
}

int main(void) {
    const char *files[] = {"kernels/launch.ptx", "kernels/launch.cubin"};
    gpu_begin();
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        file = files[i];
        puts(file);
        GPU_CASE(an_over_aligned_parameter_arrives_intact);
        GPU_CASE(a_large_parameter_arrives_intact);
        GPU_CASE(large_dynamic_shared_memory_lies_beside_static);
        GPU_CASE(a_block_of_one_thread_runs_as_the_required_one);
        GPU_CASE(clusters_have_the_size_asked_for);
        GPU_CASE(a_cooperative_grid_synchronizes_up_to_the_resident_blocks);
        GPU_CASE(the_best_block_size_can_be_launched);
        GPU_CASE(kernels_are_found_by_cpp_name);
    }
    return gpu_end();
}
