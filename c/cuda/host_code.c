#include "cuda/host_code.h"

#include "base/vector.h"
#include "cuda/diagnostics.h"
#include "cuda/standard_headers.h"
#include "syntax/lexer.h"

#include <stdlib.h>

#define EMPTY_BODY "{" HOST_CODE_MARK "();"

enum {
    LONGEST_RAW_MARK = 16
};

bool ptxjit_log_blames_host_code(const char *log) {
    return strstr(log, "not allowed in JIT mode") != NULL;
}

static const char *end_of_line(const char *at) {
    for (at += strcspn(at, "\n"); *at && (at[-1] == '\\' || (at[-1] == '\r' && at[-2] == '\\'));)
        at += 1 + strcspn(at + 1, "\n");
    return at;
}

static const char *end_of_directive(const char *at) {
    const char *end = end_of_line(at + 1);
    for (at++; at < end; at++) {
        const char *close = at[0] == '/' && at[1] == '*' ? strstr(at + 2, "*/") : NULL;
        if (*at == '"' || (at[0] == '/' && at[1] == '/') ||
            (!close && at[0] == '/' && at[1] == '*'))
            break;
        at = close ? close + 1 : at;
        end = at < end ? end : end_of_line(at);
    }
    return end;
}

static const char *end_of_literal(const char *at) {
    char quote = *at++;
    while (*at && *at != quote && *at != '\n')
        at += at[0] == '\\' && at[1] ? 2 : 1;
    return at + (*at == quote);
}

static const char *end_of_raw_literal(const char *at) {
    size_t size = strcspn(++at, "(\n");
    for (const char *close = at; size <= LONGEST_RAW_MARK && (close = strchr(close, ')')); close++)
        if (strncmp(close + 1, at, size) == 0 && close[size + 1] == '"')
            return close + size + 2;
    return at + strlen(at);
}

/* A word, a number, a literal, a comment, a whole directive, or else one byte. Empty at the end. */
static span token_at(const char *at) {
    const char *end = at + (*at != '\0');
    if (ptxjit_is_name_character(*at)) {
        while (ptxjit_is_name_character(*end) ||
               (is_digit(*at) && *end == '\'' && ptxjit_is_name_character(end[1])))
            end++;
        if (*end == '"' && end[-1] == 'R')
            end = end_of_raw_literal(end);
    } else if (*at == '"' || *at == '\'') {
        end = end_of_literal(at);
    } else if (*at == '#') {
        end = end_of_directive(at);
    } else if (at[0] == '/' && at[1] == '/') {
        end = end_of_line(end);
    } else if (at[0] == '/' && at[1] == '*') {
        end = strstr(at + 2, "*/");
        end = end ? end + 2 : at + strlen(at);
    }
    return (span){at, (size_t)(end - at)};
}

static span next_token(span token) {
    return token_at(token.data + token.size);
}

static bool is_blank_or_comment(span token) {
    return strchr(" \t\r\n\\", *token.data) || (*token.data == '/' && token.size > 1);
}

/* The brace that opens the body of the function whose name is here, or else a semicolon. */
static const char *end_of_head(const char *name) {
    static const char *const for_device[] = {"__global__", "__device__", "constexpr", "consteval",
                                             NULL};
    size_t depth = 0;
    bool has_params = false, has_initializers = false;
    char last = '\0';
    for (span token = token_at(name); token.size && !span_is_one_of(token, for_device);
         token = next_token(token)) {
        char c = *token.data;
        /* In `B() : size{0} {`, the first brace follows a member's name. */
        bool opens_member = has_initializers && (ptxjit_is_name_character(last) || last == '>');
        if (!depth && (c == ';' || (c == '{' && !opens_member)))
            return has_params ? token.data : NULL;
        has_initializers |= !depth && c == ':' && has_params && last != ':' && token.data[1] != ':';
        has_params |= c == ')';
        depth += c == '(' || c == '{';
        depth -= depth && (c == ')' || c == '}');
        if (!is_blank_or_comment(token))
            last = c;
    }
    return NULL;
}

/* Of a condition, only the first branch that may be taken counts, since each may open the same
 * block. */
typedef struct branches {
    size_t depth;
    /* The depth from which text is passed over, or 0. */
    size_t skipping_from;
    bool is_never_taken;
} branches;

static void follow_directive(branches *self, span directive) {
    span word = span_skip(directive, 1 + strspn(directive.data + 1, " \t"));
    if (span_starts_with(word, "if")) {
        self->depth++;
        if (!self->skipping_from && span_starts_with(word, "if 0"))
            *self = (branches){self->depth, self->depth, true};
    } else if (span_starts_with(word, "el") && !self->skipping_from) {
        self->skipping_from = self->depth;
    } else if (span_starts_with(word, "el") || span_starts_with(word, "endif")) {
        bool is_end = span_starts_with(word, "endif");
        if (self->skipping_from == self->depth && (is_end || self->is_never_taken))
            *self = (branches){.depth = self->depth};
        self->depth -= is_end && self->depth;
    }
}

