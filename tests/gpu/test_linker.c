/* Linking two files that call each other. */
#include "image_kernels.h"

#include <stdio.h>

static void expect_pair_runs(const char *first, const char *second) {
    ptxjit_linked *linked = link_inputs(new_linker(gpu, NULL, first, second));
    uint32_t result = word_from(load_linked(gpu, linked), "linked");
    CHECK(result == 47, "the kernel wrote %u after linking:\n%s", result,
          ptxjit_linked_text(linked));
}

static void objects_link_and_run(void) {
    expect_pair_runs("rdc/a.o", "rdc/b.o");
}

static void every_form_of_input_links_and_runs(void) {
    need_sm_90();
    const char *firsts[] = {"rdc/a.ptx", "rdc/a.cubin", "rdc/a.fatbin", "rdc/a.o"};
    const char *seconds[] = {"rdc/b.ptx", "rdc/b.cubin", "rdc/b.fatbin", "rdc/b.o", "rdc/libb.a"};
    for (size_t a = 0; a < COUNT_OF(firsts); a++) {
        for (size_t b = 0; b < COUNT_OF(seconds); b++) {
            expect_pair_runs(firsts[a], seconds[b]);
        }
    }
    expect_pair_runs("rdc/libb.a", "rdc/a.o");
}

static void a_linked_variable_is_shared_with_the_host(void) {
    ptxjit_linked *linked = link_inputs(new_linker(gpu, NULL, "rdc/a.o", "rdc/b.o"));
    ptxjit_module *module = load_linked(gpu, linked);
    write_u32(get_variable(module, "offset"), 100);
    CHECK_EQUAL(word_from(module, "linked"), 142);
}

static void an_undefined_symbol_is_named(void) {
    ptxjit_linker *linker = new_linker(gpu, NULL, "rdc/a.o", NULL);
    EXPECT_ERROR(try_link(linker), PTXJIT_STATUS_LINK_FAILED, "_Z5twicei");
    puts(last_message());
    EXPECT_OK(add_image(linker, "rdc/libb.a"));
    CHECK_EQUAL(word_from(load_linked(gpu, link_inputs(linker)), "linked"), 47);
}

static void a_symbol_defined_twice_is_named(void) {
    ptxjit_linker *linker = new_linker(gpu, NULL, "rdc/a.o", "rdc/b.o");
    EXPECT_OK(add_image(linker, "rdc/libb.a"));
    EXPECT_ERROR(try_link(linker), PTXJIT_STATUS_LINK_FAILED, "Multiple definition");
}

static void bad_ptx_is_shown_at_its_line(void) {
    ptxjit_linker *linker = new_linker(gpu, NULL, "rdc/b.o", NULL);
    EXPECT_OK(ptxjit_linker_add(linker, PTX_BROKEN, sizeof PTX_BROKEN, "mine.ptx", error_slot()));
    EXPECT_ERROR(try_link(linker), PTXJIT_STATUS_COMPILE_FAILED, "mine.ptx:25");
}

/* From then on, the driver tells of an undefined symbol only in its log. */
static void an_undefined_symbol_is_named_after_a_failed_compile(void) {
    EXPECT_ERROR(try_kernel(gpu, PTX_BROKEN, NULL, "broken"), PTXJIT_STATUS_COMPILE_FAILED, "foo");
    an_undefined_symbol_is_named();
}

static void expect_linking_is_advised(const char *name) {
    need_sm_90();
    EXPECT_ERROR(try_image(gpu, name, NULL, "linked"), PTXJIT_STATUS_LINK_FAILED, "_Z5twicei");
    puts(last_message());
}

static void an_unlinked_cubin_is_explained(void) {
    expect_linking_is_advised("rdc/a.cubin");
}

static void an_unlinked_fatbin_is_explained(void) {
    expect_linking_is_advised("rdc/a.fatbin");
}

static void it_cross_compiles(void) {
    const ptxjit_target targets[] = {PTXJIT_TARGET_COMPUTE_80, PTXJIT_TARGET_COMPUTE_120};
    need_ptx_version(90);
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        ptxjit_options *options = new_options(PTXJIT_LOAD_MODE_LAZY);
        SET_OPTION(options, target, targets[i]);
        ptxjit_linker *linker = new_linker(gpu, options, "rdc/a.fatbin", "rdc/libb.a");
        CHECK_EQUAL(linked_arch(link_inputs(linker)), targets[i]);
    }
}

static void it_reports_time_and_a_verbose_log(void) {
    need_sm_90();
    ptxjit_options *options = new_options(PTXJIT_LOAD_MODE_LAZY);
    SET_OPTION(options, log_verbose, true);
    ptxjit_linked *linked = link_inputs(new_linker(gpu, options, "rdc/a.ptx", "rdc/b.ptx"));
    double time = ptxjit_linked_wall_time_ms(linked);
    CHECK(time > 0 && time < 60000, "the wall time is %g ms", time);
    EXPECT_CONTAINS(ptxjit_linked_info_log(linked), "linked");
    EXPECT_CONTAINS(ptxjit_linked_info_log(linked), "registers");
}

int main(void) {
    gpu_begin();
    GPU_CASE(objects_link_and_run);
    GPU_CASE(every_form_of_input_links_and_runs);
    GPU_CASE(a_linked_variable_is_shared_with_the_host);
    GPU_CASE(an_undefined_symbol_is_named);
    GPU_CASE(a_symbol_defined_twice_is_named);
    GPU_CASE(bad_ptx_is_shown_at_its_line);
    GPU_CASE(an_undefined_symbol_is_named_after_a_failed_compile);
    GPU_CASE(an_unlinked_cubin_is_explained);
    GPU_CASE(an_unlinked_fatbin_is_explained);
    GPU_CASE(it_cross_compiles);
    GPU_CASE(it_reports_time_and_a_verbose_log);
    return gpu_end();
}
