/* A hash table from borrowed names to indices. A zeroed map is empty. */
#ifndef PTXJIT_BASE_NAME_MAP_H
#define PTXJIT_BASE_NAME_MAP_H

#include "base/span.h"
#include "base/vector.h"

typedef struct name_map {
    struct name_slot *slots;
    size_t capacity;
    size_t count;
} name_map;

/* The name's index, or NO_INDEX. */
uint32_t ptxjit_name_map_get(const name_map *self, span name);
/* The place of the name's index, which holds NO_INDEX if it is new. NULL if memory ran out. */
uint32_t *ptxjit_name_map_entry(name_map *self, span name);
/* Changes the index of a name that is there, which needs no memory. */
void ptxjit_name_map_replace(name_map *self, span name, uint32_t index);
uint64_t ptxjit_name_hash(span name);
void ptxjit_name_map_free(name_map *self);

#endif
