#include "outline.h"

#include "fail.h"
#include "machine.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    ROUNDS = 200
};

static const double TARGET_SHARE = 1.0 / 3;

static double time_outline(const char *text, size_t size) {
    ptxjit_source *source;
    double start = now_ms();
    MUST(ptxjit_source_new_borrowed, text, size, NULL, &source);
    double elapsed = now_ms() - start;
    MUST(ptxjit_source_check_outline, source);
    ptxjit_source_free(source);
    return elapsed;
}

static double time_copy(char *to, const char *text, size_t size) {
    /* Or the compiler would drop a copy that nothing reads. */
    void *(*volatile copy)(void *, const void *, size_t) = memcpy;
    double start = now_ms();
    copy(to, text, size);
    return now_ms() - start;
}

static void print_row(const measurement *row) {
    size_t size;
    char *text = read_text(row->path, &size), *to = must_allocate(size, 1);
    double outline_ms = INFINITY, copy_ms = INFINITY;
    for (int i = 0; i < ROUNDS; i++)
        outline_ms = fmin(outline_ms, time_outline(text, size));
    for (int i = 0; i < ROUNDS; i++)
        copy_ms = fmin(copy_ms, time_copy(to, text, size));
    double megabytes = (double)size / 1e6, share = copy_ms / outline_ms;
    printf("| %s | %.1f MB | %.1f GB/s | %.1f GB/s | %.2f | %.2f, %s |\n", row->workload->name,
           megabytes, megabytes / copy_ms, megabytes / outline_ms, share, TARGET_SHARE,
           share >= TARGET_SHARE ? "met" : "MISSED");
    free(to);
    free(text);
}

void print_outline_speed(const measurement *rows, size_t count) {
    if (count)
        printf("\n### The outline, hot, best of %d\n\n"
               "| module | PTX | memcpy | outline | share of memcpy's speed | target |\n"
               "|---|--:|--:|--:|--:|--:|\n",
               ROUNDS);
    for (size_t i = 0; i < count; i++)
        print_row(&rows[i]);
}
