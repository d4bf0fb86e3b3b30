#include "entry_format.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static uint64_t number_at(const char *bytes, size_t size) {
    uint64_t number = 0;
    while (size--) {
        number = number << 8 | (unsigned char)bytes[size];
    }
    return number;
}

static uint64_t mix(uint64_t h, uint64_t w) {
    uint64_t x = (h ^ w) * 0x9E3779B97F4A7C15U;
    return x ^ (x >> 32);
}

uint64_t documented_hash(const char *bytes, size_t size) {
    uint64_t hash = mix(0, size);
    for (size_t i = 0; i < size / 8; i++) {
        hash = mix(hash, number_at(bytes + 8 * i, 8));
    }
    return mix(hash, number_at(bytes + size - size % 8, size % 8));
}

documented_entry read_documented_entry(const char *path) {
    documented_entry entry = {.file = read_bytes(path)};
    const char *bytes = entry.file.data;
    EXPECT_TRUE(entry.file.size >= 56 && memcmp(bytes, "ptxjit\0c", 8) == 0);
    EXPECT_TRUE(number_at(bytes + 8, 8) == 1);

    file_bytes *parts[] = {&entry.cubin, &entry.compiler, &entry.flags, &entry.text};
    size_t at = 48;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        size_t size = number_at(bytes + 16 + 8 * i, 8);
        EXPECT_TRUE(size <= entry.file.size - at);
        *parts[i] = (file_bytes){own(OWNED_MEMORY, calloc(size + 1, 1)), size};
        memcpy(parts[i]->data, bytes + at, size);
        at += size;
    }
    EXPECT_TRUE(at + 8 == entry.file.size &&
                number_at(bytes + at, 8) == documented_hash(bytes, at));
    uint64_t name = mix(documented_hash(entry.text.data, entry.text.size),
                        documented_hash(entry.flags.data, entry.flags.size));
    EXPECT_TRUE(strcmp(strrchr(path, '/'), formatted("/%016" PRIx64 ".ptxjit1", name)) == 0);
    return entry;
}
