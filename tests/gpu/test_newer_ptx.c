/* PTX from a toolkit that is newer than the driver. */
#include "image_kernels.h"
#include "raw_driver.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Asks the driver directly, so that our library is left to learn the limit by itself. */
static void need_refusal(const char *name) {
    CUmodule module = NULL;
    CUresult result = raw_load(name, NULL, &module);
    if (result == CUDA_SUCCESS) {
        RAW_OK(cuModuleUnload, module);
        gpu_skip("this driver is new enough for the PTX");
    }
    CHECK(result == CUDA_ERROR_UNSUPPORTED_PTX_VERSION, "%s: the driver gave %d", name, result);
}

static ptxjit_options *with_newer_ptxas(ptxjit_load_mode mode) {
    if (access(newer_ptxas(), X_OK) != 0) {
        gpu_skip("PTXJIT_NEWER_PTXAS names no ptxas");
    }
    return options_with_ptxas(mode, newer_ptxas());
}

static void expect_route(const ptxjit_module *module, ptxjit_origin origin, uint32_t lowered) {
    CHECK_MODULE(module, ptxjit_unit_report_origin(first_unit(module)) == origin);
    CHECK_MODULE(module, ptxjit_unit_report_lowered_version(first_unit(module)) == lowered);
}

static void expect_lowering_works(const char *name) {
    need_refusal(name);
    for (size_t i = 0; i < COUNT_OF(all_modes); i++) {
        ptxjit_module *module = load_image(gpu, name, new_options(all_modes[i]));
        expect_saxpy_works(module);
        expect_route(module, PTXJIT_ORIGIN_DRIVER, max_ptx_version());
    }
}

static void ptx_runs_with_a_lowered_version(void) {
    expect_lowering_works("newer/saxpy.ptx");
}

static void a_fatbins_ptx_runs_with_a_lowered_version(void) {
    expect_lowering_works("newer/saxpy.fatbin");
}

static void an_entry_with_stored_options_is_lowered_too(void) {
    need_refusal("newer/fmad.fatbin");
    ptxjit_module *module = load_image(gpu, "newer/fmad.fatbin", NULL);
    CHECK_EQUAL(mul_add_result(module), 0);
    expect_route(module, PTXJIT_ORIGIN_DRIVER, max_ptx_version());
}

static void ptxas_compiles_it(void) {
    need_refusal("newer/saxpy.fatbin");
    for (size_t i = 0; i < COUNT_OF(all_modes); i++) {
        ptxjit_module *module =
            load_image(gpu, "newer/saxpy.fatbin", with_newer_ptxas(all_modes[i]));
        expect_saxpy_works(module);
        expect_route(module, PTXJIT_ORIGIN_PTXAS, 0);
    }
    ptxjit_module *module = load_image(gpu, "newer/fmad.fatbin", with_newer_ptxas(all_modes[0]));
    CHECK_MODULE(module, mul_add_result(module) == 0);
}

static void another_image_is_taken(void) {
    need_sm_90();
    need_refusal("newer/saxpy.ptx");
    ptxjit_module *module = load_image(gpu, "newer/mixed.fatbin", NULL);
    /* Only now, since this asks for the limit, and the load should have to. */
    need_ptx_version(90);
    CHECK_MODULE(module, word_from(module, "which") == 10800);
    expect_route(module, PTXJIT_ORIGIN_DRIVER, 0);
}

static void ptx_that_needs_its_version_gets_a_clear_error(void) {
    need_refusal("newer/needs.ptx");
    uint32_t limit = max_ptx_version();
    if (limit >= 91) {
        gpu_skip("this driver knows the instruction");
    }
    EXPECT_ERROR(try_image(gpu, "newer/needs.ptx", NULL, "needs"), PTXJIT_STATUS_DRIVER_TOO_OLD,
                 "9.2");
    puts(last_message());
    EXPECT_CONTAINS(last_message(), formatted("%u.%u", limit / 10, limit % 10));
    EXPECT_CONTAINS(last_message(), "ptxas");
}

