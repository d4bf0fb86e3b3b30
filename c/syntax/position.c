#include "syntax/position.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    /* A whole module can be one line, so only this much is shown on either side of the fault. */
    CONTEXT_BYTES = 100,
    BLOCK_BYTES = 4096
};

bool ptxjit_lines_prepare(named_text *file) {
    file->block_lines = calloc(file->text.size / BLOCK_BYTES + 1, sizeof *file->block_lines);
    if (file->block_lines)
        file->block_lines[0] = 1;
    return file->block_lines != NULL;
}

static uint32_t count_newlines(const char *bytes, size_t size) {
    uint32_t count = 0;
    for (size_t i = 0; i < size; i++)
        count += bytes[i] == '\n';
    return count;
}

/* Threads that race here store the same numbers. */
static uint32_t line_of_block(const named_text *file, size_t block) {
    size_t known = block;
    while (!file->block_lines[known])
        known--;
    for (; known < block; known++)
        file->block_lines[known + 1] =
            file->block_lines[known] +
            count_newlines(file->text.data + known * BLOCK_BYTES, BLOCK_BYTES);
    return file->block_lines[block];
}

uint32_t ptxjit_line_at(const named_text *file, size_t offset) {
    size_t rest = offset % BLOCK_BYTES;
    return line_of_block(file, offset / BLOCK_BYTES) +
           count_newlines(file->text.data + offset - rest, rest);
}

static size_t line_end(span text, size_t offset) {
    const char *newline = memchr(text.data + offset, '\n', text.size - offset);
    return newline ? (size_t)(newline - text.data) : text.size;
}

/* Where a line starts, or the text's end if there is no such line. */
static size_t line_start(const named_text *file, uint32_t line) {
    span text = file->text;
    size_t low = 0, high = text.size / BLOCK_BYTES;
    while (low < high) {
        size_t middle = (low + high + 1) / 2;
        if (line_of_block(file, middle) < line)
            low = middle;
        else
            high = middle - 1;
    }
    size_t offset = low * BLOCK_BYTES;
    for (uint32_t reached = line_of_block(file, low); reached < line && offset < text.size;
         reached++)
        offset = line_end(text, offset) + 1;
    return offset < text.size ? offset : text.size;
}

/* Keeps to printable ASCII, one column a byte but for tabs, so that the carets line up. */
static size_t append_visible(text_buffer *out, span text, size_t from, size_t to) {
    size_t before = out->size;
    for (size_t i = from; i < to; i++) {
        char c = text.data[i];
        if (c == '\t')
            text_puts(out, "    ");
        else if (c != '\r')
            text_put(out, (char)(c >= ' ' && c <= '~' ? c : '?'));
    }
    return out->size - before;
}

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

void ptxjit_point_at(text_buffer *message, error_detail *detail, const named_text *file,
                     size_t start, size_t end) {
    span text = file->text;
    const char *newline = memrchr(text.data, '\n', start);
    size_t first = newline ? (size_t)(newline - text.data) + 1 : 0, last = line_end(text, start);
    detail->file = file->name;
    detail->start = start + file->skipped;
    detail->end = end + file->skipped;
    detail->line = ptxjit_line_at(file, start);
    detail->column = (uint32_t)(start - first + 1);

    end = smaller(smaller(end, last), start + CONTEXT_BYTES);
    size_t from = start - smaller(start - first, CONTEXT_BYTES);
    size_t to = smaller(last, end + CONTEXT_BYTES);
    int gutter = snprintf(NULL, 0, "%u", detail->line);
    ptxjit_text_printf(message, "\n%*s--> %s:%u:%u\n%*s |\n%u | ", gutter, "", file->name,
                       detail->line, detail->column, gutter, "", detail->line);

    const char *cut = from > first ? "..." : "";
    text_puts(message, cut);
    size_t indent = strlen(cut) + append_visible(message, text, from, start);
    size_t width = append_visible(message, text, start, end);
    append_visible(message, text, end, to);
    ptxjit_text_printf(message, "%s\n%*s | %*s^", to < last ? "..." : "", gutter, "", (int)indent,
                       "");
    for (; width > 1; width--)
        text_put(message, '^');
}

static bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\r';
}

void ptxjit_point_at_line(text_buffer *message, error_detail *detail, const named_text *file,
                          uint32_t line) {
    size_t start = line_start(file, line), end = line_end(file->text, start);
    while (start < end && is_blank(file->text.data[start]))
        start++;
    while (start < end && is_blank(file->text.data[end - 1]))
        end--;
    ptxjit_point_at(message, detail, file, start, end);
}
