#include "compile/link_log.h"

#include "names/demangle.h"

#include <stdlib.h>

/* The first thing that a line quotes is the symbol. */
static void explain_symbol(text_buffer *out, span line) {
    const char *quote = memchr(line.data, '\'', line.size);
    char *symbol = quote ? strndup(quote + 1, strcspn(quote + 1, "'\n")) : NULL;
    text_buffer name = {0};
    if (symbol)
        ptxjit_demangle_briefly(&name, symbol);
    if (symbol && name.size && strcmp(ptxjit_text_view(&name), symbol) != 0)
        ptxjit_text_printf(out, " (that is `%s`)", ptxjit_text_view(&name));
    ptxjit_text_free(&name);
    free(symbol);
}

void ptxjit_link_log_summarize(text_buffer *out, const char *log) {
    for (const char *separator = ""; *log; separator = "\n") {
        span line = {log, strcspn(log, "\n")};
        log += line.size + (log[line.size] == '\n');
        if (span_starts_with(line, "error   : "))
            line = span_skip(line, strlen("error   : "));
        ptxjit_text_printf(out, "%s%.*s", separator, SPAN_FORMAT(line));
        explain_symbol(out, line);
    }
}
