#include "cuda/flags.h"

#include <stdlib.h>

typedef struct flag_reader {
    flag_facts *facts;
    const string_list *flags;
    size_t place;
    const char *value;
    /* The value of each maths rule, or NULL. */
    const char *rules[MATHS_RULE_COUNT];
    bool has_fast_maths;
} flag_reader;

/* The flag without its dashes and its value. Most have a long and a short form of one name. */
static span name_of(const char *flag) {
    size_t dashes = strspn(flag, "-");
    return (span){flag + dashes, dashes ? strcspn(flag + dashes, "=" FLAG_SPACING) : 0};
}

#define IS_CALLED(flag, ...) span_is_one_of(name_of(flag), (const char *const[]){__VA_ARGS__, NULL})

ptxjit_status ptxjit_flag_check(const char *flag, ptxjit_error **error) {
    const char *remedy =
        IS_CALLED(flag, "arch", "gpu-architecture", "code", "gpu-code", "gencode", "generate-code")
            ? "give the target as an option or an argument"
        : IS_CALLED(flag, "dlto", "dlink-time-opt", "lto", "ltoir", "ptx", "cubin", "fatbin")
            ? "ask for that as the kind of output"
        : IS_CALLED(flag, "optix-ir", "fdevice-syntax-only", "E", "preprocess", "dryrun", "run")
            ? "it makes no code that CUDA can load"
        : IS_CALLED(flag, "enable-tile", "tile-only", "tile-preview", "tile-preview-simt",
                    "default-tile", "tile-as-default-execution-space")
            ? "tile kernels are in no PTX or cubin, so they would be lost"
        : IS_CALLED(flag, "o", "output-file", "optf", "options-file")
            ? "ptxjit names the compiler's files itself"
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

#define ADD(list, ...)                                                                             \
    ptxjit_strings_add(&self->facts->list, ptxjit_arena_printf(&self->facts->strings, __VA_ARGS__))

/* GCC gives a meaning to these at the start of a folder's name. */
static const char *guard_for(const char *path) {
    return *path && strchr("=$-@", *path) ? "./" : "";
}

static bool read_for_preprocessor(flag_reader *self) {
    static const struct {
        const char *short_name, *long_name;
        bool is_path;
    } rows[] = {{"D", "define-macro", false},
                {"U", "undefine-macro", false},
                {"I", "include-path", true},
                {"isystem", "system-include", true},
                {"include", "pre-include", true}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (takes(self, rows[i].short_name, rows[i].long_name)) {
            ADD(for_nvrtc, "--%s=%s", rows[i].long_name, self->value);
            ADD(for_preprocessor, "-%s%s%s", rows[i].short_name,
                rows[i].is_path ? guard_for(self->value) : "", self->value);
            return true;
        }
    }
    if (!takes(self, "Xcompiler", "compiler-options"))
        return false;
    /* NVRTC refuses it, and so leaves the source to nvcc. */
    ADD(for_nvrtc, "--compiler-options=%s", self->value);
    for (const char *at = self->value; *(at += strspn(at, "," FLAG_SPACING));) {
        span each = {at, strcspn(at, "," FLAG_SPACING)};
        ADD(for_preprocessor, "%.*s", SPAN_FORMAT(each));
        at += each.size;
    }
    return true;
}

/* Gives the long name of a flag whose value matters to us, or else NULL. */
static const char *read_value(flag_reader *self) {
    static const char *const rules[] = {"ftz", "prec-div", "prec-sqrt", "fmad"};
    flag_facts *facts = self->facts;
    for (size_t rule = 0; rule < MATHS_RULE_COUNT; rule++) {
        if (takes(self, rules[rule], rules[rule])) {
            self->rules[rule] = self->value;
            return rules[rule];
        }
    }
    if (takes(self, "std", "std")) {
        facts->has_standard = true;
        return "std";
    }
    if (takes(self, "rdc", "relocatable-device-code")) {
        facts->is_relocatable = strcmp(self->value, "true") == 0;
        return "relocatable-device-code";
    }
    if (takes(self, "maxrregcount", "maxrregcount")) {
        ptxjit_text_printf(&facts->for_ptxas, " --maxrregcount=%s", self->value);
        return "maxrregcount";
    }
    if (!takes(self, "Xptxas", "ptxas-options"))
        return NULL;
    ptxjit_text_printf(&facts->for_ptxas, " %s", self->value);
    if (strstr(self->value, "-options-file") || strstr(self->value, "-optf") ||
        strstr(self->value, "-apply-controls"))
        facts->uncacheable = self->value;
    return "ptxas-options";
}

/* Each compiler is spared the other's flags that would change nothing for it. */
static void read_other(flag_facts *self, const char *flag) {
    bool is_pch = span_contains(name_of(flag), "pch"), is_dc = IS_CALLED(flag, "dc", "device-c");
    self->has_debug_info |= IS_CALLED(flag, "G", "device-debug");
    self->has_line_info |= IS_CALLED(flag, "lineinfo", "generate-line-info");
    self->has_own_pch |= is_pch;
    self->is_relocatable |= is_dc;
    self->hides_warnings |= IS_CALLED(flag, "w", "disable-warnings");
    /* NVRTC's own precompiled header goes by time stamps. */
    if (IS_CALLED(flag, "pch", "use-pch", "create-pch", "time", "fdevice-time-trace", "Xcudafe",
                  "Xnvvm", "apply-controls", "use-bundled-headers"))
        self->uncacheable = flag;
    if (!IS_CALLED(flag, "expt-relaxed-constexpr", "extended-lambda", "expt-extended-lambda", "O0",
                   "O1", "O2", "O3", "m64", "w", "disable-warnings", "allow-unsupported-compiler"))
        ptxjit_strings_add(&self->for_nvrtc, flag);
    if (!is_pch && !IS_CALLED(flag, "device-int128", "device-float128", "minimal", "no-cache"))
        ptxjit_strings_add(&self->for_nvcc, is_dc ? "--relocatable-device-code=true" : flag);
}

static void read_flag(flag_reader *self) {
    const char *flag = self->flags->items[self->place], *name = NULL;
    self->has_fast_maths |= IS_CALLED(flag, "use_fast_math");
    if (takes(self, "ccbin", "compiler-bindir")) {
        self->facts->has_host_compiler = true;
        ADD(for_nvcc, "--compiler-bindir=%s", self->value);
    } else if ((name = read_value(self))) {
        ADD(for_nvrtc, "--%s=%s", name, self->value);
        ADD(for_nvcc, "--%s=%s", name, self->value);
    } else if (!read_for_preprocessor(self)) {
        read_other(self->facts, flag);
    }
}

bool ptxjit_flags_read(flag_facts *self, const string_list *flags) {
    flag_reader reader = {.facts = self, .flags = flags};
    for (; reader.place < flags->count; reader.place++)
        read_flag(&reader);
    /* A rule that is given wins over fast maths, wherever it stands. */
    bool fast = reader.has_fast_maths;
    const bool implied[MATHS_RULE_COUNT] = {fast, !fast, !fast, true};
    for (size_t rule = 0; rule < MATHS_RULE_COUNT; rule++)
        self->maths[rule] =
            reader.rules[rule] ? strcmp(reader.rules[rule], "true") == 0 : implied[rule];
    for (size_t i = 0; i < self->for_ptxas.size; i++)
        if (self->for_ptxas.data[i] == ',')
            self->for_ptxas.data[i] = ' ';
    return !self->for_nvrtc.failed && !self->for_nvcc.failed && !self->for_preprocessor.failed &&
           !self->for_ptxas.failed;
}

void ptxjit_flag_facts_free(flag_facts *self) {
    free((void *)self->for_nvrtc.items);
    free((void *)self->for_nvcc.items);
    free((void *)self->for_preprocessor.items);
    ptxjit_text_free(&self->for_ptxas);
    ptxjit_arena_free(&self->strings);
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
