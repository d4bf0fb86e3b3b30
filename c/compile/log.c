#include "compile/log.h"

static const char line_word[] = ", line ";

/* Splits `text` after the first `word` in it. */
static bool split_at(span text, const char *word, span *before, span *after) {
    const char *found = text.size ? memmem(text.data, text.size, word, strlen(word)) : NULL;
    if (!found)
        return false;
    *before = (span){text.data, (size_t)(found - text.data)};
    *after = span_skip(text, before->size + strlen(word));
    return true;
}

/* Takes ", line N" off the front of `text`. 0 if it is not there. */
static uint32_t take_line_number(span *text) {
    if (!span_starts_with(*text, line_word))
        return 0;
    uint32_t line = 0;
    for (*text = span_skip(*text, strlen(line_word)); text->size && is_digit(text->data[0]);
         *text = span_skip(*text, 1))
        line = line * 10 + (uint32_t)(text->data[0] - '0');
    return line;
}

static uint32_t users_line(const compiled_unit *compiled, uint32_t line) {
    const index_list *origins = &compiled->unit->line_origins;
    if (!line || !origins->count)
        return line;
    return ptxjit_line_at(&compiled->source->input.file,
                          origins->items[(line < origins->count ? line : origins->count) - 1]);
}

char *ptxjit_log_translate(const compiled_unit *compiled, span log) {
    const named_text *file = &compiled->source->input.file;
    text_buffer out = {0};
    for (span before; split_at(log, compiled->input_name, &before, &log);) {
        text_append(&out, before);
        text_puts(&out, file->name);
        uint32_t line = users_line(compiled, take_line_number(&log));
        if (line)
            ptxjit_text_printf(&out, "%s%u", line_word, line);
    }
    text_append(&out, log);
    return ptxjit_text_take(&out);
}

/* Reads lines like "ptxas kernels.ptx, line 5; error   : Unknown symbol 'a'". */
static bool find_first_error(span log, span *what, uint32_t *line) {
    while (log.size) {
        span entry = log, head, before;
        if (!split_at(log, "\n", &entry, &log))
            log.size = 0;
        if (!split_at(entry, "error   : ", &head, what) &&
            !split_at(entry, "fatal   : ", &head, what))
            continue;
        /* The last one, since the file's name may hold the same words. */
        *line = 0;
        while (split_at(head, line_word, &before, &(span){0})) {
            head = span_skip(head, before.size);
            *line = take_line_number(&head);
        }
        return true;
    }
    return false;
}

static void describe_unit(text_buffer *out, const compiled_unit *compiled) {
    const index_list *kernels = &compiled->unit->kernels;
    bool whole = compiled->unit->line_origins.count == 0;
    if (!whole && kernels->count == 0) {
        text_puts(out, "the variables and unused functions of ");
    } else if (!whole) {
        ptxjit_text_printf(out, "kernel `%s` ",
                           compiled->source->outline.kernels.items[kernels->items[0]].name);
        if (kernels->count > 1)
            ptxjit_text_printf(out, "and %zu more in its unit ", kernels->count - 1);
        text_puts(out, "of ");
    }
    ptxjit_text_printf(out, "`%s`", compiled->source->input.name);
}

/* The line of the user's file where the unit's code first names a symbol, or 0. */
static uint32_t line_of_use(const compiled_unit *compiled, span symbol) {
    span text = compiled->unit->text;
    uint32_t depth = 0;
    token each = ptxjit_lex(text, 0);
    for (; !depth || !span_equal(token_text(text, each), symbol);
         each = ptxjit_lex(text, each.end)) {
        if (each.kind == TOKEN_END)
            return 0;
        depth += (uint32_t)((each.kind == '{') - (each.kind == '}'));
    }
    uint32_t line = 1;
    for (uint32_t at = 0; at < each.start; at++)
        line += text.data[at] == '\n';
    return users_line(compiled, line);
}

/* The compiler names such a function, but not where it is called or what to do. */
static span undefined_function_in(span cause) {
    span before, symbol;
    return split_at(cause, "Unresolved extern function '", &before, &symbol) &&
                   split_at(symbol, "'", &symbol, &before)
               ? symbol
               : span_of("");
}

static void advise_linking(text_buffer *message, span symbol) {
    static const char *const device_runtime[] = {"cuda", "__cuda", NULL};
    if (span_starts_with_one_of(symbol, device_runtime))
        text_puts(message, "\nthat is part of the device runtime, so link the module with the "
                           "toolkit's libcudadevrt.a, as `ptxjit link FILE libcudadevrt.a` does");
    else
        text_puts(message, "\nthe module only declares it, so link the module with the file that "
                           "defines it, as `ptxjit link` does");
}

ptxjit_status ptxjit_fail_compile(ptxjit_error **error, const compiled_unit *compiled,
                                  error_detail detail, const char *cause, const char *advice) {
    const ptxjit_source *source = compiled->source;
    span log = span_of(detail.log), what;
    uint32_t line = 0;
    if (!find_first_error(log, &what, &line))
        what = span_of(cause);
    span undefined = undefined_function_in(what);
    if (undefined.size && !line)
        line = line_of_use(compiled, undefined);

    text_buffer message = {0};
    text_puts(&message, "cannot compile ");
    describe_unit(&message, compiled);
    ptxjit_text_printf(&message, ": %.*s", SPAN_FORMAT(what));
    detail.file = source->input.name;
    if (line)
        ptxjit_point_at_line(&message, &detail, &source->input.file, line);
    else if (!outline_is_complete(&source->outline))
        ptxjit_point_at(&message, &detail, &source->input.file, source->outline.failure.found.start,
                        source->outline.failure.found.end);
    if (undefined.size)
        advise_linking(&message, undefined);
    if (advice)
        ptxjit_text_printf(&message, "\n%s", advice);
    while (log.size && log.data[log.size - 1] == '\n')
        log.size--;
    if (log.size)
        ptxjit_text_printf(&message, "\ncompiler log:\n%.*s", SPAN_FORMAT(log));
    return fail_with(error, &detail, &message);
}
