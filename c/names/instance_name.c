#include "names/instance_name.h"

#include "syntax/lexer.h"

#include <stdlib.h>

#define ANONYMOUS "(anonymous namespace)::"
#define SPACING " \t\r\n"

static const char *without_return_type(const char *name) {
    name += strspn(name, SPACING);
    name += span_starts_with(span_of(name), "void ") ? strlen("void") : 0;
    return name + strspn(name, SPACING);
}

/* Where the final parameter list starts, or the size if there is none. */
static size_t start_of_params(span name) {
    size_t depth = 0, end = name.size;
    while (end && strchr(SPACING, name.data[end - 1]))
        end--;
    /* What starts with a cast is an expression already. */
    if (!end || name.data[end - 1] != ')' || name.data[0] == '(' ||
        span_starts_with(name, "static_cast"))
        return name.size;
    while (end--)
        if (!(depth += (size_t)((name.data[end] == ')') - (name.data[end] == '('))))
            return end;
    return name.size;
}

static void write_without_anonymous(text_buffer *out, const char *name) {
    for (const char *mark; (mark = strstr(name, ANONYMOUS)); name = mark + strlen(ANONYMOUS))
        ptxjit_text_printf(out, "%.*s", (int)(mark - name), name);
    text_puts(out, name);
}

void ptxjit_instance_expression(text_buffer *out, const char *name, const char *namespaces) {
    text_buffer plain = {0};
    write_without_anonymous(&plain, without_return_type(name));
    span whole = span_of(ptxjit_text_view(&plain));
    span function = {whole.data, start_of_params(whole)};
    if (function.size == whole.size)
        ptxjit_text_printf(out, "%s%s", namespaces, whole.data);
    else
        ptxjit_text_printf(out, "static_cast<void (*)%s>(%s%.*s)", whole.data + function.size,
                           namespaces, SPAN_FORMAT(function));
    out->failed |= plain.failed;
    ptxjit_text_free(&plain);
}

/* Up to a character that no backslash comes before, or to the end of the line. */
static const char *skip_to(const char *at, char end) {
    for (; *at && *at != end && *at != '\n'; at++)
        if (*at == '\\' && at[1])
            at += at[1] == '\r' && at[2] ? 2 : 1;
    return *at ? at + 1 : at;
}

/* A word or one mark, past comments, literals and directives. It is empty at the end. */
static span next_token(const char *at) {
    for (;;) {
        at += strspn(at, SPACING);
        if (*at == '#' || (at[0] == '/' && at[1] == '/')) {
            at = skip_to(at, '\n');
        } else if (at[0] == '/' && at[1] == '*') {
            const char *end = strstr(at + 2, "*/");
            at = end ? end + 2 : at + strlen(at);
        } else if (*at == '"' || *at == '\'') {
            at = skip_to(at + 1, *at);
        } else {
            size_t size = 0;
            while (ptxjit_is_name_character(at[size]) || (is_digit(*at) && at[size] == '\''))
                size++;
            return (span){at, size || !*at ? size : 1};
        }
    }
}

typedef struct namespace_search {
    /* What the name has before its base, such as "ops::", and the base. */
    span written, base;
    /* The namespaces around the token, and then those that the statement so far would open. */
    text_buffer scope;
    /* The size of `scope` outside each open brace. */
    index_list outer;
    size_t settled;
    bool opens_namespace, is_template;
} namespace_search;

static void note_declaration(const namespace_search *self, string_list *out, arena *memory) {
    span scope = {self->scope.data ? self->scope.data : "", self->settled};
    if (scope.size < self->written.size)
        return;
    span missing = {scope.data, scope.size - self->written.size};
    if (span_equal(span_skip(scope, missing.size), self->written) &&
        (!missing.size || missing.data[missing.size - 1] == ':') &&
        ptxjit_strings_find(out, missing) == NO_INDEX)
        ptxjit_strings_add(out, ptxjit_arena_string(memory, missing.data, missing.size));
}

/* False if memory ran out. */
static bool end_statement(namespace_search *self, char mark) {
    if (mark == '{' && !VECTOR_PUSH(&self->outer, (uint32_t)self->settled))
        return false;
    if (mark == '{')
        self->settled = self->scope.size;
    else if (mark == '}' && self->outer.count)
        self->settled = self->outer.items[--self->outer.count];
    self->scope.size = self->settled;
    self->opens_namespace = self->is_template = false;
    return true;
}

void ptxjit_instance_namespaces(string_list *out, const char *name, const char *text,
                                arena *memory) {
    name = without_return_type(name);
    span written = {name, strcspn(name, "<(" SPACING)};
    size_t end = written.size;
    while (written.size && name[written.size - 1] != ':')
        written.size--;
    namespace_search self = {written, {name + written.size, end - written.size}, .settled = 0};
    for (span token = next_token(text); token.size && !out->failed;
         token = next_token(token.data + token.size)) {
        if (strchr("{};", token.data[0]))
            out->failed |= !end_statement(&self, token.data[0]);
        else if (self.opens_namespace && ptxjit_is_name_character(token.data[0]) &&
                 !span_is(token, "inline"))
            ptxjit_text_printf(&self.scope, "%.*s::", SPAN_FORMAT(token));
        else if (self.is_template && span_equal(token, self.base) &&
                 next_token(token.data + token.size).data[0] == '(')
            note_declaration(&self, out, memory);
        self.opens_namespace |= span_is(token, "namespace");
        self.is_template |= span_is(token, "template");
    }
    out->failed |= self.scope.failed;
    ptxjit_text_free(&self.scope);
    free(self.outer.items);
}
