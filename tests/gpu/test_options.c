/* The real driver takes every option, and applies it where that can be seen. */
#include "raw_driver.h"

#include <stdio.h>
#include <string.h>

enum {
    WORDS = 96,
    TEXT_SIZE = 16384
};

static ptxjit_options *options;
static const ptxjit_report *report;

/* Reverses an array. All loads come before all stores, so it wants a register for every word. */
static void write_reverser(char *text, const char *directive) {
    FILE *out = fmemopen(text, TEXT_SIZE, "w");
    CHECK(out, "there is no memory stream");
    (void)fprintf(out,
                  PTX_HEADER ".visible .entry reverse(.param .u64 words) %s\n{\n"
                             ".reg .b64 %%p;\n.reg .b32 %%r<%d>;\nld.param.u64 %%p, [words];\n",
                  directive, WORDS);
    for (int i = 0; i < WORDS; i++) {
        (void)fprintf(out, "ld.volatile.u32 %%r%d, [%%p+%d];\n", i, 4 * i);
    }
    for (int i = 0; i < WORDS; i++) {
        (void)fprintf(out, "st.volatile.u32 [%%p+%d], %%r%d;\n", 4 * i, WORDS - 1 - i);
    }
    (void)fputs("ret;\n}\n", out);
    (void)fclose(out);
}

/* Compiles the kernel with `options`, checks its result, and sets `report`. */
static ptxjit_kernel *run_with_directive(const char *directive) {
    char text[TEXT_SIZE];
    write_reverser(text, directive);
    ptxjit_module *module = load_with(gpu, text, options);
    ptxjit_kernel *kernel = get_kernel(module, "reverse");
    report = get_report(module);

    uint32_t words[WORDS];
    for (uint32_t i = 0; i < WORDS; i++) {
        words[i] = i;
    }
    ptxjit_buffer *buffer = upload(gpu, words, sizeof words);
    launch_on(kernel, buffer, NULL);
    EXPECT_OK(ptxjit_buffer_read(buffer, 0, words, sizeof words, error_slot()));
    for (uint32_t i = 0; i < WORDS; i++) {
        CHECK_EQUAL(words[i], WORDS - 1 - i);
    }
    return kernel;
}

static ptxjit_kernel *run(void) {
    return run_with_directive("");
}

static void start(void) {
    options = new_options(PTXJIT_LOAD_MODE_LAZY);
}

#define SET(option, value) EXPECT_OK(ptxjit_options_set_##option(options, value, error_slot()))

static uint32_t registers(const ptxjit_kernel *kernel) {
    return kernel_attribute(kernel, CU_FUNC_ATTRIBUTE_NUM_REGS);
}

