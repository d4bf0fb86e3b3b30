/* What NVRTC's flags mean for the steps around it. */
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

/* Its strings point into the flags. */
typedef struct flag_facts {
    string_list folders;
    string_list pre_includes;
    string_list defines;
    bool maths[MATHS_RULE_COUNT];
    bool has_debug_info;
    bool has_line_info;
    bool has_own_pch;
    /* A flag that has NVRTC read or write files that we do not follow, or NULL. */
    const char *uncacheable;
    /* Those for the step from PTX to machine code, which NVRTC ignores when it stops at PTX. */
    text_buffer for_ptxas;
} flag_facts;

/* Refuses a flag that would take a choice out of our hands. */
ptxjit_status ptxjit_flag_check(const char *flag, ptxjit_error **error);
/* Fills a zeroed `self`, which is to be freed whatever the result. False if memory ran out. */
bool ptxjit_flags_read(flag_facts *self, const string_list *flags);
void ptxjit_flag_facts_free(flag_facts *self);
/* nvJitLink optimises by its own maths flags, and not by those that the IR was made with. */
void ptxjit_add_link_maths(string_list *out, const bool *maths);
/* From the options that nvcc stores with IR, which nvJitLink ignores too. */
void ptxjit_read_stored_maths(span options, bool *maths);

#endif
