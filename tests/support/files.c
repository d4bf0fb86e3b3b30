#include "files.h"

#include <stdio.h>
#include <stdlib.h>

static char *read_stream(FILE *file, size_t *size) {
    if (fseek(file, 0, SEEK_END) != 0) {
        return NULL;
    }
    long end = ftell(file);
    if (end < 0 || fseek(file, 0, SEEK_SET) != 0) {
        return NULL;
    }
    size_t length = (size_t)end;
    char *text = calloc(length + 1, 1);
    if (!text || fread(text, 1, length, file) != length) {
        free(text);
        return NULL;
    }
    if (size) {
        *size = length;
    }
    return text;
}

char *test_read_file(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    if (!file) {
        return NULL;
    }
    char *text = read_stream(file, size);
    (void)fclose(file);
    return text;
}
