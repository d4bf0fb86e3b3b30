/* Nothing is freed here: the process ends with its sample. */
#include "sample.h"

#include "fail.h"
#include "raw_driver.h"

#include <sched.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>

const char *const contender_names[CONTENDER_COUNT] = {
    [DRIVER] = "driver",          [DRIVER_SPLIT] = "split", [LAZY] = "lazy",
    [LAZY_BORROWED] = "borrowed", [EAGER] = "eager",
};

typedef struct loader {
    contender who;
    char *text;
    size_t size;
    unsigned split_threads;
    CUmodule raw_module;
    ptxjit_context *context;
    ptxjit_options *options;
    ptxjit_module *module;
} loader;

unsigned core_count(void) {
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) != 0)
        fail("cannot count the cores");
    return (unsigned)CPU_COUNT(&cores);
}

static double now_ms(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static bool is_raw(const loader *self) {
    return self->who == DRIVER || self->who == DRIVER_SPLIT;
}

static void read_text(loader *self, const char *path) {
    struct stat status;
    FILE *file = fopen(path, "rb");
    if (!file || fstat(fileno(file), &status) != 0)
        fail("cannot open %s", path);
    self->size = (size_t)status.st_size;
    self->text = must_allocate(self->size + 1, 1);
    if (fread(self->text, 1, self->size, file) != self->size)
        fail("cannot read %s", path);
    fclose(file);
}

/* All that happens before the clock starts. */
static void prepare(loader *self, const char *path) {
    raw_start();
    if (self->who == DRIVER_SPLIT)
        self->split_threads = core_count();
    if (!is_raw(self))
        MUST(ptxjit_context_new, 0, &self->context);
    if (self->who == EAGER) {
        MUST(ptxjit_options_new, &self->options);
        MUST(ptxjit_options_set_load_mode, self->options, PTXJIT_LOAD_MODE_EAGER);
    }
    read_text(self, path);
}

static void load(loader *self) {
    if (is_raw(self))
        self->raw_module = raw_load_module(self->text, self->split_threads);
    else if (self->who == LAZY_BORROWED)
        MUST(ptxjit_module_load_borrowed, self->context, self->text, self->size, self->options,
             &self->module);
    else
        MUST(ptxjit_module_load, self->context, self->text, self->size, self->options,
             &self->module);
}

static CUfunction get_function(const loader *self, const char *name) {
    if (is_raw(self))
        return raw_get_function(self->raw_module, name);
    ptxjit_kernel *kernel;
    MUST(ptxjit_module_get_kernel, self->module, name, &kernel);
    return ptxjit_kernel_raw(kernel);
}

sample sample_take(contender who, const char *path, char *const *kernels) {
    loader self = {.who = who};
    prepare(&self, path);
    bool wants_all = who != LAZY && who != LAZY_BORROWED;
    double free_before = (double)raw_free_memory();
    sample result;

    double start = now_ms();
    load(&self);
    raw_finish_loading(get_function(&self, kernels[0]));
    result.value[FIRST_MS] = now_ms() - start;
    for (size_t i = 1; wants_all && kernels[i]; i++)
        raw_finish_loading(get_function(&self, kernels[i]));
    result.value[ALL_MS] = now_ms() - start;

    result.value[DEVICE_MIB] = (free_before - (double)raw_free_memory()) / (1024 * 1024);
    return result;
}
