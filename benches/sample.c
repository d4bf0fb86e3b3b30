/* Nothing is freed here: the process ends with its sample. */
#include "sample.h"

#include "fail.h"
#include "machine.h"
#include "raw_driver.h"

const contender_traits contenders[CONTENDER_COUNT] = {
    [DRIVER] = {"driver", .raw = true},
    [DRIVER_SPLIT] = {"split", .raw = true},
    [CUDARC] = {"cudarc", .raw = true},
    [BARE_UNIT] = {"bare", .raw = true, .one_kernel = true},
    [LAZY] = {"lazy", .one_kernel = true},
    [LAZY_BORROWED] = {"borrowed", .one_kernel = true, .borrows = true},
    [LAZY_ALL] = {"lazy-all", .one_kernel = false},
    [EAGER] = {"eager", .eager = true},
    [DISK_LAZY] = {"disk", .one_kernel = true, .from_disk = true},
    [DISK_LAZY_BORROWED] = {"disk-borrowed", .one_kernel = true, .borrows = true,
                            .from_disk = true},
    [DISK_EAGER] = {"disk-eager", .eager = true, .from_disk = true},
    [DISK_EAGER_BORROWED] = {"disk-eager-borrowed", .borrows = true, .eager = true,
                             .from_disk = true},
};

typedef struct loader {
    contender who;
    const char *text;
    size_t size;
    unsigned split_threads;
    CUmodule raw_module;
    CUlibrary raw_library;
    ptxjit_context *context;
    ptxjit_options *options;
    ptxjit_module *module;
} loader;

static const char *cut_unit(const char *path, const char *kernel) {
    ptxjit_source *source;
    size_t unit;
    ptxjit_bytes *text;
    MUST(ptxjit_source_read_file, path, &source);
    MUST(ptxjit_source_unit_of, source, kernel, &unit);
    MUST(ptxjit_source_unit_text, source, unit, &text);
    return ptxjit_bytes_data(text);
}

/* All that happens before the clock starts. */
static void prepare(loader *self, const char *path, const char *first_kernel) {
    raw_start();
    if (self->who == DRIVER_SPLIT)
        self->split_threads = core_count();
    if (!contenders[self->who].raw)
        MUST(ptxjit_context_new, 0, &self->context);
    if (contenders[self->who].eager) {
        MUST(ptxjit_options_new, &self->options);
        MUST(ptxjit_options_set_load_mode, self->options, PTXJIT_LOAD_MODE_EAGER);
    }
    self->text =
        self->who == BARE_UNIT ? cut_unit(path, first_kernel) : read_text(path, &self->size);
}

static void load(loader *self) {
    if (self->who == BARE_UNIT)
        self->raw_library = raw_load_library(self->text);
    else if (contenders[self->who].raw)
        self->raw_module = raw_load_module(self->text, self->split_threads);
    else if (contenders[self->who].borrows)
        MUST(ptxjit_module_load_borrowed, self->context, self->text, self->size, self->options,
             &self->module);
    else
        MUST(ptxjit_module_load, self->context, self->text, self->size, self->options,
             &self->module);
}

static CUfunction get_function(const loader *self, const char *name) {
    if (self->who == BARE_UNIT)
        return raw_get_library_function(self->raw_library, name);
    if (contenders[self->who].raw)
        return raw_get_function(self->raw_module, name);
    ptxjit_kernel *kernel;
    MUST(ptxjit_module_get_kernel, self->module, name, &kernel);
    return ptxjit_kernel_raw(kernel);
}

/* A miss would quietly time the driver's cache instead. */
static void check_origins(const loader *self) {
    ptxjit_origin expected =
        contenders[self->who].from_disk ? PTXJIT_ORIGIN_DISK_CACHE : PTXJIT_ORIGIN_DRIVER;
    ptxjit_report *report;
    MUST(ptxjit_module_report, self->module, &report);
    for (size_t i = 0; i < ptxjit_report_unit_count(report); i++) {
        const ptxjit_unit_report *unit = ptxjit_report_unit(report, i);
        if (ptxjit_unit_report_origin(unit) != expected)
            fail("a unit's origin is %s, not %s. %s",
                 ptxjit_origin_name(ptxjit_unit_report_origin(unit)), ptxjit_origin_name(expected),
                 ptxjit_unit_report_notes(unit));
    }
}

sample sample_take(contender who, const char *path, char *const *kernels) {
    loader self = {.who = who};
    prepare(&self, path, kernels[0]);
    double free_before = (double)raw_free_memory(), host_before = peak_host_mib();
    sample result;

    double start = now_ms();
    load(&self);
    raw_finish_loading(get_function(&self, kernels[0]));
    result.value[FIRST_MS] = now_ms() - start;
    for (size_t i = 1; !contenders[who].one_kernel && kernels[i]; i++)
        raw_finish_loading(get_function(&self, kernels[i]));
    result.value[ALL_MS] = now_ms() - start;

    result.value[HOST_MIB] = peak_host_mib() - host_before;
    result.value[DEVICE_MIB] = (free_before - (double)raw_free_memory()) / (1024 * 1024);
    if (self.module)
        check_origins(&self);
    return result;
}
