/* Times loading real modules through ptxjit and through the driver alone. */
#include "fail.h"
#include "runner.h"
#include "tables.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const workload workloads[] = {
    {"unary", "usin_f32", {[COLD] = 30, [WARM] = 2}},
    {"binary", "badd_f32", {[COLD] = 60, [WARM] = 4}},
    {"quantized", "mul_mat_vec_q4_0_q8_1_cuda1", {[COLD] = 150, [WARM] = 4}},
};
enum {
    WORKLOAD_COUNT = sizeof workloads / sizeof workloads[0]
};

/* Where nothing in a group is chosen, all of it is. */
typedef struct plan {
    const char *folder;
    size_t samples;
    bool modules[WORKLOAD_COUNT], any_module;
    bool caches[2], any_cache;
} plan;

static _Noreturn void usage(FILE *stream, int status) {
    fprintf(stream,
            "usage: load-bench FOLDER [--module NAME]... [--samples N] [--cold] [--warm]\n\n"
            "  FOLDER         holds unary.ptx, binary.ptx and quantized.ptx\n"
            "  --module NAME  only this module\n"
            "  --samples N    processes for each figure, from 1 to %d; 5 by default\n"
            "  --cold         only with the driver's cache off\n"
            "  --warm         only with the driver's cache primed\n",
            MAX_SAMPLES);
    exit(status);
}

static bool choose_module(plan *self, const char *name) {
    for (size_t i = 0; i < WORKLOAD_COUNT; i++)
        if (strcmp(name, workloads[i].name) == 0)
            return self->modules[i] = self->any_module = true;
    return false;
}

static bool choose_samples(plan *self, const char *number) {
    char *end;
    self->samples = strtoul(number, &end, 10);
    return *end == '\0' && self->samples >= 1 && self->samples <= MAX_SAMPLES;
}

static plan read_plan(int argc, char **argv) {
    static const struct option options[] = {
        {"module", required_argument, NULL, 'm'}, {"samples", required_argument, NULL, 's'},
        {"cold", no_argument, NULL, 'c'},         {"warm", no_argument, NULL, 'w'},
        {"help", no_argument, NULL, 'h'},         {0},
    };
    plan self = {.samples = 5};
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (option == 'h')
            usage(stdout, EXIT_SUCCESS);
        else if (option == 'c' || option == 'w')
            self.caches[option == 'c' ? COLD : WARM] = self.any_cache = true;
        else if (!(option == 'm' && choose_module(&self, optarg)) &&
                 !(option == 's' && choose_samples(&self, optarg)))
            usage(stderr, 2);
    }
    if (optind != argc - 1)
        usage(stderr, 2);
    self.folder = argv[optind];
    return self;
}

static void measure(const plan *self, cache_state cache) {
    measurement rows[WORKLOAD_COUNT];
    size_t count = 0;
    for (size_t i = 0; i < WORKLOAD_COUNT; i++)
        if (self->modules[i] || !self->any_module)
            rows[count++] = runner_measure(&workloads[i], self->folder, cache, self->samples);
    print_tables(cache, rows, count);
}

int main(int argc, char **argv) {
    if (argc > 1 && strcmp(argv[1], RUNNER_CHILD_FLAG) == 0)
        return runner_child_main(argc - 2, argv + 2);
    plan self = read_plan(argc, argv);
    setvbuf(stdout, NULL, _IOLBF, 0);

    ptxjit_context *gpu;
    ptxjit_error *error;
    if (ptxjit_context_new(0, &gpu, &error) != PTXJIT_STATUS_OK)
        fail("this needs a GPU, so nothing was measured: %s", ptxjit_error_message(error));
    print_setting(gpu, self.samples);
    ptxjit_context_free(gpu);

    for (cache_state cache = COLD; cache <= WARM; cache++)
        if (self.caches[cache] || !self.any_cache)
            measure(&self, cache);
    return EXIT_SUCCESS;
}
