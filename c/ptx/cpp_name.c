#include "ptx/cpp_name.h"

#include "ptx/lexer.h"

static size_t word_size(const char *text) {
    size_t size = 0;
    while (ptxjit_is_name_character(text[size]))
        size++;
    return size;
}

/* Leaves out what people spell differently: spacing, and the `u` of 256u. */
static void write_plainly(text_buffer *out, const char *text) {
    static const char anonymous[] = "(anonymous namespace)::";
    while (*text) {
        span word = {text, word_size(text)};
        if (strncmp(text, anonymous, strlen(anonymous)) == 0) {
            text += strlen(anonymous);
        } else if (!word.size) {
            if (*text != ' ' && *text != '\t')
                text_put(out, *text);
            text++;
        } else {
            text += word.size;
            while (is_digit(word.data[0]) && strchr("uUlL", word.data[word.size - 1]))
                word.size--;
            if (out->size && ptxjit_is_name_character(out->data[out->size - 1]))
                text_put(out, ' ');
            text_append(out, word);
        }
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
    if (span_starts_with(rest, "void ") || span_starts_with(rest, "void::"))
        rest = span_skip(rest, strlen("void") + (rest.data[strlen("void")] == ' '));
    self->rooted = span_starts_with(rest, "::");
    rest = span_skip(rest, self->rooted ? 2 : 0);

    self->params = take_group(&rest, '(', ')');
    if (span_is(self->params, "(void)"))
        self->params = span_of("()");
    self->arguments = take_group(&rest, '<', '>');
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
