#include "base/embedded.h"

#include "base/vector.h"

#define EMBEDDED_FILE(name, size, ...) {name, (const unsigned char[]){__VA_ARGS__}, size},

static const struct {
    const char *name;
    const unsigned char *bytes;
    size_t size;
} files[] = {
/* cmake/embed-files.cmake or build.rs writes it. */
#include <embedded_files.inc>
};

span ptxjit_embedded_file(const char *name) {
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (strcmp(files[i].name, name) == 0)
            return (span){(const char *)files[i].bytes, files[i].size};
    return (span){0};
}

void ptxjit_embedded_files(void (*visit)(void *data, const char *name, span contents), void *data) {
    for (size_t i = 0; i < COUNT_OF(files); i++)
        visit(data, files[i].name, ptxjit_embedded_file(files[i].name));
}
