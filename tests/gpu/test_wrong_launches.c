/* Wrong launches are refused, right ones never are, and the context lives on. */
#include "image_kernels.h"
#include "raw_driver.h"

#include <stdio.h>
#include <string.h>

static const ptxjit_launch_config one_thread = PTXJIT_LAUNCH_CONFIG(1, 1);

static void wrong_arguments_are_refused(void) {
    need_sm_90();
    const char *files[] = {"saxpy.ptx", "saxpy.cubin"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        ptxjit_module *module = load_image(gpu, files[i], NULL);
        ptxjit_kernel *saxpy = get_kernel(module, "saxpy");
        ptxjit_arg a = PTXJIT_ARG(2.0F), x = PTXJIT_ARG(new_buffer(gpu, 4)), n = PTXJIT_ARG(1);
        const ptxjit_status refused = PTXJIT_STATUS_INVALID_LAUNCH;
        EXPECT_ERROR(LAUNCH(saxpy, &one_thread, a, x, x), refused, "takes 4 arguments");
        EXPECT_ERROR(LAUNCH(saxpy, &one_thread, a, x, x, n, n), refused, "given 5");
        EXPECT_ERROR(
            ptxjit_kernel_launch_raw(saxpy, &one_thread, &(void *){&a.bits}, 1, error_slot()),
            refused, "given 1");
        EXPECT_ERROR(LAUNCH(saxpy, &one_thread, a, n, x, n), refused, "argument 2 of 4");
        EXPECT_ERROR(LAUNCH(saxpy, &one_thread, PTXJIT_ARG(2.0), x, x, n), refused, "an f64");
        puts(last_message());
        if (ptxjit_module_source(module)) {
            EXPECT_ERROR(LAUNCH(saxpy, &one_thread, n, x, x, n), refused, "an integer");
            EXPECT_ERROR(LAUNCH(saxpy, &one_thread, a, x, x, a), refused, "an f32");
        }
        expect_saxpy_works(module);
    }
}

static const char *describe(launch_shape shape) {
    return formatted("grid %ux%ux%u, block %ux%ux%u, cluster %ux%ux%u, %zu shared bytes%s",
                     shape.grid[0], shape.grid[1], shape.grid[2], shape.block[0], shape.block[1],
                     shape.block[2], shape.cluster[0], shape.cluster[1], shape.cluster[2],
                     shape.shared_bytes, shape.cooperative ? ", cooperative" : "");
}

/* These go on after a fault, so that one run shows them all. */

static void expect_wrong_shapes_are_refused(const char *file) {
    ptxjit_module *module = load_for_sm_90(file);
    size_t faults = 0;
    for (const wrong_shape *each = wrong_shapes; each < wrong_shapes + wrong_shape_count; each++) {
        ptxjit_kernel *kernel = get_kernel(module, each->kernel);
        ptxjit_buffer *out = new_buffer(gpu, 16);
        if (try_shape(kernel, each->wrong, out) != PTXJIT_STATUS_INVALID_LAUNCH ||
            !strstr(last_message(), each->words)) {
            printf("%s, %s: expected \"%s\", got \"%s\"\n", each->kernel, describe(each->wrong),
                   each->words, last_message());
            faults++;
        }
        uint32_t width = strcmp(each->kernel, "hungry") == 0 ? 0 : each->right.block[0];
        if (try_shape(kernel, each->right, out) != PTXJIT_STATUS_OK) {
            printf("%s, %s: %s\n", each->kernel, describe(each->right), last_message());
            faults++;
        } else if (read_u32(out) != width) {
            printf("%s, %s: wrote %u\n", each->kernel, describe(each->right), read_u32(out));
            faults++;
        }
    }
    CHECK_EQUAL(faults, 0);
}

static void wrong_shapes_are_refused_for_ptx(void) {
    expect_wrong_shapes_are_refused("kernels/launch.ptx");
}

static void wrong_shapes_are_refused_for_a_cubin(void) {
    expect_wrong_shapes_are_refused("kernels/launch.cubin");
}

static CUresult raw_launch(const ptxjit_kernel *kernel, launch_shape shape,
                           const ptxjit_buffer *out) {
    CUlaunchAttribute attributes[2];
    CUlaunchConfig config = {shape.grid[0],
                             shape.grid[1],
                             shape.grid[2],
                             shape.block[0],
                             shape.block[1],
                             shape.block[2],
                             (unsigned)shape.shared_bytes,
                             NULL,
                             attributes,
                             0};
    if (shape.cluster[0]) {
        attributes[config.numAttrs++] = (CUlaunchAttribute){
            .id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
            .value.clusterDim = {shape.cluster[0], shape.cluster[1], shape.cluster[2]}};
    }
    if (shape.cooperative) {
        attributes[config.numAttrs++] =
            (CUlaunchAttribute){.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE, .value.cooperative = 1};
    }
    void *address = &(uint64_t){ptxjit_buffer_address(out)};
    raw_enter();
    CUresult result = RAW(cuLaunchKernelEx)(&config, ptxjit_kernel_raw(kernel), &address, NULL);
    raw_leave();
    return result;
}

