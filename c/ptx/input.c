#include "ptx/input.h"

#include "ptx/parser.h"

static bool contains(span text, const char *word) {
    return memmem(text.data, text.size, word, strlen(word)) != NULL;
}

static const char *foreign_format(span text) {
    if (span_starts_with(text, "\177ELF"))
        return "is an ELF file such as a cubin, not PTX text";
    if (span_starts_with(text, "\x50\xED\x55\xBA"))
        return "is a fatbin, not PTX text";
    bool wide = text.size >= 4 && !text.data[0] != !text.data[1] &&
                !text.data[0] == !text.data[2] && !text.data[1] == !text.data[3];
    if (wide || span_starts_with(text, "\xFF\xFE") || span_starts_with(text, "\xFE\xFF"))
        return "is UTF-16 text; save it as ASCII or UTF-8";
    return NULL;
}

/* Why text that does not start with `.version` cannot be PTX, or NULL if a compiler might disagree.
 */
static const char *missing_version(span text, token first) {
    if (first.kind == TOKEN_END)
        return text.size ? "is empty but for spacing and comments" : "is empty";
    if (contains(text, "__global__") || contains(text, "__device__") ||
        span_starts_with(span_skip(text, first.start), "#include"))
        return "looks like CUDA C++ source, not PTX; compile it first with `nvcc -ptx`";
    return contains(text, ".version") ? NULL
                                      : "is not PTX, which starts with a `.version` directive";
}

static ptxjit_status refuse(const named_text *file, const char *why, ptxjit_error **error) {
    text_buffer message = {0};
    ptxjit_text_printf(&message, "`%s` %s", file->name, why);
    return fail_with(error,
                     &(error_detail){.status = PTXJIT_STATUS_INVALID_INPUT, .file = file->name},
                     &message);
}

ptxjit_status ptxjit_input_accept(named_text *file, ptxjit_error **error) {
    span *text = &file->text;
    const char *why = foreign_format(*text);
    if (why)
        return refuse(file, why, error);
    if (span_starts_with(*text, "\xEF\xBB\xBF"))
        *text = span_skip(*text, 3);
    while (text->size && text->data[text->size - 1] == '\0')
        text->size--;

    const char *nul = memchr(text->data, '\0', text->size);
    if (nul) {
        text_buffer message = {0};
        error_detail detail = {.status = PTXJIT_STATUS_INVALID_INPUT};
        size_t offset = (size_t)(nul - text->data);
        ptxjit_text_printf(&message,
                           "`%s` has a NUL byte in the middle, where a compiler would stop reading",
                           file->name);
        ptxjit_point_at(&message, &detail, file, offset, offset + 1);
        return fail_with(error, &detail, &message);
    }

    token first = ptxjit_lex(*text, 0);
    if (span_is(token_text(*text, first), ".version"))
        return PTXJIT_STATUS_OK;
    why = missing_version(*text, first);
    if (why)
        return refuse(file, why, error);
    /* The driver takes no length, and must not mistake these bytes for one of its binary formats.
     */
    if (first.start == 0 && first.kind != TOKEN_DOTTED && text->data[0] != '#')
        return ptxjit_fail_parse(error, file,
                                 &(parse_failure){PTXJIT_STATUS_SYNTAX, first, "`.version`"});
    return PTXJIT_STATUS_OK;
}

bool ptxjit_input_needs_cleaning(span text) {
    uint64_t bits = 0, word = 0;
    size_t at = 0;
    for (; text.size - at >= sizeof word; at += sizeof word) {
        memcpy(&word, text.data + at, sizeof word);
        bits |= word;
    }
    for (; at < text.size; at++)
        bits |= (unsigned char)text.data[at];
    return (bits & 0x8080808080808080U) || memchr(text.data, '#', text.size);
}

void ptxjit_input_make_ascii(char *text, size_t size) {
    for (size_t i = 0; i < size; i++)
        if (text[i] & 0x80)
            text[i] = '?';
}

void ptxjit_input_clean(char *text, size_t size) {
    for (size_t at = 0; at < size;) {
        span rest = {text + at, size - at};
        size_t run = 0;
        if (text[at] == '#') {
            run = ptxjit_line_marker_size(rest);
            memset(text + at, ' ', run);
        } else if (text[at] == '/' || text[at] == '"') {
            run = ptxjit_opaque_size(rest);
            if (run == SIZE_MAX)
                return;
            ptxjit_input_make_ascii(text + at, run);
        }
        at += run ? run : 1;
    }
}
