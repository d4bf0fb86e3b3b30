/* What more this process may use, by the machine and by every control group above it. */
#ifndef PTXJIT_OS_LINUX_QUOTAS_H
#define PTXJIT_OS_LINUX_QUOTAS_H

#include <stdint.h>

enum {
    SMALL_FILE = 4096
};

/* A field that nothing limits is UINT64_MAX. */
typedef struct quotas {
    /* The whole quota, used or not. At least 1. */
    uint64_t cores;
    uint64_t free_bytes;
    uint64_t free_threads;
    /* The same for all processes of one group. */
    uint64_t group;
} quotas;

/* `root` is what /proc and /sys lie in, which is "" outside a test. */
quotas ptxjit_quotas_read(const char *root);
/* The cores that this process may run on, or its quota if that is less. */
uint32_t ptxjit_quotas_cores(void);
/* The start of a file, as text. It is empty if the file cannot be read. */
void ptxjit_small_file_read(const char *folder, const char *name, char text[SMALL_FILE]);
/* The number after the first `label` in a small file, or else `otherwise`. */
uint64_t ptxjit_number_in_file(const char *folder, const char *name, const char *label,
                               uint64_t otherwise);

#endif
