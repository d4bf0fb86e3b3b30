#include "cuda/directives.h"

#include "base/vector.h"
#include "syntax/input.h"
#include "syntax/lexer.h"

#define BLANKS " \t\v\f"

enum {
    MOST_PASSES = 16
};

typedef struct scan {
    const directive_visitor *visitor;
    const char *start;
    const char *end;
    /* Where the present directive starts. */
    const char *directive;
    /* The bytes that were searched beyond one pass. */
    size_t effort;
} scan;

static void join_lines(text_buffer *text) {
    char *to = text->data;
    const char *from = to, *end = from + text->size;
    while (from < end) {
        const char *slash = memchr(from, '\\', (size_t)(end - from));
        const char *after = slash ? slash + 1 + strspn(slash + 1, BLANKS) : end;
        bool joins = slash && (*after == '\r' || *after == '\n');
        size_t kept = (size_t)((joins ? slash : after) - from);
        memmove(to, from, kept);
        to += kept;
        from = joins ? after + 1 + (after[0] == '\r' && after[1] == '\n') : after;
    }
    text->size = (size_t)(to - text->data);
    *to = '\0';
}

static span rest_of_line(const char *at) {
    return (span){at, strcspn(at, "\r\n")};
}

static bool is_exhausted(const scan *self) {
    return self->effort > MOST_PASSES * (size_t)(self->end - self->start);
}

static void give_up(scan *self, const char *operand) {
    self->effort += rest_of_line(self->directive).size;
    self->visitor->computes_name(self->visitor->data, rest_of_line(self->directive),
                                 rest_of_line(operand));
}

/* What looks like a comment may not be one, so the same text could be searched again and again. */
static const char *skip_space(scan *self, const char *at) {
    for (at += strspn(at, BLANKS); at[0] == '/' && at[1] == '*'; at += strspn(at, BLANKS)) {
        const char *close = memmem(at + 2, (size_t)(self->end - at - 2), "*/", 2);
        const char *next = close ? close + 2 : self->end;
        self->effort += (size_t)(next - at);
        at = next;
    }
    return at;
}

static span word_at(const char *at) {
    span word = {at, 0};
    while (ptxjit_is_name_character(at[word.size]))
        word.size++;
    return word;
}

static const char *after(span text) {
    return text.data + text.size;
}

/* Libraries wrap __has_include in macros that end the same way. */
static bool tests_for_file(span word) {
    static const char *const endings[] = {"has_include", "has_include_next", "has_embed", NULL};
    for (const char *const *ending = endings; *ending; ending++)
        if (word.size >= strlen(*ending) &&
            strncasecmp(after(word) - strlen(*ending), *ending, strlen(*ending)) == 0)
            return true;
    return false;
}

static bool take_literal_name(scan *self, file_use use, const char *at) {
    if (*at != '"' && *at != '<')
        return false;
    use.is_quoted = *at == '"';
    use.name = (span){at + 1, strcspn(at + 1, use.is_quoted ? "\"\r\n" : ">\r\n")};
    use.is_expanded &= !use.is_quoted;
    self->effort += use.name.size;
    if (use.name.size)
        self->visitor->names_file(self->visitor->data, use);
    return true;
}

/* Whether a macro's only parameter is all that it gives to a test. */
static bool hands_parameter_on(scan *self, span macro, const char *operand) {
    span given = word_at(operand);
    if (*after(macro) != '(' || *skip_space(self, after(given)) != ')')
        return false;
    span parameter = word_at(skip_space(self, after(macro) + 1));
    if (span_is(given, "__VA_ARGS__"))
        return *parameter.data == '.';
    return span_equal(parameter, given) && *skip_space(self, after(parameter)) == ')';
}

/* `macro` is the name that a #define defines, or empty in a condition. */
static void read_file_test(scan *self, span macro, span keyword) {
    const char *at = skip_space(self, after(keyword));
    const char *operand = *at == '(' ? skip_space(self, at + 1) : at;
    file_use use = {.keyword = keyword,
                    .is_test = true,
                    .is_expanded = macro.size || !span_starts_with(keyword, "__has_")};
    bool is_known = false;
    if (!macro.size)
        is_known = *at != '(' || take_literal_name(self, use, operand);
    else if (tests_for_file(macro))
        is_known = *at == '(' && hands_parameter_on(self, macro, operand);
    else /* Where a quoted name leads depends on the file that uses the macro. */
        is_known = *after(macro) != '(' && *operand == '<' && take_literal_name(self, use, operand);
    if (!is_known)
        give_up(self, operand);
}

/* What looks like a comment may be in a string, so those are read too. */
static void read_file_tests(scan *self, span macro, const char *at) {
    const char *in_comment_until = at;
    while (at < self->end && !is_exhausted(self) &&
           (at < in_comment_until || (*at != '\n' && *at != '\r'))) {
        if (at >= in_comment_until && at[0] == '/' && at[1] == '*')
            in_comment_until = skip_space(self, at);
        span word = word_at(at);
        if (tests_for_file(word))
            read_file_test(self, macro, word);
        at += word.size ? word.size : 1;
        self->effort += word.size + 1;
    }
}

static bool may_start_line(const scan *self) {
    const char *at = self->directive;
    while (at > self->start && at[-1] && strchr(BLANKS, at[-1]))
        at--;
    /* A byte-order mark ends in 0xBF. */
    return at == self->start || at[-1] == '\n' || at[-1] == '\r' || at[-1] == '\xBF' ||
           (at - self->start >= 2 && at[-1] == '/' && at[-2] == '*');
}

