#include "base/name_map.h"

#include <stdlib.h>

struct name_slot {
    const char *name; /* NULL in an empty slot */
    uint64_t hash;
    uint32_t size;
    uint32_t index;
};

/* One to one, so that two names of one size that fit in a word never share a hash. */
static uint64_t mix(uint64_t hash, uint64_t word) {
    hash ^= word;
    hash = (hash ^ (hash >> 32)) * 0x9E3779B97F4A7C15U;
    return hash ^ (hash >> 32);
}

/* A word at a time, since mangled names run to hundreds of bytes. */
static inline uint64_t hash_name(span name) {
    uint64_t hash = name.size, word = 0;
    for (; name.size > sizeof word; name = span_skip(name, sizeof word)) {
        memcpy(&word, name.data, sizeof word);
        hash = mix(hash, word);
    }
    const unsigned char *bytes = (const unsigned char *)name.data;
    uint32_t head = 0, tail = 0;
    if (name.size >= sizeof head) {
        memcpy(&head, bytes, sizeof head);
        memcpy(&tail, bytes + name.size - sizeof tail, sizeof tail);
    } else if (name.size) {
        head =
            bytes[0] | (uint32_t)bytes[name.size / 2] << 8 | (uint32_t)bytes[name.size - 1] << 16;
    }
    return mix(hash, (uint64_t)head << 32 | tail);
}

uint64_t ptxjit_name_hash(span name) {
    return hash_name(name);
}

static inline struct name_slot *find_slot(const name_map *self, span name, uint64_t hash) {
    for (size_t at = hash;; at++) {
        struct name_slot *slot = &self->slots[at & (self->capacity - 1)];
        if (!slot->name ||
            (slot->hash == hash && slot->size == name.size &&
             (name.size <= sizeof hash || memcmp(slot->name, name.data, name.size) == 0)))
            return slot;
    }
}

static bool reserve(name_map *self, size_t count) {
    if (count * 2 < self->capacity)
        return true;
    name_map larger = {.capacity = 32, .count = self->count};
    while (larger.capacity <= count * 2)
        larger.capacity *= 2;
    larger.slots = calloc(larger.capacity, sizeof *larger.slots);
    if (!larger.slots)
        return false;
    for (size_t i = 0; i < self->capacity; i++) {
        const struct name_slot *slot = &self->slots[i];
        if (slot->name)
            *find_slot(&larger, (span){slot->name, slot->size}, slot->hash) = *slot;
    }
    free(self->slots);
    *self = larger;
    return true;
}

uint32_t ptxjit_name_map_get(const name_map *self, span name) {
    if (self->count == 0)
        return NO_INDEX;
    const struct name_slot *slot = find_slot(self, name, hash_name(name));
    return slot->name ? slot->index : NO_INDEX;
}

uint32_t *ptxjit_name_map_entry(name_map *self, span name) {
    if (self->count * 2 >= self->capacity && !reserve(self, self->count))
        return NULL;
    uint64_t hash = hash_name(name);
    struct name_slot *slot = find_slot(self, name, hash);
    if (!slot->name) {
        *slot = (struct name_slot){name.data, hash, (uint32_t)name.size, NO_INDEX};
        self->count++;
    }
    return &slot->index;
}

void ptxjit_name_map_replace(name_map *self, span name, uint32_t index) {
    find_slot(self, name, hash_name(name))->index = index;
}

void ptxjit_name_map_free(name_map *self) {
    free(self->slots);
    *self = (name_map){0};
}
