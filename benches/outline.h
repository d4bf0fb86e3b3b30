/* Times the outline against memcpy, which needs no GPU. */
#ifndef BENCH_OUTLINE_H
#define BENCH_OUTLINE_H

#include "runner.h"

/** Measures each row's file, and prints a table. */
void print_outline_speed(const measurement *rows, size_t count);

#endif
