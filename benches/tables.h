/* Prints the results as Markdown. */
#ifndef BENCH_TABLES_H
#define BENCH_TABLES_H

#include "plan.h"

#include <ptxjit.h>

/** The card, the driver, the cores and the method. */
void print_setting(const ptxjit_context *gpu, const plan *method);
/** The tables for one state of the cache. */
void print_tables(cache_state cache, const measurement *rows, size_t count);

#endif
