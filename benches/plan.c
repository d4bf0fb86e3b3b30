#include "plan.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const workload workloads[WORKLOAD_COUNT] = {
    {"unary", "usin_f32", false, {[COLD] = 30, [WARM] = 2}},
    {"binary", "badd_f32", false, {[COLD] = 60, [WARM] = 3}},
    {"quantized", "mul_mat_vec_q4_0_q8_1_cuda1", false, {[COLD] = 150, [WARM] = 3}},
    {"one_kernel", "only", true, {0}},
    {"shared_table", "share_100", true, {0}},
};

static _Noreturn void usage(FILE *stream, int status) {
    fputs(
        "usage: load-bench FOLDER [OPTION]...\n\n"
        "FOLDER holds real/, worst/ and real-cache/. With no section chosen, all are run.\n\n"
        "  --cold              the driver's cache off, on all modules\n"
        "  --warm              the driver's cache primed, on all modules; includes --disk\n"
        "  --disk              our disk cache against the driver's primed cache\n"
        "  --worst             the modules that slicing cannot help, cold and warm\n"
        "  --outline           the outline against memcpy, which needs no GPU\n"
        "  --module NAME       only unary, binary, quantized, one_kernel or shared_table; "
        "repeatable\n"
        "  --samples N         processes for a warm figure: 5, or 3 with --warm and no --cold\n"
        "  --cold-samples N    for a cold figure: 3\n"
        "  --slow-samples N    for a cold compile of a whole real module: 1\n"
        "  --cudarc PROGRAM    cudarc-sampler, without which cudarc sits out\n"
        "  --driver-cache DIR  keep the driver's cache here, so that the next run primes quickly\n",
        stream);
    exit(status);
}

static unsigned read_module(const char *name) {
    for (size_t i = 0; i < WORKLOAD_COUNT; i++)
        if (strcmp(name, workloads[i].name) == 0)
            return 1U << i;
    usage(stderr, 2);
}

static size_t read_samples(const char *number) {
    char *end;
    size_t count = strtoul(number, &end, 10);
    if (*end || count < 1 || count > MAX_SAMPLES)
        usage(stderr, 2);
    return count;
}

static void read_option(plan *self, int option) {
    if (option < SECTION_COUNT)
        self->sections |= 1U << option;
    else if (option == 'm')
        self->modules |= read_module(optarg);
    else if (option == 'w')
        self->warm_samples = read_samples(optarg);
    else if (option == 'c')
        self->cold_samples = read_samples(optarg);
    else if (option == 's')
        self->slow_samples = read_samples(optarg);
    else if (option == 'r')
        self->setup.cudarc = optarg;
    else if (option == 'd')
        self->setup.driver_cache = optarg;
    else if (option == 'h')
        usage(stdout, EXIT_SUCCESS);
    else
        usage(stderr, 2);
}

plan plan_read(int argc, char **argv) {
    static const struct option options[] = {
        {"cold", no_argument, NULL, SECTION_COLD},
        {"warm", no_argument, NULL, SECTION_WARM},
        {"disk", no_argument, NULL, SECTION_DISK},
        {"worst", no_argument, NULL, SECTION_WORST},
        {"outline", no_argument, NULL, SECTION_OUTLINE},
        {"module", required_argument, NULL, 'm'},
        {"samples", required_argument, NULL, 'w'},
        {"cold-samples", required_argument, NULL, 'c'},
        {"slow-samples", required_argument, NULL, 's'},
        {"cudarc", required_argument, NULL, 'r'},
        {"driver-cache", required_argument, NULL, 'd'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    plan self = {.cold_samples = 3, .slow_samples = 1};
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;)
        read_option(&self, option);
    if (optind != argc - 1)
        usage(stderr, 2);
    self.setup.folder = argv[optind];
    self.sections = self.sections ? self.sections : ~0U;
    self.modules = self.modules ? self.modules : ~0U;
    if (plan_has(&self, SECTION_WARM))
        self.sections |= 1U << SECTION_DISK;
    if (!self.warm_samples)
        self.warm_samples = plan_has(&self, SECTION_WARM) && !plan_has(&self, SECTION_COLD) ? 3 : 5;
    return self;
}

bool plan_has(const plan *self, section which) {
    return self->sections & (1U << which);
}

static void choose_worst(const plan *self, cache_state cache, size_t *samples) {
    if (plan_has(self, SECTION_WORST) ||
        plan_has(self, cache == COLD ? SECTION_COLD : SECTION_WARM))
        samples[DRIVER] = samples[LAZY_ALL] =
            cache == COLD ? self->cold_samples : self->warm_samples;
}

static void choose_cold(const plan *self, size_t *samples) {
    if (!plan_has(self, SECTION_COLD))
        return;
    samples[DRIVER] = samples[DRIVER_SPLIT] = samples[CUDARC] = self->slow_samples;
    samples[BARE_UNIT] = samples[LAZY] = samples[EAGER] = self->cold_samples;
}

static void choose_warm(const plan *self, size_t *samples) {
    size_t count = self->warm_samples;
    if (plan_has(self, SECTION_WARM))
        samples[CUDARC] = samples[LAZY] = samples[LAZY_BORROWED] = samples[EAGER] = count;
    if (plan_has(self, SECTION_DISK)) {
        samples[DRIVER] = samples[DISK_LAZY] = samples[DISK_LAZY_BORROWED] = count;
        samples[DISK_EAGER] = samples[DISK_EAGER_BORROWED] = count;
    }
}

static bool begin_row(const plan *self, size_t index, measurement *row) {
    const workload *module = &workloads[index];
    *row = (measurement){.workload = module};
    snprintf(row->path, sizeof row->path, "%s/%s/%s.ptx", self->setup.folder,
             module->worst_case ? "worst" : "real", module->name);
    return self->modules & (1U << index);
}

size_t plan_rows(const plan *self, cache_state cache, measurement *rows) {
    size_t count = 0;
    for (size_t i = 0; i < WORKLOAD_COUNT; i++) {
        if (!begin_row(self, i, &rows[count]))
            continue;
        size_t *samples = rows[count].samples;
        if (workloads[i].worst_case)
            choose_worst(self, cache, samples);
        else if (cache == COLD)
            choose_cold(self, samples);
        else
            choose_warm(self, samples);
        if (!self->setup.cudarc)
            samples[CUDARC] = 0;
        count += samples[DRIVER] > 0;
    }
    return count;
}

size_t plan_real_modules(const plan *self, measurement *rows) {
    size_t count = 0;
    for (size_t i = 0; i < WORKLOAD_COUNT; i++)
        count += begin_row(self, i, &rows[count]) && !workloads[i].worst_case;
    return count;
}
