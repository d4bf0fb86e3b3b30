/* The places where NVRTC and nvcc are looked for, in order. The first to have a match ends a
 * search. */
#ifndef PTXJIT_CUDA_TOOL_SEARCH_H
#define PTXJIT_CUDA_TOOL_SEARCH_H

#include "base/error.h"
#include "base/string_list.h"
#include "cuda/layouts.h"

#define PATTERNS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* A tool's paths from each kind of folder. */
typedef struct tool_places {
    const char *const *in_folder,
        *const *in_toolkit, *const *in_packages, *const *in_python, *const *beside_python,
                                                                        *const *beside_programs;
} tool_places;

typedef struct tool_search {
    arena *memory;
    string_list found;
    text_buffer tried;
    /* For a person, once the search has ended. */
    const char *places_tried;
} tool_search;

void ptxjit_look_in(tool_search *self, const char *folder, const char *const *patterns);
/* In each folder that the variable lists. */
void ptxjit_look_by_variable(tool_search *self, const char *what, const char *variable,
                             const char *const *patterns);
void ptxjit_look_everywhere(tool_search *self, const tool_places *places);
/* `chosen` is the tool itself, a toolkit or a Python environment. */
void ptxjit_look_at_chosen(tool_search *self, const char *chosen, const tool_places *places);
/* Frees what the search holds. It leaves `path` alone if nothing was found. */
ptxjit_status ptxjit_search_end(tool_search *self, const char **path, ptxjit_error **error);

#endif
