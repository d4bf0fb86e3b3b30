#include "machine.h"

#include "fail.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>

unsigned core_count(void) {
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) != 0)
        fail("cannot count the cores");
    return (unsigned)CPU_COUNT(&cores);
}

double now_ms(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

/* getrusage comes second, since its figure starts from the parent's peak. */
double peak_host_mib(void) {
    static const char label[] = "VmHWM:";
    double kib = 0;
    char line[256];
    FILE *file = fopen("/proc/self/status", "r");
    while (file && fgets(line, sizeof line, file))
        if (strncmp(line, label, strlen(label)) == 0)
            kib = strtod(line + strlen(label), NULL);
    if (file)
        fclose(file);
    struct rusage usage;
    if (kib == 0 && getrusage(RUSAGE_SELF, &usage) == 0)
        kib = (double)usage.ru_maxrss;
    return kib / 1024;
}

char *read_text(const char *path, size_t *size) {
    struct stat status;
    FILE *file = fopen(path, "rb");
    if (!file || fstat(fileno(file), &status) != 0)
        fail("cannot open %s", path);
    *size = (size_t)status.st_size;
    char *text = must_allocate(*size + 1, 1);
    if (fread(text, 1, *size, file) != *size)
        fail("cannot read %s", path);
    fclose(file);
    return text;
}
