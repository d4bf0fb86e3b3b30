#include "ahead.h"

#include "support/files.h"

#include <stdlib.h>

void gpu_begin_without_compilers(void) {
    const char *cache = getenv("PTXJIT_REAL_CACHE");
    setenv("PTXJIT_CACHE_DIR", cache ? cache : "build/real-cache", 1);
    setenv("CUDA_DISABLE_PTX_JIT", "1", 1);
    setenv("PTXJIT_PTXAS", "/nonexistent", 1);
    gpu_begin();
    unsetenv("PTXJIT_CACHE_DISABLE");
}

void expect_all_from_cache(const ptxjit_module *module) {
    const ptxjit_report *report = get_report(module);
    CHECK(ptxjit_report_unit_count(report), "no unit was loaded");
    for (size_t i = 0; i < ptxjit_report_unit_count(report); i++) {
        const ptxjit_unit_report *unit = ptxjit_report_unit(report, i);
        CHECK(ptxjit_unit_report_origin(unit) == PTXJIT_ORIGIN_DISK_CACHE,
              "unit %zu has origin %s. Its notes: %s", i,
              ptxjit_origin_name(ptxjit_unit_report_origin(unit)), ptxjit_unit_report_notes(unit));
    }
    release(report);
}

file_bytes read_packed(const char *name) {
    const char *folder = getenv("PTXJIT_PACKED");
    const char *path = formatted("%s/%s", folder ? folder : "build/packed", name);
    file_bytes file = {0};
    file.data = test_read_file(path, &file.size);
    CHECK(file.data, "%s could not be read", path);
    own(OWNED_MEMORY, file.data);
    return file;
}