static void ptx_that_needs_its_version_runs_through_ptxas(void) {
    need_refusal("newer/needs.ptx");
    ptxjit_module *module = load_image(gpu, "newer/needs.ptx", with_newer_ptxas(all_modes[0]));
    CHECK_EQUAL(word_from(module, "needs"), 91);
    expect_route(module, PTXJIT_ORIGIN_PTXAS, 0);
}

static ptxjit_linker *newer_linker(const ptxjit_options *options) {
    need_refusal("newer/saxpy.ptx");
    ptxjit_linker *linker = new_linker(gpu, options, "rdc/b.o", NULL);
    file_bytes ptx = read_ptx_as_version("rdc/a.ptx", 92);
    EXPECT_OK(ptxjit_linker_add(linker, ptx.data, ptx.size, "a.ptx", error_slot()));
    return linker;
}

static void expect_link_is_lowered_and_runs(const ptxjit_linker *linker) {
    ptxjit_linked *linked = link_inputs(linker);
    CHECK_EQUAL(word_from(load_linked(gpu, linked), "linked"), 47);
    EXPECT_CONTAINS(ptxjit_linked_text(linked), "lower");
}

static void a_link_lowers_the_version(void) {
    expect_link_is_lowered_and_runs(newer_linker(NULL));
}

static void a_link_never_runs_ptxas(void) {
    ptxjit_options *options = with_newer_ptxas(PTXJIT_LOAD_MODE_LAZY);
    expect_link_is_lowered_and_runs(newer_linker(options));
    SET_OPTION(options, allow_version_lowering, false);
    EXPECT_ERROR(try_link(newer_linker(options)), PTXJIT_STATUS_DRIVER_TOO_OLD, "newer toolkit");
}

static void a_newer_cubin_gives_way_to_its_ptx_in_a_link(void) {
    need_sm_90();
    need_refusal("newer/saxpy.ptx");
    expect_link_is_lowered_and_runs(new_linker(gpu, NULL, "newer/rdc_a.fatbin", "rdc/b.o"));
    EXPECT_ERROR(add_image(new_linker(gpu, NULL, NULL, NULL), "newer/rdc_a.cubin"),
                 PTXJIT_STATUS_NO_IMAGE, "newer toolkit");
    puts(last_message());
}

static void a_link_lowers_a_fatbins_entry(void) {
    need_refusal("newer/fmad.fatbin");
    ptxjit_linked *linked = link_inputs(new_linker(gpu, NULL, "newer/fmad.fatbin", NULL));
    CHECK_EQUAL(mul_add_result(load_linked(gpu, linked)), 0);
}

/* The first case taught this process the limit, so these need one that has yet to ask. */
static void a_fresh_process_asks_for_the_limit(void) {
    expect_rerun_passes("probe");
    expect_rerun_passes("link");
}

int main(int argc, char **argv) {
    gpu_begin();
    if (argc > 1) {
        gpu_case(argv[1],
                 strcmp(argv[1], "link") == 0 ? a_link_lowers_the_version : another_image_is_taken);
        return gpu_end();
    }
    GPU_CASE(ptx_runs_with_a_lowered_version);
    GPU_CASE(a_fatbins_ptx_runs_with_a_lowered_version);
    GPU_CASE(an_entry_with_stored_options_is_lowered_too);
    GPU_CASE(ptxas_compiles_it);
    GPU_CASE(another_image_is_taken);
    GPU_CASE(ptx_that_needs_its_version_gets_a_clear_error);
    GPU_CASE(ptx_that_needs_its_version_runs_through_ptxas);
    GPU_CASE(a_link_lowers_the_version);
    GPU_CASE(a_link_never_runs_ptxas);
    GPU_CASE(a_newer_cubin_gives_way_to_its_ptx_in_a_link);
    GPU_CASE(a_link_lowers_a_fatbins_entry);
    GPU_CASE(a_fresh_process_asks_for_the_limit);
    return gpu_end();
}
