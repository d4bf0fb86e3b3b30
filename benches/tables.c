#include "tables.h"

#include "fail.h"
#include "machine.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* The speed-ups that we aim for when compiling all kernels on 16 cores. */
static const double TARGET_OVER_DRIVER = 9, TARGET_OVER_SPLIT = 2;
static const double TARGET_FROM_DISK = 2;
/* The most time that we aim to add. */
static const double LIMIT_OVER_BARE = 1.1, WORST_LIMIT = 1.05, WORST_LIMIT_US = 100;

/* The first number with a dot in the kernel module's banner is its release. */
static void print_driver_release(void) {
    FILE *file = fopen("/proc/driver/nvidia/version", "r");
    if (!file)
        return;
    char word[64];
    while (fscanf(file, "%63s", word) == 1) {
        if (strchr(word, '.') && word[strspn(word, "0123456789.")] == '\0') {
            printf(" %s", word);
            break;
        }
    }
    fclose(file);
}

void print_setting(const ptxjit_context *gpu, const plan *method) {
    uint32_t version;
    char arch[PTXJIT_ARCH_NAME_SIZE];
    MUST(ptxjit_driver_version, &version);
    printf("%s (%s), driver", ptxjit_context_device_name(gpu),
           ptxjit_arch_name(ptxjit_context_arch(gpu), arch));
    print_driver_release();
    printf(" for CUDA %u.%u, %u cores, ptxjit %s.\n", version / 1000, version % 1000 / 10,
           core_count(), ptxjit_version());
    printf("Each figure is a median over fresh processes, without cuInit and context creation: "
           "%zu warm, %zu cold,\nand %zu for a cold compile of a whole real module. "
           "\"driver\" is cuModuleLoadDataEx and cuModuleGetFunction.\n",
           method->warm_samples, method->cold_samples, method->slow_samples);
}

static void print_number(double value, int decimals, const char *unit) {
    if (isnan(value))
        printf(" - |");
    else
        printf(" %.*f%s |", decimals, value, unit);
}

static double print_ms(const measurement *row, contender who, metric what) {
    double ms = row->median[who].value[what];
    print_number(ms, ms < 1 ? 3 : ms < 10 ? 2 : ms < 100 ? 1 : 0, " ms");
    return ms;
}

static double print_ratio(double ratio) {
    print_number(ratio, 2, "x");
    return ratio;
}

/* Two cells: a contender's time, and its speed-up over the driver. */
static double print_against_driver(const measurement *row, contender who, metric what) {
    return print_ratio(row->median[DRIVER].value[what] / print_ms(row, who, what));
}

static void print_verdict(double ratio, double target) {
    printf(" %gx, %s |", target, isnan(ratio) ? "unknown" : ratio >= target ? "met" : "MISSED");
}

static void print_theirs(const measurement *row, metric what) {
    print_ms(row, DRIVER, what);
    print_ms(row, CUDARC, what);
}

static void cold_first(const measurement *row) {
    print_theirs(row, FIRST_MS);
    print_verdict(print_against_driver(row, LAZY, FIRST_MS), row->workload->first_target[COLD]);
    double ratio =
        print_ratio(row->median[LAZY].value[FIRST_MS] / print_ms(row, BARE_UNIT, FIRST_MS));
    printf(" %gx, %s |", LIMIT_OVER_BARE, ratio <= LIMIT_OVER_BARE ? "met" : "MISSED");
}

static void cold_all(const measurement *row) {
    print_theirs(row, ALL_MS);
    print_verdict(print_against_driver(row, EAGER, ALL_MS), TARGET_OVER_DRIVER);
    double split_ms = print_ms(row, DRIVER_SPLIT, ALL_MS);
    print_verdict(print_ratio(split_ms / row->median[EAGER].value[ALL_MS]), TARGET_OVER_SPLIT);
}

static void warm_first(const measurement *row) {
    print_theirs(row, FIRST_MS);
    print_verdict(print_against_driver(row, LAZY, FIRST_MS), row->workload->first_target[WARM]);
    print_against_driver(row, LAZY_BORROWED, FIRST_MS);
}

static void warm_all(const measurement *row) {
    print_theirs(row, ALL_MS);
    print_verdict(print_against_driver(row, EAGER, ALL_MS), 1);
}

static void disk_first(const measurement *row) {
    print_ms(row, DRIVER, FIRST_MS);
    print_verdict(print_against_driver(row, DISK_LAZY, FIRST_MS), TARGET_FROM_DISK);
    print_against_driver(row, DISK_LAZY_BORROWED, FIRST_MS);
}

