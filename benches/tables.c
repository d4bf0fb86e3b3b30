#include "tables.h"

#include "fail.h"

#include <stdio.h>
#include <string.h>

/* The speed-ups that we aim for when compiling all kernels on 16 cores. */
static const double TARGET_OVER_DRIVER = 8, TARGET_OVER_SPLIT = 2;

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

void print_setting(const ptxjit_context *gpu, size_t samples) {
    uint32_t version;
    char arch[PTXJIT_ARCH_NAME_SIZE];
    MUST(ptxjit_driver_version, &version);
    printf("%s (%s), driver", ptxjit_context_device_name(gpu),
           ptxjit_arch_name(ptxjit_context_arch(gpu), arch));
    print_driver_release();
    printf(" for CUDA %u.%u, %u cores, ptxjit %s.\n", version / 1000, version % 1000 / 10,
           core_count(), ptxjit_version());
    printf(
        "Each figure is the median of %zu fresh processes, without cuInit and context creation.\n"
        "\"driver\" is cuModuleLoadDataEx and cuModuleGetFunction.\n",
        samples);
}

static void print_head(const char *title, const char *columns) {
    printf("\n### %s\n\n| module | %s |\n|---|--:|", title, columns);
    for (const char *bar = strchr(columns, '|'); bar; bar = strchr(bar + 1, '|'))
        printf("--:|");
    printf("\n");
}

static void print_ms(const measurement *row, contender who, metric what) {
    double ms = row->median[who].value[what];
    printf(" %.*f ms |", ms < 10 ? 2 : ms < 100 ? 1 : 0, ms);
}

static double print_speed_up(const measurement *row, contender theirs, contender ours,
                             metric what) {
    double ratio = row->median[theirs].value[what] / row->median[ours].value[what];
    printf(" %.2fx |", ratio);
    return ratio;
}

static void print_verdict(double ratio, double target) {
    printf(" %gx, %s |", target, ratio >= target ? "met" : "MISSED");
}

static void print_first_kernel(cache_state cache, const measurement *rows, size_t count) {
    if (cache == COLD)
        print_head("Cold, to the first kernel", "kernel | driver | lazy | speed-up | target");
    else
        print_head("Warm, to the first kernel",
                   "kernel | driver | lazy | speed-up | target | lazy, borrowed | speed-up");
    for (const measurement *row = rows; row < rows + count; row++) {
        printf("| %s | `%s` |", row->workload->name, row->workload->first_kernel);
        print_ms(row, DRIVER, FIRST_MS);
        print_ms(row, LAZY, FIRST_MS);
        print_verdict(print_speed_up(row, DRIVER, LAZY, FIRST_MS),
                      row->workload->first_target[cache]);
        if (cache == WARM) {
            print_ms(row, LAZY_BORROWED, FIRST_MS);
            print_speed_up(row, DRIVER, LAZY_BORROWED, FIRST_MS);
        }
        printf("\n");
    }
}

static void print_all_kernels(cache_state cache, const measurement *rows, size_t count) {
    if (cache == COLD)
        print_head("Cold, all kernels (the targets are for 16 cores)",
                   "kernels | driver | eager | speed-up | target | CU_JIT_SPLIT_COMPILE | "
                   "speed-up | target");
    else
        print_head("Warm, all kernels", "kernels | driver | eager | speed-up");
    for (const measurement *row = rows; row < rows + count; row++) {
        printf("| %s | %zu |", row->workload->name, row->kernel_count);
        print_ms(row, DRIVER, ALL_MS);
        print_ms(row, EAGER, ALL_MS);
        double ratio = print_speed_up(row, DRIVER, EAGER, ALL_MS);
        if (cache == COLD) {
            print_verdict(ratio, TARGET_OVER_DRIVER);
            print_ms(row, DRIVER_SPLIT, ALL_MS);
            print_verdict(print_speed_up(row, DRIVER_SPLIT, EAGER, ALL_MS), TARGET_OVER_SPLIT);
        }
        printf("\n");
    }
}

static void print_memory(cache_state cache, const measurement *rows, size_t count) {
    print_head(cache == COLD ? "Cold, device memory by cuMemGetInfo"
                             : "Warm, device memory by cuMemGetInfo",
               "driver, all kernels | eager, all kernels | lazy, one kernel");
    for (const measurement *row = rows; row < rows + count; row++)
        printf("| %s | %.1f MiB | %.1f MiB | %.1f MiB |\n", row->workload->name,
               row->median[DRIVER].value[DEVICE_MIB], row->median[EAGER].value[DEVICE_MIB],
               row->median[LAZY].value[DEVICE_MIB]);
}

void print_tables(cache_state cache, const measurement *rows, size_t count) {
    print_first_kernel(cache, rows, count);
    print_all_kernels(cache, rows, count);
    print_memory(cache, rows, count);
}
