/* Cutting a module into units, reading no more of it than each question needs. Thread-safe. */
#ifndef PTXJIT_SLICE_SLICER_H
#define PTXJIT_SLICE_SLICER_H

#include "os/thread.h"
#include "slice/plan.h"

/*
 * Names a unit, before and after the plan is made: its first kernel's place in the outline. The
 * data unit and the whole module follow the kernels.
 */
typedef uint32_t unit_key;

/* Units to compile as one. */
typedef struct unit_keys {
    const unit_key *items;
    size_t count;
} unit_keys;

#define ONE_UNIT(key) ((unit_keys){&(unit_key){key}, 1})

static inline unit_key whole_key(const outline *module) {
    return (unit_key)module->kernels.count + 1;
}

/* A unit's items in the order they are written. A run of them are private constants. */
typedef struct unit_items {
    index_list items;
    size_t first_constant;
    size_t constant_count;
} unit_items;

typedef struct slicer {
    const outline *module;
    os_mutex lock;
    use_index uses;
    plan plan;
    bool planned;
    /* For each item, the number of the last walk that reached it. */
    uint32_t *visits;
    uint32_t walk;
} slicer;

void ptxjit_slicer_init(slicer *self, const outline *module);
void ptxjit_slicer_free(slicer *self);

/* These return false or NULL only when memory runs out. */

/* Reads every body, once. The plan never changes afterwards. */
const plan *ptxjit_slicer_plan(slicer *self);
/* A kernel that shares nothing gets a unit of its own without a plan, and whatever the plan says.
 */
bool ptxjit_slicer_locate_kernel(slicer *self, uint32_t kernel, unit_key *key);
/* `*key` is NO_INDEX for a private constant that units have copies of. */
bool ptxjit_slicer_locate_variable(slicer *self, const ptxjit_symbol *variable, unit_key *key);
/* Lists units other than the whole module. Free `out->items.items` whatever the result. */
bool ptxjit_slicer_collect(slicer *self, unit_keys keys, unit_items *out);
/* How many of the module's bytes any unit holds, which is a guide to its compile time. */
bool ptxjit_slicer_measure(slicer *self, unit_key key, size_t *size);

/* Whether one unit is known to hold everything, or that is quick to find. */
bool ptxjit_slicer_has_one_unit(slicer *self);

static inline size_t plan_unit_count(const plan *self) {
    return self->whole_reason ? 1 : self->units.count;
}

static inline unit_key plan_key(const plan *self, const outline *module, size_t unit) {
    return self->whole_reason ? whole_key(module) : self->first_kernels.items[unit];
}

static inline size_t plan_unit_of(const plan *self, uint32_t index) {
    return self->whole_reason ? 0 : self->unit_of_item[index];
}

#endif
