/* Units that eager mode compiles in batches compute what they do in the other modes. */
#include "gpu_test.h"

#include "support/many_kernels.h"
#include "support/slicing_cases.h"

enum {
    KERNELS = 100
};

static ptxjit_module *load_on_few_threads(const char *text, ptxjit_load_mode mode) {
    /* With many threads there would be a batch for each unit. */
    ptxjit_options *options = new_options(mode);
    SET_OPTION(options, worker_threads, 8);
    return load_with(gpu, text, options);
}

static void many_kernels_give_their_values_in_every_mode(void) {
    ptxjit_buffer *number = new_buffer(gpu, sizeof(uint32_t));
    for (size_t i = 0; i < COUNT_OF(all_modes); i++) {
        ptxjit_module *module =
            load_on_few_threads(ptx_of_many_kernels(KERNELS, NONE_BROKEN), all_modes[i]);
        CHECK(ptxjit_report_unit_count(get_report(module)) < KERNELS / 2, "nothing was batched");
        for (unsigned n = 0; n < KERNELS; n++) {
            const uint32_t expected[] = {1000 + n + 1, 1000 + n, n, n};
            launch_on(get_kernel(module, formatted("k%u", n)), number, NULL);
            CHECK_EQUAL(read_u32(number), expected[n % 4]);
            if (n % 4 == 0) {
                CHECK_EQUAL(read_u32(get_variable(module, formatted("v%u", n))), expected[0]);
            }
        }
        CHECK_EQUAL(read_u32(get_variable(module, "spare")), 77);
    }
}

/* A kernel far larger than the rest makes the batches large enough to hold a whole case. */
static const char *with_fillers(const char *text) {
    for (int i = 0; i < 40; i++) {
        text = formatted("%s\n.visible .entry filler%d() { ret; }", text, i);
    }
    return formatted("%s\n.visible .entry large() { %*s ret; }\n", text, 400000, "");
}

static void slicing_cases_give_their_numbers_in_a_batch(void) {
    size_t count = 0;
    slicing_case *cases = slicing_cases_read(&count);
    CHECK(cases, "the slicing cases could not be read");
    for (const slicing_case *each = cases; each < cases + count; each++) {
        ptxjit_module *module =
            load_on_few_threads(with_fillers(each->text), PTXJIT_LOAD_MODE_EAGER);
        CHECK(ptxjit_report_unit_count(get_report(module)) < 10, "%s: no batches", each->path);
        ptxjit_buffer *number = new_buffer(gpu, sizeof(uint32_t));
        for (size_t i = 0; i < each->run.count; i++) {
            launch_on(get_kernel(module, each->run.names[i]), number, NULL);
        }
        CHECK(read_u32(number) == each->expect, "%s gave %u", each->path, read_u32(number));
        release_all();
    }
    slicing_cases_free(cases, count);
}

int main(void) {
    gpu_begin();
    GPU_CASE(many_kernels_give_their_values_in_every_mode);
    GPU_CASE(slicing_cases_give_their_numbers_in_a_batch);
    return gpu_end();
}