/* Takes the next digit of a number whose digits index tables. */
#define PICK(table, number) (table)[take_digit(&(number), COUNT_OF(table))]

static size_t take_digit(size_t *number, size_t base) {
    size_t digit = *number % base;
    *number /= base;
    return digit;
}

/* False once `number` is past the last shape. */
static bool shape_numbered(size_t number, launch_shape *shape) {
    static const uint32_t grids[][3] = {{0, 1, 1},  {1, 1, 1},    {3, 1, 1},    {4, 2, 2},
                                        {16, 1, 1}, {2, 3000, 1}, {2, 65536, 1}};
    static const uint32_t blocks[][3] = {{1, 0, 1},   {1, 1, 1},   {32, 1, 1},  {32, 2, 1},
                                         {2, 32, 1},  {128, 1, 1}, {2, 1, 64},  {1, 1, 65},
                                         {129, 1, 1}, {513, 1, 1}, {32, 32, 1}, {32, 33, 1}};
    static const uint32_t clusters[][3] = {{0, 0, 0}, {1, 1, 1}, {2, 1, 1}, {1, 2, 1},
                                           {3, 1, 1}, {4, 1, 1}, {2, 2, 2}, {16, 1, 1}};
    static const size_t shared_bytes[] = {0, 228353, 232449};
    memcpy(shape->grid, PICK(grids, number), sizeof shape->grid);
    memcpy(shape->block, PICK(blocks, number), sizeof shape->block);
    memcpy(shape->cluster, PICK(clusters, number), sizeof shape->cluster);
    shape->shared_bytes = PICK(shared_bytes, number);
    shape->cooperative = number == 1;
    return number < 2;
}

static size_t count_disagreements(ptxjit_kernel *kernel, const ptxjit_buffer *out) {
    size_t shapes = 0, taken = 0, faults = 0;
    /* Otherwise the raw launch would depend on ours having opted in. */
    set_attribute(kernel, PTXJIT_KERNEL_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                  232448 - get_attribute(kernel, PTXJIT_KERNEL_ATTRIBUTE_SHARED_SIZE_BYTES));
    for (launch_shape shape; shape_numbered(shapes, &shape); shapes++) {
        CUresult raw = raw_launch(kernel, shape, out);
        ptxjit_status ours = try_shape(kernel, shape, out);
        taken += raw == CUDA_SUCCESS;
        if ((raw == CUDA_SUCCESS) != (ours == PTXJIT_STATUS_OK) && faults++ < 6) {
            printf("%s: the driver gave %d, and we %s: %.*s\n", describe(shape), (int)raw,
                   ptxjit_status_name(ours), (int)strcspn(last_message(), "\n"), last_message());
        }
    }
    printf("%s: the driver took %zu of %zu shapes, and we differ on %zu\n",
           ptxjit_kernel_name(kernel), taken, shapes, faults);
    EXPECT_OK(ptxjit_context_synchronize(gpu, error_slot()));
    CHECK(taken > 0, "the sweep holds no valid shape");
    return faults;
}

static void expect_the_drivers_verdicts(const char *file) {
    const char *names[] = {"plain",    "at_most_128", "exactly_32x2",     "hungry",
                           "in_pairs", "in_clusters", "at_most_4_blocks", "with_static"};
    ptxjit_module *module = load_for_sm_90(file);
    size_t faults = 0;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        faults += count_disagreements(get_kernel(module, names[i]), new_buffer(gpu, 16));
    }
    CHECK_EQUAL(faults, 0);
}

static void our_verdict_is_the_drivers_for_ptx(void) {
    expect_the_drivers_verdicts("kernels/launch.ptx");
}

static void our_verdict_is_the_drivers_for_a_cubin(void) {
    expect_the_drivers_verdicts("kernels/launch.cubin");
}

int main(void) {
    gpu_begin();
    GPU_CASE(wrong_arguments_are_refused);
    GPU_CASE(wrong_shapes_are_refused_for_ptx);
    GPU_CASE(wrong_shapes_are_refused_for_a_cubin);
    GPU_CASE(our_verdict_is_the_drivers_for_ptx);
    GPU_CASE(our_verdict_is_the_drivers_for_a_cubin);
    return gpu_end();
}
