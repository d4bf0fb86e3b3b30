#include "cached_loads.h"

#include <sched.h>

int cached_set_up(void **state) {
    return cache_set_up(state) || harness_set_up(state);
}

int cached_tear_down(void **state) {
    scratch_end();
    return harness_tear_down(state);
}

void warm_all_ways(unsigned value) {
    warm(ptx_with_value(value), NULL);
    warm(ptx_with_value(value), new_options(PTXJIT_LOAD_MODE_WHOLE));
}

static const ptxjit_unit_report *use_and_release(ptxjit_module *module, unsigned value) {
    ptxjit_kernel *kernel = get_kernel(module, "k");
    ptxjit_buffer *variable = get_variable(module, "value");
    assert_int_equal(read_u32(variable), value);
    launch_on(kernel, variable, NULL);
    const ptxjit_unit_report *unit = first_unit(module);
    release(variable);
    release(kernel);
    release(module);
    return unit;
}

const ptxjit_unit_report *load_value(unsigned value, const ptxjit_options *options) {
    return use_and_release(load_with(gpu, ptx_with_value(value), options), value);
}

const ptxjit_unit_report *load_value_by(unsigned value, size_t way) {
    if (way != BY_PREFETCH) {
        return load_value(value, new_options(all_modes[way]));
    }
    ptxjit_module *module = load_with(gpu, ptx_with_value(value), NULL);
    EXPECT_OK(ptxjit_module_prefetch(module, (const char *[]){"k"}, 1, error_slot()));
    /* Asking for the kernel any sooner could take the work from the background. */
    for (size_t done = 0; !done; sched_yield()) {
        ptxjit_report *report = get_report(module);
        done = ptxjit_report_unit_count(report);
        release(report);
    }
    return use_and_release(module, value);
}

void expect_unit(const ptxjit_unit_report *unit, ptxjit_origin origin, const char *words,
                 const char *file, int line) {
    const char *notes = ptxjit_unit_report_notes(unit);
    if (ptxjit_unit_report_origin(unit) != origin || (words ? !strstr(notes, words) : *notes)) {
        test_failed(file, line,
                    formatted("got %s, with the notes: %s",
                              ptxjit_origin_name(ptxjit_unit_report_origin(unit)), notes));
    }
}
