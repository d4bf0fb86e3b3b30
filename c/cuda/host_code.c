#include "cuda/host_code.h"

#include "base/vector.h"
#include "cuda/diagnostics.h"
#include "cuda/directives.h"
#include "cuda/standard_headers.h"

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
    if (is_word_char(*at)) {
        while (is_word_char(*end) || (is_digit(*at) && *end == '\'' && is_word_char(end[1])))
            end++;
        if (*end == '"' && end[-1] == 'R')
            end = end_of_raw_literal(end);
    } else if (*at == '"' || *at == '\'') {
        end = end_of_literal(at);
    } else if (*at == '#' || (at[0] == '/' && at[1] == '/')) {
        end = end_of_line(end + (*end != '\0' && *end != '\n' && *end != '\r'));
    } else if (at[0] == '/' && at[1] == '*') {
        end = strstr(at + 2, "*/");
        end = end ? end + 2 : at + strlen(at);
    }
    return (span){at, (size_t)(end - at)};
}

static span next_token(span token) {
    return token_at(token.data + token.size);
}

/* The brace that opens the body of a function whose name is on this line, or else a semicolon. */
static const char *end_of_head(const char *line) {
    static const char *const for_device[] = {"__global__", "__device__", "constexpr", "consteval",
                                             NULL};
    size_t depth = 0;
    for (span token = token_at(line); token.size && !span_is_one_of(token, for_device);
         token = next_token(token)) {
        if (!depth && (*token.data == '{' || *token.data == ';'))
            return token.data;
        depth += *token.data == '(';
        depth -= depth && *token.data == ')';
    }
    return NULL;
}

/* Only the first branch of a condition counts, since each may open the same block. */
static const char *closing_brace(const char *open) {
    size_t depth = 0, conditions = 0, skipping_from = 0;
    for (span token = token_at(open); token.size; token = next_token(token)) {
        span word = *token.data == '#' ? span_of("") : token;
        if (*token.data == '#')
            word = span_skip(token, 1 + strspn(token.data + 1, " \t"));
        if (*token.data == '#' && span_starts_with(word, "if"))
            conditions++;
        else if (*token.data == '#' && span_starts_with(word, "el") && !skipping_from)
            skipping_from = conditions;
        else if (*token.data == '#' && span_starts_with(word, "endif") && conditions &&
                 conditions-- == skipping_from)
            skipping_from = 0;
        else if (!skipping_from && *token.data == '{')
            depth++;
        else if (!skipping_from && *token.data == '}' && --depth == 0)
            return token.data;
    }
    return NULL;
}

static void append_head(text_buffer *out, const char *start, const char *end) {
    for (span token = token_at(start); token.data < end; token = next_token(token))
        text_append(out, span_is(token, "__host__") ? span_of("        ") : token);
}

/* Directives stay, since a macro may be used later and a condition must be closed. */
static void append_emptied(text_buffer *out, const char *open, const char *close) {
    text_puts(out, EMPTY_BODY);
    for (span token = token_at(open); token.data < close; token = next_token(token))
        for (size_t i = 0; i < token.size; i++)
            if (*token.data == '#' || token.data[i] == '\n')
                text_put(out, token.data[i]);
}

/* Appends from `line` to the function's end, and returns that. NULL if it is to stay as it is. */
static const char *append_without_body(text_buffer *out, const char *line) {
    const char *head = end_of_head(line);
    if (!head)
        return NULL;
    const char *close = *head == '{' && strncmp(head, EMPTY_BODY, strlen(EMPTY_BODY)) != 0
                            ? closing_brace(head)
                            : head;
    if (!close)
        return NULL;
    append_head(out, line, head);
    if (close != head)
        append_emptied(out, head, close);
    return close;
}

bool ptxjit_empty_host_functions(text_buffer *out, const char *text, const char *name,
                                 const char *log) {
    index_list lines = {0};
    for (diagnostic each; ptxjit_next_error(&log, &each);)
        if (span_is(each.file, name) && span_starts_with(each.message, "A function ") &&
            span_contains(each.message, "JIT mode"))
            out->failed |= !VECTOR_PUSH(&lines, each.line);
    ptxjit_index_list_sort(&lines);

    const char *copied = text, *line = text;
    uint32_t number = 1;
    for (size_t i = 0; i < lines.count; i++) {
        for (; number < lines.items[i] && strchr(line, '\n'); number++)
            line = strchr(line, '\n') + 1;
        if (line < copied)
            continue;
        text_append(out, (span){copied, (size_t)(line - copied)});
        const char *end = append_without_body(out, line);
        copied = end ? end : line;
    }
    text_puts(out, copied);
    free(lines.items);
    return strcmp(ptxjit_text_view(out), text) != 0;
}
