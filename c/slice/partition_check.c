/* The rules that every partition keeps, checked without the code that made it. */
#include "slice/partition.h"

#ifdef PTXJIT_CHECK_INVARIANTS
#undef NDEBUG
#include <assert.h>

static bool is_tied(const partition *self, uint32_t index) {
    return tie_of(self, index, TIE_POINTERS) || tie_of(self, index, TIE_CONST_BANK) ||
           tie_of(self, index, TIE_STATE);
}

/* Units are numbered by their first kernels. Returns how many have kernels. */
static uint32_t check_kernels(const partition *self) {
    uint32_t units_seen = 0;
    for (uint32_t k = 0; k < self->module->kernels.count; k++) {
        assert(unit_of_kernel(self, k) <= units_seen);
        units_seen += unit_of_kernel(self, k) == units_seen;
    }
    assert(self->units.count == units_seen || self->units.count == units_seen + 1);
    return units_seen;
}

static void check_unit(const partition *self, uint32_t number) {
    const slice_unit *checked = &self->units.items[number];
    size_t kernels = 0;
    for (size_t i = 0; i < checked->roots.count; i++) {
        uint32_t index = checked->roots.items[i];
        assert(self->unit_of_item[index] == number || is_copied_constant(self, index));
        kernels += self->module->items.items[index].kind == ITEM_KERNEL;
    }
    assert(checked->roots.count > 0);
    assert((kernels > 1) == (checked->joins.count > 0));
}

/* An item that no one unit owns may be in several, so it must not lead to one that is owned. */
static void check_references(const partition *self, uint32_t index, uint32_t kernel_units) {
    const index_list *used = &self->uses.items[index].refers_to;
    uint32_t own = self->unit_of_item[index];
    assert(own != NO_INDEX || !is_tied(self, index) ||
           self->module->items.items[index].kind == ITEM_PROTOTYPE);
    for (size_t r = 0; r < used->count; r++) {
        uint32_t other = self->unit_of_item[used->items[r]];
        /* A kernel and its prototype refer to each other. */
        bool is_kernel = self->module->items.items[used->items[r]].kind == ITEM_KERNEL;
        if (other < kernel_units && !is_kernel)
            assert(other == own);
        if (own < kernel_units && is_tied(self, used->items[r]))
            assert(other == own);
    }
}

static void check_group(const partition *self, tie kind) {
    uint32_t shared = NO_INDEX;
    for (uint32_t i = 0; i < self->uses.count; i++) {
        if (!tie_of(self, i, kind) || self->unit_of_item[i] == NO_INDEX)
            continue;
        assert(shared == NO_INDEX || shared == self->unit_of_item[i]);
        shared = self->unit_of_item[i];
    }
}

void ptxjit_partition_check(const partition *self) {
    uint32_t kernel_units = check_kernels(self);
    for (uint32_t number = 0; number < self->units.count; number++)
        check_unit(self, number);
    for (uint32_t i = 0; i < self->uses.count; i++)
        check_references(self, i, kernel_units);
    check_group(self, TIE_POINTERS);
    check_group(self, TIE_CONST_BANK);
}
#endif
