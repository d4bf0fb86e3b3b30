#include "runner.h"

#include "fail.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static child start(const child_setup *setup, cache_state cache, const measurement *row,
                   contender who) {
    return child_start(setup, who, cache, row->path, row->workload->first_kernel);
}

/* Borrowing compiles nothing that copying does not. */
static bool needs_priming(const measurement *row, contender who) {
    return row->samples[who] && !contenders[who].borrows && !contenders[who].from_disk;
}

void runner_prime(const child_setup *setup, const measurement *rows, size_t count) {
    fprintf(stderr, "priming the driver's cache\n");
    child *children = must_allocate(count * CONTENDER_COUNT, sizeof *children);
    size_t started = 0;
    for (const measurement *row = rows; row < rows + count; row++)
        for (contender who = 0; who < CONTENDER_COUNT; who++)
            if (needs_priming(row, who))
                children[started++] = start(setup, WARM, row, who);
    /* A failure will show again when that contender is measured. */
    for (size_t i = 0; i < started; i++)
        child_finish(children[i], &(sample){{0}});
    free(children);
}

static int compare_doubles(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double median(const sample *samples, size_t count, metric what) {
    if (!count)
        return NAN;
    double values[MAX_SAMPLES];
    for (size_t i = 0; i < count; i++)
        values[i] = samples[i].value[what];
    qsort(values, count, sizeof values[0], compare_doubles);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static bool take_turn(const child_setup *setup, cache_state cache, const measurement *row,
                      contender who, sample *result) {
    bool taken = child_finish(start(setup, cache, row, who), result);
    if (taken)
        fprintf(stderr, " %s %.3f/%.3f", contenders[who].name, result->value[FIRST_MS],
                result->value[ALL_MS]);
    else
        fprintf(stderr, " %s FAILED", contenders[who].name);
    return taken;
}

bool runner_measure(const child_setup *setup, cache_state cache, measurement *row) {
    sample taken[CONTENDER_COUNT][MAX_SAMPLES];
    size_t rounds = 0;
    for (contender who = 0; who < CONTENDER_COUNT; who++)
        rounds = row->samples[who] > rounds ? row->samples[who] : rounds;

    bool complete = true;
    for (size_t i = 0; i < rounds; i++) {
        fprintf(stderr, "%s, %s, ms to first/all:", row->workload->name,
                cache == COLD ? "cold" : "warm");
        for (contender who = 0; who < CONTENDER_COUNT; who++) {
            if (i < row->samples[who] && !take_turn(setup, cache, row, who, &taken[who][i])) {
                row->samples[who] = 0;
                complete = false;
            }
        }
        fputc('\n', stderr);
    }
    for (contender who = 0; who < CONTENDER_COUNT; who++)
        for (metric what = 0; what < METRIC_COUNT; what++)
            row->median[who].value[what] = median(taken[who], row->samples[who], what);
    return complete;
}
