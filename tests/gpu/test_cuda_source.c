/* CUDA C++ by both compilers and both routes, against numbers from the CPU. */
#include "gpu_test.h"
#include "support/cuda_sources.h"

#include <math.h>
#include <stdlib.h>

enum {
    COUNT = 1024,
    BLOCK_VALUES = 32
};

static bool one_kernel;
static ptxjit_cuda_compiler compiler;
static float input[COUNT];
static float results[COUNT];

static ptxjit_module *load(ptxjit_cuda_source *source) {
    CUDA(source, set_one_kernel, one_kernel);
    CUDA(source, set_compiler, compiler);
    return load_cuda(gpu, source, NULL);
}

static uint32_t run_on(ptxjit_module *module, const char *kernel, uint32_t word) {
    ptxjit_buffer *buffer = upload(gpu, &word, sizeof word);
    launch_on(get_kernel(module, kernel), buffer, NULL);
    return read_u32(buffer);
}

static void a_template_on_demand(void) {
    ptxjit_module *module = load(read_cuda(KERNELS_CU));
    CHECK_EQUAL(run_on(module, "one", 5), 1);
    CHECK_EQUAL(run_on(module, "scale<unsigned, 128>", 3), 384);
    EXPECT_OK(INSTANTIATE(module, "scale<int, 5>", "scale<int, 7>"));
    CHECK_EQUAL(run_on(module, "scale<int, 5>", 3), 15);
    CHECK_EQUAL(run_on(module, "scale<int, 7>", 3), 21);
}

static void a_constant_that_the_host_overwrites(void) {
    ptxjit_module *module = load(read_cuda(KERNELS_CU));
    CHECK_EQUAL(run_on(module, "add_bias<100>", 0), 107);
    CHECK_EQUAL(run_on(module, "read_bias", 0), 7);
    write_u32(get_variable(module, "bias"), 9);
    CHECK_EQUAL(run_on(module, "read_bias", 0), 9);
    CHECK_EQUAL(run_on(module, "add_bias<100>", 0), 109);
}

static void a_counter_that_kernels_share(void) {
    ptxjit_module *module = load(read_cuda(KERNELS_CU));
    CHECK_EQUAL(run_on(module, "bump", 0), 1);
    CHECK_EQUAL(run_on(module, "peek", 0), 1);

    module = load(read_cuda(KERNELS_CU));
    EXPECT_OK(INSTANTIATE(module, "add<10>", "add<20>"));
    CHECK_EQUAL(run_on(module, "add<10>", 0), 10);
    CHECK_EQUAL(run_on(module, "add<20>", 0), 30);
    CHECK_EQUAL(run_on(module, "bump", 0), 31);
    CHECK_EQUAL(read_u32(get_variable(module, "counter")), 31);
}

static void a_file_with_host_code(void) {
    CHECK_EQUAL(run_on(load(read_cuda("tests/fixtures/cuda/host_code.cu")), "answer", 0), 42);
}

static ptxjit_buffer *upload_input(void) {
    for (int i = 0; i < COUNT; i++) {
        input[i] = 0.013F * (float)(i - 500);
    }
    return upload(gpu, input, sizeof input);
}

static void candles_sine_and_sum(void) {
    ptxjit_buffer *in = upload_input(), *out = new_buffer(gpu, sizeof results);
    ptxjit_launch_config config = PTXJIT_LAUNCH_CONFIG(4, 256);
    ptxjit_arg count = PTXJIT_ARG((uint64_t)COUNT), none = PTXJIT_ARG((uint64_t)0);
    EXPECT_OK(LAUNCH(get_kernel(load(read_cuda(candle_path("unary"))), "usin_f32"), &config, count,
                     none, none, PTXJIT_ARG(in), PTXJIT_ARG(out)));
    EXPECT_OK(ptxjit_buffer_read(out, 0, results, sizeof results, error_slot()));
    for (int i = 0; i < COUNT; i++) {
        CHECK(fabs(results[i] - sin((double)input[i])) < 3e-7, "sine %d is %.9g", i, results[i]);
    }
    EXPECT_OK(LAUNCH(get_kernel(load(read_cuda(candle_path("binary"))), "badd_f32"), &config, count,
                     none, none, PTXJIT_ARG(in), PTXJIT_ARG(in), PTXJIT_ARG(out)));
    EXPECT_OK(ptxjit_buffer_read(out, 0, results, sizeof results, error_slot()));
    for (int i = 0; i < COUNT; i++) {
        CHECK(results[i] == 2 * input[i], "sum %d is %.9g", i, results[i]);
    }
}

