#include "os/linux/quotas.h"

#include "base/span.h"
#include "os/thread.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define UNLIMITED UINT64_MAX

void ptxjit_small_file_read(const char *folder, const char *name, char text[SMALL_FILE]) {
    (void)snprintf(text, SMALL_FILE, "%s/%s", folder, name);
    int file = open(text, O_RDONLY | O_CLOEXEC);
    ssize_t size = file < 0 ? 0 : read(file, text, SMALL_FILE - 1);
    text[size > 0 ? size : 0] = '\0';
    if (file >= 0)
        close(file);
}

uint64_t ptxjit_number_in_file(const char *folder, const char *name, const char *label,
                               uint64_t otherwise) {
    char text[SMALL_FILE];
    ptxjit_small_file_read(folder, name, text);
    const char *found = strstr(text, label), *start = found ? found + strlen(label) : "";
    start += strspn(start, " \t");
    /* Groups without a limit have `max` or -1. */
    return is_digit(*start) ? strtoull(start, NULL, 10) : otherwise;
}

static void lower(uint64_t *least, uint64_t value) {
    *least = value < *least ? value : *least;
}

static void lower_to_share(uint64_t *least, uint64_t quota, uint64_t period) {
    if (quota != UNLIMITED && period)
        lower(least, quota > period ? quota / period : 1);
}

/* Files that have not been read for a while are given up on demand, so they do not count. */
static void lower_to_rest(uint64_t *least, const char *group, const char *limit_file,
                          const char *usage_file, const char *idle_label) {
    uint64_t limit = ptxjit_number_in_file(group, limit_file, "", UNLIMITED);
    if (limit == UNLIMITED)
        return;
    uint64_t used = ptxjit_number_in_file(group, usage_file, "", 0);
    uint64_t idle = idle_label ? ptxjit_number_in_file(group, "memory.stat", idle_label, 0) : 0;
    used = used > idle ? used - idle : 0;
    lower(least, limit > used ? limit - used : 0);
}

/* It has the files of one version of control groups, and the other's are missing. */
static void read_group(quotas *self, const char *group) {
    lower_to_share(&self->cores, ptxjit_number_in_file(group, "cpu.max", "", UNLIMITED),
                   ptxjit_number_in_file(group, "cpu.max", " ", 0));
    lower_to_share(&self->cores, ptxjit_number_in_file(group, "cpu.cfs_quota_us", "", UNLIMITED),
                   ptxjit_number_in_file(group, "cpu.cfs_period_us", "", 0));
    lower_to_rest(&self->free_bytes, group, "memory.max", "memory.current", "\ninactive_file");
    lower_to_rest(&self->free_bytes, group, "memory.high", "memory.current", "\ninactive_file");
    lower_to_rest(&self->free_bytes, group, "memory.limit_in_bytes", "memory.usage_in_bytes",
                  "total_inactive_file");
    lower_to_rest(&self->free_threads, group, "pids.max", "pids.current", NULL);
}

/* A container may see its own group at the top, under a path that is the host's. */
static void read_groups_above(quotas *self, const char *root, span controllers, span path) {
    char group[PATH_MAX];
    for (bool is_top = false; !is_top;) {
        (void)snprintf(group, sizeof group, "%s/sys/fs/cgroup/%.*s%.*s", root,
                       SPAN_FORMAT(controllers), SPAN_FORMAT(path));
        uint64_t cores_before = self->cores;
        read_group(self, group);
        for (const char *each = group; self->cores < cores_before && *each; each++)
            self->group = (each == group ? 0 : self->group * 131) + (unsigned char)*each;
        const char *slash = memrchr(path.data, '/', path.size);
        is_top = !slash;
        path.size = slash ? (size_t)(slash - path.data) : 0;
    }
}

quotas ptxjit_quotas_read(const char *root) {
    uint64_t free_kib = ptxjit_number_in_file(root, "proc/meminfo", "MemAvailable:", UNLIMITED);
    quotas self = {UNLIMITED, free_kib == UNLIMITED ? UNLIMITED : free_kib << 10, UNLIMITED, 0};
    char text[SMALL_FILE];
    ptxjit_small_file_read(root, "proc/self/cgroup", text);
    /* Each line is NUMBER:CONTROLLERS:PATH. */
    for (const char *line = text; (line = strchr(line, ':'));) {
        span controllers = {line + 1, strcspn(line + 1, ":\n")};
        line = controllers.data + controllers.size;
        line += *line == ':';
        span path = {line, strcspn(line, "\n")};
        line += path.size;
        if (!controllers.size || span_contains(controllers, "cpu") ||
            span_contains(controllers, "memory") || span_contains(controllers, "pids"))
            read_groups_above(&self, root, controllers, path);
    }
    return self;
}

uint32_t ptxjit_quotas_cores(void) {
    uint64_t cores = ptxjit_quotas_read("").cores;
    lower(&cores, ptxjit_thread_core_count());
    return (uint32_t)cores;
}
