#include "base/name_map.h"

#include <stdlib.h>

struct name_slot {
    span name; /* data is NULL in an empty slot */
    uint32_t hash;
    uint32_t index;
};

static uint64_t mix(uint64_t hash, uint64_t word) {
    hash ^= word;
    hash = (hash ^ (hash >> 32)) * 0x9E3779B97F4A7C15U;
    return hash ^ (hash >> 32);
}

/* A word at a time, since mangled names run to hundreds of bytes. */
static uint32_t hash_name(span name) {
    uint64_t hash = name.size, word = 0;
    for (; name.size >= sizeof word; name = span_skip(name, sizeof word)) {
        memcpy(&word, name.data, sizeof word);
        hash = mix(hash, word);
    }
    if (name.size >= sizeof(uint32_t)) {
        uint32_t head = 0, tail = 0;
        memcpy(&head, name.data, sizeof head);
        memcpy(&tail, name.data + name.size - sizeof tail, sizeof tail);
        word = (uint64_t)head << 32 | tail;
    } else {
        word = 0;
        for (size_t i = 0; i < name.size; i++)
            word = word << 8 | (unsigned char)name.data[i];
    }
    return (uint32_t)mix(hash, word);
}

static struct name_slot *find_slot(const name_map *self, span name, uint32_t hash) {
    for (size_t at = hash;; at++) {
        struct name_slot *slot = &self->slots[at & (self->capacity - 1)];
        if (!slot->name.data || (slot->hash == hash && span_equal(slot->name, name)))
            return slot;
    }
}

static bool grow(name_map *self) {
    name_map larger = {.capacity = self->capacity ? self->capacity * 2 : 32, .count = self->count};
    larger.slots = calloc(larger.capacity, sizeof *larger.slots);
    if (!larger.slots)
        return false;
    for (size_t i = 0; i < self->capacity; i++)
        if (self->slots[i].name.data)
            *find_slot(&larger, self->slots[i].name, self->slots[i].hash) = self->slots[i];
    free(self->slots);
    *self = larger;
    return true;
}

uint32_t ptxjit_name_map_get(const name_map *self, span name) {
    if (self->count == 0)
        return NO_INDEX;
    const struct name_slot *slot = find_slot(self, name, hash_name(name));
    return slot->name.data ? slot->index : NO_INDEX;
}

uint32_t *ptxjit_name_map_entry(name_map *self, span name) {
    if (self->count * 2 >= self->capacity && !grow(self))
        return NULL;
    uint32_t hash = hash_name(name);
    struct name_slot *slot = find_slot(self, name, hash);
    if (!slot->name.data) {
        *slot = (struct name_slot){name, hash, NO_INDEX};
        self->count++;
    }
    return &slot->index;
}

void ptxjit_name_map_free(name_map *self) {
    free(self->slots);
    *self = (name_map){0};
}
