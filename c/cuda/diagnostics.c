#include "cuda/diagnostics.h"

#include "syntax/input.h"

/* What NVRTC calls the text that it makes of the names to instantiate. */
#define NAMES_FILE "__nv_name_map"

/* Reads "a.cu(12)". */
static void read_place(span place, diagnostic *out) {
    span file = without_final_digits((span){place.data, place.size ? place.size - 1 : 0});
    if (!file.size || file.data[file.size - 1] != '(')
        return;
    out->file = (span){file.data, file.size - 1};
    out->line = (uint32_t)strtoul(file.data + file.size, NULL, 10);
}

/* Reads "a.cu(12): catastrophic error #5-D: cannot open", or the same without a place. */
static bool read_error(span line, diagnostic *out) {
    static const char *const marks[] = {": error", ": catastrophic error", "Command-line error",
                                        "ptxas error", "ptxas fatal"};
    /* An echo of the source is indented. */
    for (size_t i = 0; line.size && line.data[0] != ' ' && i < COUNT_OF(marks); i++) {
        const char *mark = memmem(line.data, line.size, marks[i], strlen(marks[i]));
        span rest = mark ? span_skip(line, (size_t)(mark - line.data) + 1) : span_of("");
        const char *colon = memmem(rest.data, rest.size, ": ", 2);
        if (!colon)
            continue;
        *out = (diagnostic){span_of(""), 0, span_skip(rest, (size_t)(colon - rest.data) + 2)};
        read_place((span){line.data, (size_t)(mark - line.data)}, out);
        return true;
    }
    return false;
}

bool ptxjit_next_error(const char **log, diagnostic *out) {
    while (**log) {
        span line = {*log, strcspn(*log, "\n")};
        *log += line.size + ((*log)[line.size] == '\n');
        if (read_error(line, out))
            return true;
    }
    return false;
}

static bool is_in_toolkit(span file, const string_list *folders) {
    for (size_t i = 0; i < folders->count; i++)
        if (span_starts_with(file, folders->items[i]))
            return true;
    return false;
}

/* An error in a library's template is followed by "instantiation of ... at line 7 of a.cu". */
static void move_to_users_line(diagnostic *first, const char *rest, const string_list *folders) {
    static const char mark[] = " at line ";
    const char *end = strstr(rest, "\n\n");
    for (const char *at = strstr(rest, mark); at && (!end || at < end); at = strstr(at + 1, mark)) {
        char *after = NULL;
        uint32_t line = (uint32_t)strtoul(at + strlen(mark), &after, 10);
        span file = {after, strcspn(after, "\n")};
        if (!is_in_toolkit(first->file, folders))
            return;
        if (span_starts_with(file, " of ") && !is_in_toolkit(span_skip(file, 4), folders) &&
            !span_contains(file, NAMES_FILE))
            *first = (diagnostic){span_skip(file, 4), line, first->message};
    }
}

static const char *advice_for(span message, const char *log) {
    if (span_contains(message, "open source file \"cuda/") ||
        span_contains(message, "open source file \"cub/") ||
        span_contains(message, "open source file \"thrust/") ||
        span_contains(message, "open source file \"nv/"))
        return "that header is CCCL's, which comes with the CUDA toolkit and the Python package "
               "nvidia-cuda-cccl";
    if (span_contains(message, "open source file \"cuda_"))
        return "CUDA's headers come with the toolkit and the Python package nvidia-cuda-runtime, "
               "and must be in the same root as NVRTC";
    if (span_contains(message, "unrecognized token") && strstr(log, BYTE_ORDER_MARK))
        return "that file starts with a byte-order mark; save it without one";
    if (span_contains(message, "of ptxjit/"))
        return "this clashes with a standard header that ptxjit adds; turning nvcc_compatible off, "
               "as --plain-nvrtc does, leaves those out";
    return NULL;
}

static void show_place(text_buffer *message, error_detail *detail, const ptxjit_cuda_source *source,
                       diagnostic first, char **file_name) {
    named_text file = {.name = source->name, .text = span_of(source->text)};
    if (span_is(first.file, source->name) && ptxjit_lines_prepare(&file)) {
        ptxjit_point_at_line(message, detail, &file, first.line);
        free((void *)file.block_lines);
        return;
    }
    ptxjit_text_printf(message, "\n --> %.*s:%u", SPAN_FORMAT(first.file), first.line);
    detail->file = *file_name = strndup(first.file.data, first.file.size);
    detail->line = first.line;
    message->failed |= !*file_name;
}

ptxjit_status ptxjit_fail_nvrtc(ptxjit_error **error, const ptxjit_cuda_source *source,
                                const string_list *toolkit_folders, ptxjit_status status,
                                const char *log, const char *cause) {
    diagnostic first = {span_of(""), 0, span_of(cause)};
    const char *rest = log;
    ptxjit_next_error(&rest, &first);
    move_to_users_line(&first, rest, toolkit_folders);
    error_detail detail = {.status = status, .log = log, .file = source->name};
    text_buffer message = {0};
    char *file_name = NULL;
    if (span_is(first.file, NAMES_FILE)) {
        detail.status = PTXJIT_STATUS_NOT_FOUND;
        ptxjit_text_printf(&message, "`%s` has no such kernel to instantiate: %.*s", source->name,
                           SPAN_FORMAT(first.message));
    } else {
        ptxjit_text_printf(&message, "cannot compile `%s`: %.*s", source->name,
                           SPAN_FORMAT(first.message));
        if (first.line)
            show_place(&message, &detail, source, first, &file_name);
    }
    const char *advice = advice_for(first.message, log);
    if (advice)
        ptxjit_text_printf(&message, "\n%s", advice);
    span shown = span_of(log);
    while (shown.size && shown.data[shown.size - 1] == '\n')
        shown.size--;
    if (shown.size)
        ptxjit_text_printf(&message, "\ncompiler log:\n%.*s", SPAN_FORMAT(shown));
    status = fail_with(error, &detail, &message);
    free(file_name);
    return status;
}