static void candles_dequantizing(void) {
    struct {
        uint16_t half_scale;
        int8_t values[BLOCK_VALUES];
    } blocks[COUNT / BLOCK_VALUES];
    for (int i = 0; i < COUNT; i++) {
        blocks[i / BLOCK_VALUES].half_scale = 0x3800; /* 0.5 */
        blocks[i / BLOCK_VALUES].values[i % BLOCK_VALUES] = (int8_t)(i % 255 - 127);
    }
    ptxjit_buffer *in = upload(gpu, blocks, sizeof blocks), *out = new_buffer(gpu, sizeof results);
    ptxjit_launch_config config = PTXJIT_LAUNCH_CONFIG(COUNT / 256, 32);
    ptxjit_kernel *kernel =
        get_kernel(load(read_cuda(candle_path("quantized"))), "dequantize_block_q8_0_f32");
    EXPECT_OK(LAUNCH(kernel, &config, PTXJIT_ARG(in), PTXJIT_ARG(out),
                     PTXJIT_ARG((int32_t)COUNT_OF(blocks))));
    EXPECT_OK(ptxjit_buffer_read(out, 0, results, sizeof results, error_slot()));
    for (int i = 0; i < COUNT; i++) {
        CHECK(results[i] == 0.5F * (float)(i % 255 - 127), "value %d is %.9g", i, results[i]);
    }
}

static void cubs_sum_of_squares(void) {
    double values[COUNT], expected = 0, sum = 0;
    for (int i = 0; i < COUNT; i++) {
        values[i] = i % 17;
        expected += values[i] * values[i];
    }
    ptxjit_buffer *in = upload(gpu, values, sizeof values), *out = new_buffer(gpu, sizeof sum);
    ptxjit_launch_config config = PTXJIT_LAUNCH_CONFIG(1, 256);
    ptxjit_arg functor = PTXJIT_ARG((uint8_t)0);
    EXPECT_OK(LAUNCH(get_kernel(load(read_cuda(CUB_CU)), CUB_SUM_OF_SQUARES), &config,
                     PTXJIT_ARG(in), PTXJIT_ARG(out), PTXJIT_ARG((uint32_t)COUNT), functor,
                     PTXJIT_ARG(0.0), functor));
    EXPECT_OK(ptxjit_buffer_read(out, 0, &sum, sizeof sum, error_slot()));
    CHECK(sum == expected, "the sum is %g, not %g", sum, expected);
}

/* Small whole numbers, so that the order of the sums does not matter. */
static void cutes_matrix_product(void) {
    enum {
        M = 70,
        N = 130,
        K = 45
    };
    static float a[M * K], b[K * N], c[M * N];
    for (int i = 0; i < K * N; i++) {
        a[i % (M * K)] = (float)(i % 7 - 3);
        b[i] = (float)(i % 11 - 5);
    }
    const char *folder = getenv("PTXJIT_CUTLASS");
    ptxjit_cuda_source *source = read_cuda("tests/real/cute_gemm.cu");
    CUDA(source, add_include_dir, formatted("%s/include", folder ? folder : "build/cutlass"));
    ptxjit_buffer *as = upload(gpu, a, sizeof a), *bs = upload(gpu, b, sizeof b),
                  *cs = new_buffer(gpu, sizeof c);
    ptxjit_launch_config config = PTXJIT_LAUNCH_CONFIG((M + 63) / 64, 256);
    config.grid[1] = (N + 63) / 64;
    EXPECT_OK(LAUNCH(get_kernel(load(source), "cute_gemm"), &config, PTXJIT_ARG(as), PTXJIT_ARG(bs),
                     PTXJIT_ARG(cs), PTXJIT_ARG((int32_t)M), PTXJIT_ARG((int32_t)N),
                     PTXJIT_ARG((int32_t)K)));
    EXPECT_OK(ptxjit_buffer_read(cs, 0, c, sizeof c, error_slot()));
    for (int i = 0; i < M * N; i++) {
        float expected = 0;
        for (int k = 0; k < K; k++) {
            expected += a[i / N * K + k] * b[k * N + i % N];
        }
        CHECK(c[i] == expected, "element %d is %g, not %g", i, c[i], expected);
    }
}

static void the_hosts_types(void) {
    const float host[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9}, expected[] = {6, 8, 3, 1, 4};
    ptxjit_buffer *in = upload(gpu, host, sizeof host), *out = new_buffer(gpu, sizeof expected);
    ptxjit_launch_config config = PTXJIT_LAUNCH_CONFIG(1, 1);
    EXPECT_OK(LAUNCH(get_kernel(load(read_cuda("tests/fixtures/cuda/std_layout.cu")), "k"), &config,
                     PTXJIT_ARG(out), PTXJIT_ARG(in)));
    EXPECT_OK(ptxjit_buffer_read(out, 0, results, sizeof expected, error_slot()));
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        CHECK(results[i] == expected[i], "value %zu is %g", i, results[i]);
    }
}