static void disk_all(const measurement *row) {
    print_ms(row, DRIVER, ALL_MS);
    print_against_driver(row, DISK_EAGER, ALL_MS);
    print_against_driver(row, DISK_EAGER_BORROWED, ALL_MS);
}

static void print_memory(const measurement *row, contender who) {
    const double *value = row->median[who].value;
    if (row->samples[who])
        printf(" %.1f / %.0f |", value[HOST_MIB], value[DEVICE_MIB]);
    else
        printf(" - |");
}

static void memory(const measurement *row) {
    print_memory(row, DRIVER);
    print_memory(row, CUDARC);
    print_memory(row, EAGER);
    print_memory(row, LAZY);
}

static void disk_memory(const measurement *row) {
    print_memory(row, DRIVER);
    print_memory(row, DISK_EAGER);
    print_memory(row, DISK_LAZY);
    print_memory(row, DISK_LAZY_BORROWED);
}

static void print_overhead(const measurement *row, metric what) {
    double theirs = print_ms(row, DRIVER, what), ours = print_ms(row, LAZY_ALL, what);
    double ratio = print_ratio(ours / theirs), more_us = (ours - theirs) * 1e3;
    printf(" %+.0f µs, %s |", more_us,
           ratio <= WORST_LIMIT || more_us <= WORST_LIMIT_US ? "met" : "MISSED");
}

static void worst(const measurement *row) {
    print_overhead(row, FIRST_MS);
    print_overhead(row, ALL_MS);
}

typedef struct table {
    cache_state cache;
    /* A row is shown if this contender took part in it. */
    contender subject;
    void (*print_cells)(const measurement *row);
    const char *title, *columns;
} table;

#define MEMORY "growth of peak host / of device memory, in MiB"
#define MEMORY_COLUMNS "driver | cudarc | eager | lazy, one kernel"
#define WORST "worst cases (the target is 1.05x, or 100 µs more)"
#define WORST_COLUMNS                                                                              \
    "driver, first | lazy | time | difference | driver, all | lazy | time | difference"

static const table tables[] = {
    {COLD, LAZY, cold_first, "Cold, to the first kernel",
     "driver | cudarc | lazy | speed-up | target | its unit, bare | time over that | limit"},
    {COLD, EAGER, cold_all, "Cold, all kernels (the targets are for 16 cores)",
     "driver | cudarc | eager | speed-up | target | CU_JIT_SPLIT_COMPILE | speed-up | target"},
    {COLD, LAZY, memory, "Cold, " MEMORY, MEMORY_COLUMNS},
    {COLD, LAZY_ALL, worst, "Cold, " WORST, WORST_COLUMNS},
    {WARM, LAZY, warm_first, "Warm, to the first kernel",
     "driver | cudarc | lazy | speed-up | target | borrowed | speed-up"},
    {WARM, EAGER, warm_all, "Warm, all kernels", "driver | cudarc | eager | speed-up | target"},
    {WARM, LAZY, memory, "Warm, " MEMORY, MEMORY_COLUMNS},
    {WARM, LAZY_ALL, worst, "Warm, " WORST, WORST_COLUMNS},
    {WARM, DISK_LAZY, disk_first, "From the disk cache, to the first kernel",
     "driver, warm | lazy | speed-up | target | borrowed | speed-up"},
    {WARM, DISK_EAGER, disk_all, "From the disk cache, all kernels",
     "driver, warm | eager | speed-up | borrowed | speed-up"},
    {WARM, DISK_LAZY, disk_memory, "From the disk cache, " MEMORY,
     "driver, warm | eager | lazy, one kernel | borrowed"},
};

static void print_head(const table *self) {
    printf("\n### %s\n\n| module | %s |\n|---|--:|", self->title, self->columns);
    for (const char *bar = strchr(self->columns, '|'); bar; bar = strchr(bar + 1, '|'))
        printf("--:|");
    printf("\n");
}

static void print_table(const table *self, const measurement *rows, size_t count) {
    size_t shown = 0;
    for (const measurement *row = rows; row < rows + count; row++) {
        if (!row->samples[self->subject])
            continue;
        if (!shown++)
            print_head(self);
        printf("| %s |", row->workload->name);
        self->print_cells(row);
        printf("\n");
    }
}

void print_tables(cache_state cache, const measurement *rows, size_t count) {
    for (size_t i = 0; i < sizeof tables / sizeof tables[0]; i++)
        if (tables[i].cache == cache)
            print_table(&tables[i], rows, count);
}
