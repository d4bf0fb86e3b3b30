/* The inside of a ptxjit_cuda_source. */
#ifndef PTXJIT_CUDA_SOURCE_INSIDE_H
#define PTXJIT_CUDA_SOURCE_INSIDE_H

#include "base/error.h"
#include "base/string_list.h"
#include "ptxjit/cuda_source.h"

#include <stdlib.h>

enum {
    MAX_CUDA_SIZE = 256 << 20
};

/* The flags that have a setter, which replaces its earlier value. */
typedef enum cuda_setting {
    SETTING_STANDARD,
    SETTING_FAST_MATH,
    SETTING_FTZ,
    SETTING_PREC_DIV,
    SETTING_PREC_SQRT,
    SETTING_FMAD,
    SETTING_COUNT
} cuda_setting;

/* Headers in memory, as NVRTC takes them. */
typedef struct header_list {
    string_list names;
    string_list texts;
} header_list;

struct ptxjit_cuda_source {
    arena strings;
    const char *name;
    const char *text;
    header_list headers;
    /* Each is a static string, or NULL. */
    const char *settings[SETTING_COUNT];
    string_list flags;
    string_list instances;
    ptxjit_cuda_compiler compiler;
    /* The text was read from the file `name`. */
    bool is_file;
    bool is_plain_nvrtc;
    bool one_kernel;
};

/* NULL if memory ran out. */
ptxjit_cuda_source *ptxjit_cuda_source_copy(const ptxjit_cuda_source *source);
/*
 * Removes a byte-order mark, and makes a CR that no LF follows a line end, as GCC does. Returns
 * whether that changed anything.
 */
bool ptxjit_cuda_text_clean(char *text, size_t *size);
/* Refuses what cannot be a C++ name. NVRTC would read a second line as more source. */
ptxjit_status ptxjit_check_instance_name(const char *name, ptxjit_error **error);

static inline void header_list_add(header_list *self, const char *name, const char *text) {
    ptxjit_strings_add(&self->names, name);
    ptxjit_strings_add(&self->texts, text);
}

static inline void header_list_free(header_list *self) {
    free((void *)self->names.items);
    free((void *)self->texts.items);
}

#endif
