/* The inside of a ptxjit_compiled, and of its report. */
#ifndef PTXJIT_CUDA_COMPILED_H
#define PTXJIT_CUDA_COMPILED_H

#include "base/string_list.h"
#include "compile/compiler.h"
#include "ptxjit/cuda_source.h"

struct ptxjit_compile_report {
    const char *subject;
    const char *compiler;
    const char *reason;
    const char *not_cached;
    const char *log;
    const char **files;
    size_t file_count;
    bool from_cache;
    double elapsed_ms;
};

struct ptxjit_compiled {
    artifact made;
    string_list instances;
    ptxjit_compile_report report;
    arena strings;
};

/* Moves a report's strings into an arena. False if memory ran out. */
bool ptxjit_compile_report_keep(ptxjit_compile_report *self, arena *memory);

static inline span compiled_code(const ptxjit_compiled *self) {
    return (span){self->made.code.data, self->made.code.size};
}

#endif