static void mixed_maths_and_no_assert(void) {
    const float x[] = {5e7F, 1.1F, 3e30F};
    const int32_t n[] = {16777217, 2, 301};
    const double expected[] = {fmod(x[0], n[0]),         fmax(x[1], n[0]), nextafter(x[1], 2),
                               hypot(x[2], n[1]) * x[2], pow(x[2], n[1]),  pow(x[1], n[2])};
    double found[COUNT_OF(expected)];
    ptxjit_buffer *xs = upload(gpu, x, sizeof x), *ns = upload(gpu, n, sizeof n),
                  *out = new_buffer(gpu, sizeof found);
    ptxjit_launch_config config = PTXJIT_LAUNCH_CONFIG(1, 1);
    EXPECT_OK(LAUNCH(get_kernel(load(read_cuda("tests/fixtures/cuda/mixed_maths.cu")), "k"),
                     &config, PTXJIT_ARG(out), PTXJIT_ARG(xs), PTXJIT_ARG(ns)));
    EXPECT_OK(ptxjit_buffer_read(out, 0, found, sizeof found, error_slot()));
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        CHECK(fabs(found[i] / expected[i] - 1) < 1e-15, "value %zu is %.17g, not %.17g", i,
              found[i], expected[i]);
    }
    const char *text = "#define NDEBUG\n#include <cassert>\nextern \"C\" __global__ void k(int "
                       "*out) { assert(*out); *out = 1; }";
    CHECK_EQUAL(run_on(load(new_cuda(text)), "k", 0), 1);
}

/* Our headers' overloads, against those that nvcc takes from the host's. */
static void every_maths_overload_has_nvccs_bits(void) {
    const double arguments[] = {5e7, 1.1, 3e30, 16777217, 2, 301, -0.75, 0.3};
    static double found[2][4096];
    ptxjit_launch_config config = PTXJIT_LAUNCH_CONFIG(1, 1);
    for (int i = 0; i < 2; i++) {
        ptxjit_cuda_source *source = read_cuda("tests/headers/maths.cu");
        CUDA(source, set_compiler, i ? PTXJIT_CUDA_COMPILER_NVCC : PTXJIT_CUDA_COMPILER_NVRTC);
        ptxjit_buffer *in = upload(gpu, arguments, sizeof arguments),
                      *out = new_buffer(gpu, sizeof *found);
        EXPECT_OK(LAUNCH(get_kernel(load_cuda(gpu, source, NULL), "maths"), &config,
                         PTXJIT_ARG(out), PTXJIT_ARG(in)));
        EXPECT_OK(ptxjit_buffer_read(out, 0, found[i], sizeof *found, error_slot()));
    }
    CHECK(found[0][0] > 3000, "there are only %g results", found[0][0]);
    for (size_t i = 0; i <= (size_t)found[0][0]; i++) {
        CHECK((found[0][i] == found[1][i] && signbit(found[0][i]) == signbit(found[1][i])) ||
                  (isnan(found[0][i]) && isnan(found[1][i])),
              "result %zu is %a, and %a under nvcc", i, found[0][i], found[1][i]);
    }
}

static void an_instance_with_debug_info(void) {
    ptxjit_cuda_source *source = read_cuda(KERNELS_CU);
    CUDA(source, add_flag, "-G");
    CHECK_EQUAL(run_on(load(source), "scale<unsigned, 3>", 5), 15);
}

static void an_object_from_nvcc_linked_with_source(void) {
    need_sm_90();
    ptxjit_linker *linker = new_lto_linker(NULL);
    EXPECT_OK(add_image(linker, "lto-a.obj"));
    EXPECT_OK(
        ptxjit_linker_add_cuda(linker,
                               new_cuda("__device__ int inc(int);\n__device__ int offset = 5;\n"
                                        "__device__ int twice(int x) { return 2 * inc(x); }"),
                               error_slot()));
    ptxjit_module *module = load_linked(gpu, link_inputs(linker));
    CHECK_EQUAL(run_on(module, "linked", 0), 47);
    write_u32(get_variable(module, "offset"), 6);
    CHECK_EQUAL(run_on(module, "linked", 0), 48);
}

int main(void) {
    gpu_begin();
    for (int route = 0; route < 4; route++) {
        one_kernel = route % 2;
        compiler = route < 2 ? PTXJIT_CUDA_COMPILER_AUTO : PTXJIT_CUDA_COMPILER_NVCC;
        GPU_CASE(a_template_on_demand);
        GPU_CASE(a_constant_that_the_host_overwrites);
        GPU_CASE(a_counter_that_kernels_share);
        GPU_CASE(a_file_with_host_code);
        GPU_CASE(candles_sine_and_sum);
        GPU_CASE(candles_dequantizing);
        GPU_CASE(cubs_sum_of_squares);
        GPU_CASE(cutes_matrix_product);
        GPU_CASE(the_hosts_types);
        GPU_CASE(mixed_maths_and_no_assert);
        if (!one_kernel) {
            GPU_CASE(an_instance_with_debug_info);
        }
    }
    GPU_CASE(every_maths_overload_has_nvccs_bits);
    GPU_CASE(an_object_from_nvcc_linked_with_source);
    return gpu_end();
}
