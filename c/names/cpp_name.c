#include "names/cpp_name.h"

#include "base/vector.h"
#include "syntax/lexer.h"

static size_t word_size(const char *text) {
    size_t size = 0;
    while (ptxjit_is_name_character(text[size]))
        size++;
    return size;
}

typedef struct speller {
    text_buffer *out;
    span last_word;
    /* A bit for each level of brackets, the innermost lowest, whose type began with `const`. */
    uint64_t owed_const;
} speller;

static void put_word(speller *self, span word) {
    text_buffer *out = self->out;
    if (out->size && ptxjit_is_name_character(out->data[out->size - 1]))
        text_put(out, ' ');
    text_append(out, word);
    self->last_word = word;
}

static span without_typedef(span word) {
    static const char *const typedefs[][2] = {
        {"int8_t", "signed char"},   {"uint8_t", "unsigned char"},
        {"int16_t", "short"},        {"uint16_t", "unsigned short"},
        {"int32_t", "int"},          {"uint32_t", "unsigned"},
        {"int64_t", "long"},         {"uint64_t", "unsigned long"},
        {"size_t", "unsigned long"}, {"half", "__half"}};
    for (size_t i = 0; i < COUNT_OF(typedefs); i++)
        if (span_is(word, typedefs[i][0]))
            return span_of(typedefs[i][1]);
    return word;
}

static void spell_word(speller *self, span word) {
    static const char *const imply_int[] = {"unsigned", "short", "long", NULL};
    const text_buffer *out = self->out;
    bool starts_type = out->size && strchr("<(,", out->data[out->size - 1]);
    while (is_digit(word.data[0]) && strchr("uUlL", word.data[word.size - 1]))
        word.size--;
    if (starts_type && span_is(word, "const"))
        self->owed_const |= 1;
    else if (!span_is(word, "__restrict__") &&
             !(span_is(word, "int") && span_is_one_of(self->last_word, imply_int)))
        put_word(self, starts_type ? without_typedef(word) : word);
}

static void spell_mark(speller *self, char mark) {
    if (self->owed_const & 1 && strchr("*&,>)", mark)) {
        put_word(self, span_of("const"));
        self->owed_const--;
    }
    if (mark == '<' || mark == '(')
        self->owed_const <<= 1;
    else if (mark == '>' || mark == ')')
        self->owed_const >>= 1;
    text_put(self->out, mark);
    self->last_word = span_of("");
}

/* Gives one spelling to spacing, 256u, `const T`, `unsigned int` and the likes of uint32_t. */
static void write_plainly(text_buffer *out, const char *text) {
    static const char anonymous[] = "(anonymous namespace)::";
    speller spelling = {out, span_of(""), 0};
    while (*text) {
        size_t size = word_size(text);
        if (strncmp(text, anonymous, strlen(anonymous)) == 0)
            size = strlen(anonymous);
        else if (size)
            spell_word(&spelling, (span){text, size});
        else if (!strchr(" \t\r\n", *text))
            spell_mark(&spelling, *text);
        text += size ? size : 1;
    }
}

/* Takes a bracketed group off the end of `text`, if one is there. */
static span take_group(span *text, char open, char close) {
    size_t depth = 0;
    bool closed = text->size && text->data[text->size - 1] == close;
    for (size_t at = text->size; closed && at--;) {
        depth += text->data[at] == close;
        if (text->data[at] == open && --depth == 0) {
            span group = span_skip(*text, at);
            text->size = at;
            return group;
        }
    }
    return span_of("");
}

bool ptxjit_cpp_name_read(cpp_name *self, const char *text) {
    *self = (cpp_name){0};
    write_plainly(&self->storage, text);
    span rest = span_of(ptxjit_text_view(&self->storage));
    self->params = take_group(&rest, '(', ')');
    if (span_is(self->params, "(void)"))
        self->params = span_of("()");
    self->arguments = take_group(&rest, '<', '>');

    /* What comes before the qualified name is the return type. */
    size_t start = rest.size;
    while (start && (ptxjit_is_name_character(rest.data[start - 1]) || rest.data[start - 1] == ':'))
        start--;
    if (start && strchr(" >)", rest.data[start - 1]))
        rest = span_skip(rest, start);
    if (span_starts_with(rest, "void::"))
        rest = span_skip(rest, strlen("void"));
    self->rooted = span_starts_with(rest, "::");
    rest = span_skip(rest, self->rooted ? 2 : 0);
    self->scope = rest;
    while (self->scope.size && rest.data[self->scope.size - 1] != ':')
        self->scope.size--;
    self->base = span_skip(rest, self->scope.size);
    return !self->storage.failed;
}

void ptxjit_cpp_name_free(cpp_name *self) {
    ptxjit_text_free(&self->storage);
}

name_match ptxjit_cpp_name_match(const cpp_name *wanted, const cpp_name *name) {
    if (!span_equal(wanted->base, name->base) ||
        (wanted->arguments.size && !span_equal(wanted->arguments, name->arguments)) ||
        (wanted->params.size && !span_equal(wanted->params, name->params)))
        return NO_MATCH;
    if (span_equal(wanted->scope, name->scope))
        return FULL_MATCH;
    if (wanted->rooted || wanted->scope.size >= name->scope.size)
        return NO_MATCH;
    size_t outer = name->scope.size - wanted->scope.size;
    return name->scope.data[outer - 1] == ':' &&
                   span_equal(wanted->scope, span_skip(name->scope, outer))
               ? INNER_MATCH
               : NO_MATCH;
}
