#include "cuda/flags.h"

#include <stdlib.h>

typedef struct flag_reader {
    const string_list *flags;
    size_t place;
    const char *value;
} flag_reader;

/* The flag without its dashes and its value. Most have a long and a short form of one name. */
static span name_of(const char *flag) {
    size_t dashes = strspn(flag, "-");
    return (span){flag + dashes, dashes ? strcspn(flag + dashes, "=" FLAG_SPACING) : 0};
}

#define IS_CALLED(flag, ...) span_is_one_of(name_of(flag), (const char *const[]){__VA_ARGS__, NULL})

ptxjit_status ptxjit_flag_check(const char *flag, ptxjit_error **error) {
    const char *remedy =
        IS_CALLED(flag, "arch", "gpu-architecture") ? "give the target as an option or an argument"
        : IS_CALLED(flag, "dlto", "dlink-time-opt") ? "ask for link-time IR as the kind of output"
        : IS_CALLED(flag, "optix-ir", "fdevice-syntax-only") ? "it makes no code that CUDA can load"
                                                             : NULL;
    if (remedy)
        return FAIL(error, PTXJIT_STATUS_OPTION_CONFLICT, "the flag `%s` cannot be passed on: %s",
                    flag, remedy);
    return PTXJIT_STATUS_OK;
}

/* The value follows an `=`, a flag of one letter, or as the next argument. */
static bool takes(flag_reader *self, const char *short_name, const char *long_name) {
    const char *flag = self->flags->items[self->place], *rest = NULL;
    if (IS_CALLED(flag, short_name, long_name))
        rest = name_of(flag).data + name_of(flag).size;
    else if (!short_name[1] && flag[0] == '-' && flag[1] == short_name[0])
        rest = flag + 2;
    else
        return false;
    if (!*rest && self->place + 1 < self->flags->count)
        self->value = self->flags->items[++self->place];
    else
        self->value = *rest == '=' ? rest + 1 : rest + strspn(rest, FLAG_SPACING);
    return true;
}

static bool reads_other_files(const char *flag) {
    span name = name_of(flag);
    return span_contains(name, "bundled-headers") || span_contains(name, "time") ||
           IS_CALLED(flag, "use-pch", "create-pch", "Xcudafe", "Xnvvm", "options-file", "optf",
                     "apply-controls");
}

static void add_for_ptxas(flag_facts *self, const char *flags) {
    ptxjit_text_printf(&self->for_ptxas, " %s", flags);
    if (strstr(flags, "-options-file") || strstr(flags, "-optf") ||
        strstr(flags, "-apply-controls"))
        self->uncacheable = flags;
}

static void read_other(flag_facts *self, flag_reader *reader) {
    const char *flag = reader->flags->items[reader->place];
    if (takes(reader, "I", "include-path"))
        ptxjit_strings_add(&self->folders, reader->value);
    else if (takes(reader, "include", "pre-include"))
        ptxjit_strings_add(&self->pre_includes, reader->value);
    else if (takes(reader, "D", "define-macro"))
        ptxjit_strings_add(&self->defines, reader->value);
    else if (takes(reader, "Xptxas", "ptxas-options"))
        add_for_ptxas(self, reader->value);
    else if (takes(reader, "maxrregcount", "maxrregcount"))
        ptxjit_text_printf(&self->for_ptxas, " --maxrregcount=%s", reader->value);
    self->has_debug_info |= IS_CALLED(flag, "G", "device-debug");
    self->has_line_info |= IS_CALLED(flag, "lineinfo", "generate-line-info");
    self->has_own_pch |= span_contains(name_of(flag), "pch");
    /* NVRTC's own precompiled header goes by time stamps. */
    if (reads_other_files(flag) || IS_CALLED(flag, "pch"))
        self->uncacheable = flag;
}

bool ptxjit_flags_read(flag_facts *self, const string_list *flags) {
    static const char *const rules[] = {"ftz", "prec-div", "prec-sqrt", "fmad"};
    const char *given[MATHS_RULE_COUNT] = {0};
    bool fast = false;
    for (flag_reader reader = {.flags = flags}; reader.place < flags->count; reader.place++) {
        fast |= IS_CALLED(flags->items[reader.place], "use_fast_math");
        size_t rule = 0;
        while (rule < MATHS_RULE_COUNT && !takes(&reader, rules[rule], rules[rule]))
            rule++;
        if (rule < MATHS_RULE_COUNT)
            given[rule] = reader.value;
        else
            read_other(self, &reader);
    }
    /* A rule that is given wins over fast maths, wherever it stands. */
    const bool implied[MATHS_RULE_COUNT] = {fast, !fast, !fast, true};
    for (size_t rule = 0; rule < MATHS_RULE_COUNT; rule++)
        self->maths[rule] = given[rule] ? strcmp(given[rule], "true") == 0 : implied[rule];
    for (size_t i = 0; i < self->for_ptxas.size; i++)
        if (self->for_ptxas.data[i] == ',')
            self->for_ptxas.data[i] = ' ';
    return !self->folders.failed && !self->pre_includes.failed && !self->defines.failed &&
           !self->for_ptxas.failed;
}

void ptxjit_flag_facts_free(flag_facts *self) {
    free((void *)self->folders.items);
    free((void *)self->pre_includes.items);
    free((void *)self->defines.items);
    ptxjit_text_free(&self->for_ptxas);
}

void ptxjit_add_link_maths(string_list *out, const bool *maths) {
    static const char *const flags[MATHS_RULE_COUNT][2] = {{"-ftz=0", "-ftz=1"},
                                                           {"-prec-div=0", "-prec-div=1"},
                                                           {"-prec-sqrt=0", "-prec-sqrt=1"},
                                                           {"-fma=0", "-fma=1"}};
    for (size_t rule = 0; rule < MATHS_RULE_COUNT; rule++)
        ptxjit_strings_add(out, flags[rule][maths[rule]]);
}

void ptxjit_read_stored_maths(span options, bool *maths) {
    maths[MATHS_FTZ] = span_contains(options, "-ftz=1");
    maths[MATHS_PREC_DIV] = !span_contains(options, "-prec_div=0");
    maths[MATHS_PREC_SQRT] = !span_contains(options, "-prec_sqrt=0");
    maths[MATHS_FMAD] = !span_contains(options, "-fmad=0");
}
