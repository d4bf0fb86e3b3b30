#include "base/text.h"

#include "base/vector.h"

#include <stdio.h>
#include <stdlib.h>

bool ptxjit_text_reserve(text_buffer *self, size_t extra) {
    if (self->capacity - self->size > extra)
        return true;
    if (self->failed || extra > SIZE_MAX / 2 ||
        !ptxjit_vector_grow(&self->data, &self->capacity, self->size + extra + 1, 1)) {
        self->failed = true;
        return false;
    }
    return true;
}

void ptxjit_text_vprintf(text_buffer *self, const char *format, va_list args) {
    va_list measured;
    va_copy(measured, args);
    int size = vsnprintf(NULL, 0, format, measured);
    va_end(measured);
    if (size < 0)
        self->failed = true;
    else if (ptxjit_text_reserve(self, (size_t)size))
        self->size += (size_t)vsnprintf(self->data + self->size, (size_t)size + 1, format, args);
}

void ptxjit_text_printf(text_buffer *self, const char *format, ...) {
    va_list args;
    va_start(args, format);
    ptxjit_text_vprintf(self, format, args);
    va_end(args);
}

void ptxjit_text_indent(text_buffer *self, const char *indent, const char *lines) {
    while (*lines) {
        span line = {lines, strcspn(lines, "\n")};
        ptxjit_text_printf(self, "%s%.*s\n", indent, SPAN_FORMAT(line));
        lines += line.size + (lines[line.size] == '\n');
    }
}

const char *ptxjit_text_view(text_buffer *self) {
    if (!self->data)
        return "";
    self->data[self->size] = '\0';
    return self->data;
}

char *ptxjit_text_take(text_buffer *self) {
    char *text = NULL;
    if (ptxjit_text_reserve(self, 0) && !self->failed) {
        text = self->data;
        text[self->size] = '\0';
        self->data = NULL;
    }
    ptxjit_text_free(self);
    return text;
}

void ptxjit_text_free(text_buffer *self) {
    free(self->data);
    *self = (text_buffer){0};
}
