/* The inside of a report. */
#ifndef PTXJIT_LIBRARY_REPORT_H
#define PTXJIT_LIBRARY_REPORT_H

#include "base/arena.h"
#include "cuda/compiled.h"
#include "library/library.h"
#include "ptxjit/report.h"

struct ptxjit_unit_report {
    const char **kernels;
    size_t kernel_count;
    ptxjit_joins *joins;
    size_t ptx_size;
    ptxjit_origin origin;
    uint32_t lowered_version;
    double elapsed_ms;
    double wall_time_ms;
    uint32_t threads_per_block;
    const char *compiler;
    const char *notes;
    const char *info_log;
    const char *error_log;
};

struct ptxjit_report {
    arena memory;
    bool out_of_memory;
    ptxjit_image_kind image_kind;
    ptxjit_arch image_arch;
    const char *selection;
    const char *inapplicable[JIT_OPTION_COUNT];
    size_t inapplicable_count;
    ptxjit_load_mode mode;
    const char *mode_reason;
    double outline_ms;
    ptxjit_unit_report *units;
    size_t unit_count;
    ptxjit_compile_report *compiles;
    size_t compile_count;
    /* What the units add up to. */
    ptxjit_unit_report total;
    const char *text;
};

/* The first library is the module's image. CUDA C++ can have several, or none yet. */
typedef struct report_request {
    code_library *const *libraries;
    size_t library_count;
    const ptxjit_compile_report *compiles;
    size_t compile_count;
} report_request;

ptxjit_status ptxjit_report_make(const report_request *request, ptxjit_report **out,
                                 ptxjit_error **error);

static inline ptxjit_status library_report(code_library *library, ptxjit_report **out,
                                           ptxjit_error **error) {
    return ptxjit_report_make(&(report_request){.libraries = &library, .library_count = 1}, out,
                              error);
}

#endif
