/* The items that units hold, in the order in which they are written. */
#ifndef PTXJIT_SLICE_UNIT_ITEMS_H
#define PTXJIT_SLICE_UNIT_ITEMS_H

#include "slice/partition.h"

/* The numbers of units to compile as one. */
typedef struct unit_numbers {
    const uint32_t *items;
    size_t count;
} unit_numbers;

#define ONE_UNIT(number) ((unit_numbers){&(uint32_t){number}, 1})

/* Added to the item that first declares a kernel, where only an empty stand-in is wanted. */
#define STAND_IN ((uint32_t)1 << 31)

typedef struct unit_items {
    index_list items;
    /* A run of them are private constants. */
    size_t first_constant;
    size_t constant_count;
} unit_items;

/* These return false if memory ran out. */

/* For a partition that is not whole. Free `out->items.items` whatever the result. */
bool ptxjit_unit_items_list(const partition *units, unit_numbers numbers, unit_items *out);
/* How many of the module's bytes a unit holds, which is a guide to its compile time. */
bool ptxjit_unit_measure(const partition *units, uint32_t number, size_t *size);

#endif
