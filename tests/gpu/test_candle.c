/* Kernels from candle, each cut out of its module, against numbers from the CPU. */
#include "ahead.h"

#include <math.h>

/* Not a multiple of four, so that the vectorised kernels have a tail. */
enum {
    ROWS = 37,
    COLUMNS = 53,
    COUNT = ROWS * COLUMNS
};

/* CUDA's sinf is within 2 ulp, and a sine is at most 1. */
static const double sine_tolerance = 3e-7;

static bool from_cache;
static float lhs[COUNT];
static float rhs[COUNT];
static float results[COUNT];

#define ON_GPU(array) ptxjit_buffer_address(upload(gpu, array, sizeof(array)))

/* Runs a kernel whose parameters are all of 64 bits, and fetches its output into `results`. */
static void run(const char *file, const char *name, uint64_t *values, size_t count, size_t output) {
    if (from_cache) {
        need_sm_90();
    }
    ptxjit_module *module = load_real(file);
    ptxjit_kernel *kernel = get_kernel(module, name);
    const ptxjit_report *report = get_report(module);
    CHECK_EQUAL(ptxjit_report_unit_count(report), 1);
    CHECK_EQUAL(ptxjit_unit_report_kernel_count(ptxjit_report_unit(report, 0)), 1);
    if (from_cache) {
        expect_all_from_cache(module);
    }

    ptxjit_buffer *out = new_buffer(gpu, sizeof results);
    values[output] = ptxjit_buffer_address(out);
    ptxjit_arg args[16];
    for (size_t i = 0; i < count; i++) {
        args[i] = PTXJIT_ARG(values[i]);
    }
    ptxjit_launch_config config = PTXJIT_LAUNCH_CONFIG(1, 1);
    ptxjit_launch_config_for_elements(&config, COUNT);
    EXPECT_OK(ptxjit_kernel_launch(kernel, &config, args, count, error_slot()));
    EXPECT_OK(ptxjit_buffer_read(out, 0, results, sizeof results, error_slot()));
}

static void fill_inputs(void) {
    for (int i = 0; i < COUNT; i++) {
        lhs[i] = 0.013F * (float)(i - 900);
        rhs[i] = 1.0F / (float)(i + 1);
    }
}

static void expect_result(size_t index, double expected, double tolerance) {
    CHECK(fabs(results[index] - expected) <= tolerance, "element %zu is %.9g, not %.9g", index,
          results[index], expected);
}

/* Where element `index` lies in a matrix stored by columns. */
static size_t transposed(size_t index) {
    return (index % COLUMNS) * ROWS + index / COLUMNS;
}

static void badd_f32_contiguous(void) {
    fill_inputs();
    uint64_t values[] = {COUNT, 0, 0, ON_GPU(lhs), ON_GPU(rhs), 0};
    run("binary.ptx", "badd_f32", values, COUNT_OF(values), 5);
    for (size_t i = 0; i < COUNT; i++) {
        expect_result(i, lhs[i] + rhs[i], 0);
    }
}

static void badd_f32_transposed_and_broadcast(void) {
    fill_inputs();
    const uint64_t layout[] = {ROWS, COLUMNS, 1, ROWS, 0, 1};
    uint64_t values[] = {COUNT, 2, ON_GPU(layout), ON_GPU(lhs), ON_GPU(rhs), 0};
    run("binary.ptx", "badd_f32", values, COUNT_OF(values), 5);
    for (size_t i = 0; i < COUNT; i++) {
        expect_result(i, lhs[transposed(i)] + rhs[i % COLUMNS], 0);
    }
}

static void expect_sines_of_lhs(void) {
    uint64_t values[] = {COUNT, 0, 0, ON_GPU(lhs), 0};
    run("unary.ptx", "usin_f32", values, COUNT_OF(values), 4);
    for (size_t i = 0; i < COUNT; i++) {
        expect_result(i, sin((double)lhs[i]), sine_tolerance);
    }
}

static void usin_f32_contiguous(void) {
    fill_inputs();
    expect_sines_of_lhs();
}

/* Above about 1e5, sinf reads the table __cudart_i2opi_f, which the unit needs a copy of. */
static void usin_f32_of_large_arguments(void) {
    for (int i = 0; i < COUNT; i++) {
        lhs[i] = ldexpf(1.0F + (float)i / COUNT, 18 + i % 100);
    }
    expect_sines_of_lhs();
}

static void usin_f32_transposed(void) {
    fill_inputs();
    const uint64_t layout[] = {ROWS, COLUMNS, 1, ROWS};
    uint64_t values[] = {COUNT, 2, ON_GPU(layout), ON_GPU(lhs), 0};
    run("unary.ptx", "usin_f32", values, COUNT_OF(values), 4);
    for (size_t i = 0; i < COUNT; i++) {
        expect_result(i, sin((double)lhs[transposed(i)]), sine_tolerance);
    }
}

/* All kernels of indexing.ptx share the strings of their asserts. */
static void index_select_picks_rows(void) {
    fill_inputs();
    uint32_t rows[ROWS];
    for (uint32_t i = 0; i < ROWS; i++) {
        rows[i] = (7 * i + 3) % ROWS;
    }
    const uint64_t layout[] = {ROWS, COLUMNS, COLUMNS, 1};
    uint64_t values[] = {COUNT, 2, ON_GPU(layout), ON_GPU(rows), ON_GPU(lhs),
                         0,     1, ROWS,           ROWS,         COLUMNS};
    run("indexing.ptx", "is_u32_f32", values, COUNT_OF(values), 5);
    for (size_t i = 0; i < COUNT; i++) {
        expect_result(i, lhs[(size_t)rows[i / COLUMNS] * COLUMNS + i % COLUMNS], 0);
    }
}

static void all_again_from_the_warmed_cache(void) {
    expect_rerun_passes("from-cache");
}

int main(int argc, char **argv) {
    (void)argv;
    from_cache = argc > 1;
    if (from_cache) {
        gpu_begin_without_compilers();
    } else {
        gpu_begin();
    }
    GPU_CASE(badd_f32_contiguous);
    GPU_CASE(badd_f32_transposed_and_broadcast);
    GPU_CASE(usin_f32_contiguous);
    GPU_CASE(usin_f32_of_large_arguments);
    GPU_CASE(usin_f32_transposed);
    GPU_CASE(index_select_picks_rows);
    if (!from_cache) {
        GPU_CASE(all_again_from_the_warmed_cache);
    }
    return gpu_end();
}
