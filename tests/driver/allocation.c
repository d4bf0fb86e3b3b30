/* Memory for the test driver and its compiler. */
#include "internal.h"

#include <stdlib.h>
#include <string.h>

void *resize(void *memory, size_t size) {
    void *resized = realloc(memory, size ? size : 1);
    if (!resized) {
        abort();
    }
    return resized;
}

char *copy_text(const char *text, size_t length) {
    char *copy = memcpy(resize(NULL, length + 1), text, length);
    copy[length] = '\0';
    return copy;
}
