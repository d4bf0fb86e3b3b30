/* The libFuzzer target for parsing, printing and slicing. scripts/fuzz builds and runs it. */
#include "support/properties.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    check_properties(size ? (const char *)data : "", size);
    return 0;
}
