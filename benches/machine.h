/* What the benchmark asks of the operating system. */
#ifndef BENCH_MACHINE_H
#define BENCH_MACHINE_H

#include <stddef.h>

/** The cores that this process may use. */
unsigned core_count(void);
double now_ms(void);
/** The most memory that this process has had resident. */
double peak_host_mib(void);
/** A file's bytes and a NUL, for the caller to free. */
char *read_text(const char *path, size_t *size);

#endif
