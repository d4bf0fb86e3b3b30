/* A source's flags, as each compiler takes them, and what they mean for the steps around it. */
#ifndef PTXJIT_CUDA_FLAGS_H
#define PTXJIT_CUDA_FLAGS_H

#include "base/error.h"
#include "base/string_list.h"

#define FLAG_SPACING " \t\v\f"
#define INCLUDE_FLAG "--include-path="

typedef enum maths_rule {
    MATHS_FTZ,
    MATHS_PREC_DIV,
    MATHS_PREC_SQRT,
    MATHS_FMAD,
    MATHS_RULE_COUNT
} maths_rule;

typedef struct flag_facts {
    string_list for_nvrtc;
    string_list for_nvcc;
    /* Macros and paths, which go past nvcc and its shell, straight to its host compiler. */
    string_list for_preprocessor;
    /* Those for the step from PTX to machine code, which a compile that stops at PTX ignores. */
    text_buffer for_ptxas;
    bool maths[MATHS_RULE_COUNT];
    bool has_standard;
    bool has_debug_info;
    bool has_line_info;
    bool has_own_pch;
    bool has_host_compiler;
    bool is_relocatable;
    /* NVRTC is not told, since some of its warnings decide whether its code can be used. */
    bool hides_warnings;
    /* A flag that has a compiler write files, or read some that we may not see. Or NULL. */
    const char *uncacheable;
    arena strings;
} flag_facts;

/* Refuses a flag that would take a choice out of our hands. */
ptxjit_status ptxjit_flag_check(const char *flag, ptxjit_error **error);
/*
 * Fills a zeroed `self`, which borrows the flags and is to be freed whatever the result. False if
 * memory ran out.
 */
bool ptxjit_flags_read(flag_facts *self, const string_list *flags);
void ptxjit_flag_facts_free(flag_facts *self);
/* nvJitLink optimises by its own maths flags, and not by those that the IR was made with. */
void ptxjit_add_link_maths(string_list *out, const bool *maths);
/* From the options that nvcc stores with IR, which nvJitLink ignores too. */
void ptxjit_read_stored_maths(span options, bool *maths);

#endif