static uint32_t max_threads(const ptxjit_kernel *kernel) {
    return kernel_attribute(kernel, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
}

static void expect_registers_at_most(uint32_t limit) {
    uint32_t used = registers(run());
    CHECK(used <= limit, "%u registers are more than %u", used, limit);
}

static void by_default_nothing_limits_registers(void) {
    start();
    uint32_t used = registers(run());
    CHECK(used >= WORDS, "%u registers are too few for the other cases to prove anything", used);
    CHECK(ptxjit_report_wall_time_ms(report) > 0, "the compile has no wall time");
    CHECK(!*ptxjit_report_info_log(report), "the log has: %s", ptxjit_report_info_log(report));
}

static void max_registers(void) {
    start();
    SET(max_registers, 40);
    expect_registers_at_most(40);
}

static void threads_per_block(void) {
    start();
    SET(threads_per_block, 1024);
    CHECK_EQUAL(max_threads(run()), 1024);
    CHECK_EQUAL(ptxjit_report_threads_per_block(report), 1024);
}

static void max_threads_per_block(void) {
    start();
    SET(max_threads_per_block, 128);
    CHECK_EQUAL(max_threads(run()), 128);
}

/* Four blocks of 256 threads share 65536 registers. */
static void min_cta_per_sm(void) {
    start();
    SET(max_threads_per_block, 256);
    SET(min_cta_per_sm, 4);
    expect_registers_at_most(64);
}

static void override_directive_values(void) {
    start();
    SET(max_threads_per_block, 128);
    CHECK_EQUAL(max_threads(run_with_directive(".maxntid 256")), 256);
    SET(override_directive_values, true);
    CHECK_EQUAL(max_threads(run_with_directive(".maxntid 256")), 128);
}

static void optimization_level(void) {
    start();
    SET(optimization_level, 4);
    uint32_t optimised = registers(run());
    SET(optimization_level, 0);
    CHECK(registers(run()) != optimised, "levels 0 and 4 both use %u registers", optimised);
}

static void generate_debug_info(void) {
    start();
    SET(generate_debug_info, true);
    run();
    CHECK_EQUAL(ptxjit_report_mode(report), PTXJIT_LOAD_MODE_WHOLE);
}

static void log_verbose_and_log_size(void) {
    start();
    SET(log_verbose, true);
    /* Remarks on the limit make the log longer than the smallest buffer. */
    SET(max_registers, 40);
    run();
    EXPECT_CONTAINS(ptxjit_report_info_log(report), "'reverse'");
    EXPECT_CONTAINS(ptxjit_report_info_log(report), "registers");
    size_t full = strlen(ptxjit_report_info_log(report));
    SET(log_size, 256);
    run();
    size_t cut = strlen(ptxjit_report_info_log(report));
    CHECK(cut > 0 && cut < full, "a log of %zu bytes was cut to %zu", full, cut);
}

static void target_of_this_gpu(void) {
    start();
    ptxjit_arch arch = ptxjit_context_arch(gpu);
    ptxjit_target target = 0;
    EXPECT_OK(ptxjit_arch_to_target(arch, &target, error_slot()));
    SET(target, target);
    CHECK_EQUAL(kernel_attribute(run(), CU_FUNC_ATTRIBUTE_BINARY_VERSION), arch.number);

    arch.suffix = 'a';
    if (ptxjit_arch_to_target(arch, &target, NULL) == PTXJIT_STATUS_OK) {
        char name[PTXJIT_ARCH_NAME_SIZE];
        SET(target, target);
        SET(log_verbose, true);
        run();
        EXPECT_CONTAINS(ptxjit_report_info_log(report), ptxjit_arch_name(arch, name));
    }
}

static void target_from_context(void) {
    start();
    EXPECT_OK(ptxjit_options_set_target_from_context(options, error_slot()));
    CHECK_EQUAL(kernel_attribute(run(), CU_FUNC_ATTRIBUTE_BINARY_VERSION),
                ptxjit_context_arch(gpu).number);
}

/* The driver has no way to ask about the rest. They must compile, and give the right result. */

/* CU_FUNC_ATTRIBUTE_CACHE_MODE_CA stays 0 even when the compiler was given -dlcm=ca. */
static void cache_mode(void) {
    start();
    SET(cache_mode, PTXJIT_CACHE_MODE_OPTION_CG);
    run();
    SET(cache_mode, PTXJIT_CACHE_MODE_OPTION_CA);
    run();
}

static void fallback_strategy(void) {
    start();
    SET(fallback_strategy, PTXJIT_FALLBACK_PREFER_BINARY);
    run();
}

static void generate_line_info(void) {
    start();
    SET(generate_line_info, true);
    run();
}

static void position_independent_code(void) {
    start();
    SET(position_independent_code, true);
    run();
    SET(position_independent_code, false);
    run();
}

static void split_compile(void) {
    start();
    SET(split_compile, 0);
    run();
    SET(split_compile, 2);
    run();
}

int main(void) {
    gpu_begin();
    GPU_CASE(by_default_nothing_limits_registers);
    GPU_CASE(max_registers);
    GPU_CASE(threads_per_block);
    GPU_CASE(max_threads_per_block);
    GPU_CASE(min_cta_per_sm);
    GPU_CASE(override_directive_values);
    GPU_CASE(optimization_level);
    GPU_CASE(generate_debug_info);
    GPU_CASE(log_verbose_and_log_size);
    GPU_CASE(target_of_this_gpu);
    GPU_CASE(target_from_context);
    GPU_CASE(cache_mode);
    GPU_CASE(fallback_strategy);
    GPU_CASE(generate_line_info);
    GPU_CASE(position_independent_code);
    GPU_CASE(split_compile);
    return gpu_end();
}