/* No function holds a kernel, so meeting one means that the braces were miscounted. */
static const char *closing_brace(const char *open) {
    branches conditions = {0};
    size_t depth = 0;
    for (span token = token_at(open); token.size && !span_is(token, "__global__");
         token = next_token(token)) {
        if (*token.data == '#')
            follow_directive(&conditions, token);
        else if (!conditions.skipping_from && *token.data == '{')
            depth++;
        else if (!conditions.skipping_from && *token.data == '}' && --depth == 0)
            return token.data;
    }
    return NULL;
}

/* Where the declaration starts whose name is here: after the last `;`, brace or directive. */
static const char *start_of_declaration(const char *from, const char *name) {
    const char *start = from;
    for (span token = token_at(from); token.size && token.data < name; token = next_token(token))
        if (strchr(";{}#", *token.data))
            start = token.data + token.size;
    return start < name ? start : name;
}

static void append_head(text_buffer *out, const char *start, const char *end) {
    for (span token = token_at(start); token.size && token.data < end; token = next_token(token))
        text_append(out, span_is(token, "__host__") ? span_of("        ") : token);
}

/* Directives stay, since a macro may be used later and a condition must be closed. */
static void append_emptied(text_buffer *out, const char *open, const char *close) {
    text_puts(out, EMPTY_BODY);
    for (span token = token_at(open); token.size && token.data < close; token = next_token(token))
        for (size_t i = 0; i < token.size; i++)
            if (*token.data == '#' || token.data[i] == '\n')
                text_put(out, token.data[i]);
}

static bool is_constexpr(const char *start, const char *name) {
    for (span token = token_at(start); token.size && token.data < name; token = next_token(token))
        if (span_is(token, "constexpr") || span_is(token, "consteval"))
            return true;
    return false;
}

/* Appends from `copied` to the function's end, or to its start if it is to stay. Returns that
 * place. */
static const char *append_without_body(text_buffer *out, const char *copied, const char *name) {
    const char *start = start_of_declaration(copied, name);
    const char *head = is_constexpr(start, name) ? NULL : end_of_head(name);
    bool has_body = head && *head == '{' && strncmp(head, EMPTY_BODY, strlen(EMPTY_BODY)) != 0;
    const char *close = has_body ? closing_brace(head) : head;
    text_append(out, (span){copied, (size_t)(start - copied)});
    if (!close)
        return start;
    size_t before = out->size;
    append_head(out, start, head);
    /* A name in the midst of a token would have the text read in two ways. */
    if (!out->failed && out->size - before != (size_t)(head - start)) {
        out->size = before;
        return start;
    }
    if (has_body)
        append_emptied(out, head, close);
    return close;
}

/* The log echoes the line with two spaces before it, and a caret beneath. NVRTC 12.0 does neither.
 */
static size_t column_in(const char *line, const char *after_message) {
    size_t size = strcspn(line, "\r\n");
    if (strncmp(after_message, "  ", 2) != 0 || strncmp(after_message + 2, line, size) != 0)
        return 0;
    const char *below = strchr(after_message, '\n');
    size_t indent = below ? strspn(below + 1, " \t") : 0;
    return indent >= 2 && below[1 + indent] == '^' && indent - 2 < size ? indent - 2 : 0;
}

static const char *line_at(const char *text, uint32_t number) {
    for (; number > 1 && strchr(text, '\n'); number--)
        text = strchr(text, '\n') + 1;
    return text;
}

bool ptxjit_empty_host_functions(text_buffer *out, const char *text, const char *name,
                                 const char *log) {
    index_list places = {0};
    for (diagnostic each; ptxjit_next_error(&log, &each);) {
        if (!span_is(each.file, name) || !span_starts_with(each.message, "A function ") ||
            !span_contains(each.message, "JIT mode"))
            continue;
        const char *line = line_at(text, each.line);
        out->failed |=
            !VECTOR_PUSH(&places, (uint32_t)((size_t)(line - text) + column_in(line, log)));
    }
    ptxjit_index_list_sort(&places);

    const char *copied = text;
    for (size_t i = 0; i < places.count; i++)
        if (text + places.items[i] >= copied)
            copied = append_without_body(out, copied, text + places.items[i]);
    text_puts(out, copied);
    free(places.items);
    return strcmp(ptxjit_text_view(out), text) != 0;
}