static bool rules_out_nvrtc(span word, span condition) {
    static const char *const terms[] = {"!defined(__CUDACC_RTC__)", "!defined (__CUDACC_RTC__)",
                                        "!defined(__CUDACC__)", "!_CCCL_COMPILER(NVRTC)"};
    if (span_is(word, "ifndef"))
        return span_is(word_at(condition.data), "__CUDACC_RTC__");
    if (!span_is(word, "if") || strcspn(condition.data, "|?/\r\n") < condition.size)
        return false;
    for (size_t i = 0; i < COUNT_OF(terms); i++) {
        size_t size = strlen(terms[i]);
        if (condition.size >= size &&
            span_is(span_skip(condition, condition.size - size), terms[i]))
            return condition.size == size || (condition.size > size + 3 &&
                                              memcmp(after(condition) - size - 3, "&& ", 3) == 0);
    }
    return false;
}

/* Where a branch that holds nothing but includes ends, or NULL. */
static const char *end_of_includes(const char *at) {
    while ((at = strchr(at, '#'))) {
        span word = word_at(at + 1 + strspn(at + 1, BLANKS));
        if (span_is(word, "else") || span_is(word, "elif") || span_is(word, "endif"))
            return at;
        if (!span_is(word, "include"))
            return NULL;
        at++;
    }
    return NULL;
}

/* Returns the last byte that needs no more reading. */
static const char *read_directive(scan *self, const char *at) {
    static const char *const includes[] = {"include", "include_next", "import", "embed", NULL};
    span word = word_at(skip_space(self, at));
    const char *operand = skip_space(self, after(word));
    const char *branch_end = self->visitor->is_toolkits && may_start_line(self) &&
                                     rules_out_nvrtc(word, rest_of_line(operand))
                                 ? end_of_includes(operand)
                                 : NULL;
    if (branch_end)
        return branch_end - 1;
    if (span_is_one_of(word, includes)) {
        if (!take_literal_name(self, (file_use){.keyword = word}, operand) && may_start_line(self))
            give_up(self, operand);
    } else if (span_is(word, "define") && may_start_line(self)) {
        self->visitor->defines_macro(self->visitor->data, word_at(operand));
        read_file_tests(self, word_at(operand), after(word_at(operand)));
    } else if ((span_is(word, "if") || span_is(word, "elif")) && may_start_line(self)) {
        read_file_tests(self, span_of(""), operand);
    }
    return self->directive;
}

static void scan_for(scan *self, const char *mark) {
    for (const char *at = self->start;
         !is_exhausted(self) && (at = memchr(at, *mark, (size_t)(self->end - at))); at++) {
        self->directive = at;
        if (strncmp(at, mark, strlen(mark)) == 0)
            at = read_directive(self, at + strlen(mark));
    }
}

/* Finds the start of the line, and says whether its tests were read as a directive's. */
static bool enter_line(scan *self, const char *at) {
    static const char *const tested[] = {"define", "if", "elif", NULL};
    const char *line = at;
    while (line > self->start && line[-1] != '\n' && line[-1] != '\r')
        line--;
    self->effort += (size_t)(at - line);
    line = without_byte_order_mark((span){line, (size_t)(at - line)}).data;
    self->directive = line + strspn(line, BLANKS);
    return *self->directive == '#' &&
           span_is_one_of(word_at(skip_space(self, self->directive + 1)), tested);
}

static const char *skip_space_and_lines(scan *self, const char *at) {
    for (at = skip_space(self, at); *at == '\n' || *at == '\r';)
        at = skip_space(self, at + 1);
    return at;
}

/* Prose and declarations have these words too, so only what could be a macro is given up on. */
static void read_test_in_code(scan *self, span keyword) {
    const char *at = skip_space_and_lines(self, after(keyword));
    if (*at != '(')
        return;
    span operand = word_at(skip_space_and_lines(self, at + 1));
    char next = *skip_space_and_lines(self, after(operand));
    file_use use = {.keyword = keyword, .is_test = true, .is_expanded = true};
    if (!take_literal_name(self, use, operand.data) && operand.size && (next == ')' || next == '('))
        give_up(self, operand.data);
}

/* NVRTC also takes __has_include in ordinary code. */
static void scan_code(scan *self) {
    const size_t before = strlen("has");
    for (const char *at = self->start;
         !is_exhausted(self) && (at = memchr(at, '_', (size_t)(self->end - at))); at++) {
        if ((size_t)(at - self->start) < before || strncasecmp(at - before, "has", before) != 0)
            continue;
        span word = word_at(at - before);
        self->effort += word.size;
        if (tests_for_file(word) && !enter_line(self, at))
            read_test_in_code(self, word);
    }
}

void ptxjit_directives_scan(text_buffer *text, const directive_visitor *visitor) {
    if (!text->size)
        return;
    ptxjit_text_view(text);
    join_lines(text);
    scan self = {visitor, text->data, text->data + text->size, text->data, 0};
    scan_for(&self, "#");
    scan_for(&self, "%:");
    if (!visitor->is_toolkits)
        scan_code(&self);
    if (is_exhausted(&self))
        give_up(&self, self.end);
}
