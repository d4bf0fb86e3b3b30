#include "slice/unit_items.h"

#include <stdlib.h>

/* Items in the order in which they were added, each once. */
typedef struct item_set {
    index_list list;
    uint64_t *bits;
    bool out_of_memory;
} item_set;

static item_set new_set(const outline *module) {
    uint64_t *bits = calloc(module->items.count / 64 + 1, sizeof *bits);
    return (item_set){.bits = bits, .out_of_memory = !bits};
}

static bool holds(const item_set *self, uint32_t index) {
    return self->bits && self->bits[index / 64] >> index % 64 & 1;
}

static void add(item_set *self, uint32_t index) {
    if (self->out_of_memory || holds(self, index))
        return;
    self->bits[index / 64] |= (uint64_t)1 << index % 64;
    self->out_of_memory = !VECTOR_PUSH(&self->list, index);
}

static void add_all(item_set *self, const index_list *items) {
    for (size_t i = 0; i < items->count; i++)
        add(self, items->items[i]);
}

/* False if memory had run out. */
static bool free_set(item_set *self) {
    free(self->bits);
    free(self->list.items);
    return !self->out_of_memory;
}

static item_set reach(const partition *units, unit_numbers numbers) {
    const outline *module = units->module;
    item_set reached = new_set(module);
    add_all(&reached, &module->in_every_unit);
    for (size_t i = 0; i < numbers.count; i++)
        add_all(&reached, &units->units.items[numbers.items[i]].roots);
    bool uses_const_bank = false;
    for (size_t i = 0; i < reached.list.count; i++) {
        const item_uses *uses = &units->uses.items[reached.list.items[i]];
        uses_const_bank |= uses->ties[TIE_CONST_BANK].why != NULL;
        add_all(&reached, &uses->refers_to);
    }
    if (uses_const_bank && units->copies_const_bank)
        add_all(&reached, &units->const_bank);
    bool all_strings = units->uses.needs_all_debug_strings && module->debug_strings.count;
    for (uint32_t i = 0; all_strings && i < module->items.count; i++)
        if (module->items.items[i].kind == ITEM_DEBUG_STRING)
            add(&reached, i);
    return reached;
}

/*
 * What is not copied keeps its name, by which a program may look for it. A string literal is the
 * exception: nvcc numbers those by position, and printf("%s") is enough to stop one being copied.
 */
static bool may_move_and_be_renamed(const partition *units, uint32_t index) {
    const item *constant = &units->module->items.items[index];
    return constant->kind == ITEM_GLOBAL && constant->looks_private &&
           (is_copied_constant(units, index) ||
            (units->uses.items[index].refers_to.count == 0 &&
             span_starts_with(name_of_item(units->module, index), "$str")));
}

/* Private constants go right after the header, by first use, so that other kernels have no say. */
static void add_header_and_constants(item_set *arranged, const partition *units,
                                     const index_list *reached, unit_items *out) {
    for (size_t i = 0;
         i < reached->count && units->module->items.items[reached->items[i]].kind == ITEM_HEADER;
         i++)
        add(arranged, reached->items[i]);
    out->first_constant = arranged->list.count;
    for (size_t i = 0; i < reached->count; i++) {
        const index_list *used = &units->uses.items[reached->items[i]].refers_to;
        for (size_t r = 0; r < used->count; r++)
            if (may_move_and_be_renamed(units, used->items[r]))
                add(arranged, used->items[r]);
    }
    out->constant_count = arranged->list.count - out->first_constant;
}

static bool first_declares_a_kernel(const outline *module, uint32_t index) {
    item_kind kind = module->items.items[index].kind;
    if (kind != ITEM_KERNEL && kind != ITEM_PROTOTYPE)
        return false;
    const module_name *name = ptxjit_outline_find(module, name_of_item(module, index));
    return name->kernel != NO_INDEX && item_of_name(module, name) == index;
}

/* How ptxas encodes function pointers depends on the number and the order of all kernels. */
static void add_with_stand_ins(item_set *arranged, const outline *module, const item_set *reached) {
    for (uint32_t i = 0; i < module->items.count; i++) {
        if (holds(reached, i))
            add(arranged, i);
        else if (first_declares_a_kernel(module, i))
            arranged->out_of_memory |= !VECTOR_PUSH(&arranged->list, i | STAND_IN);
    }
}

bool ptxjit_unit_items_list(const partition *units, unit_numbers numbers, unit_items *out) {
    item_set reached = reach(units, numbers), arranged = new_set(units->module);
    ptxjit_index_list_sort(&reached.list);
    add_header_and_constants(&arranged, units, &reached.list, out);
    bool has_pointers = false;
    for (size_t i = 0; i < numbers.count; i++)
        has_pointers |= units->units.items[numbers.items[i]].has_pointers;
    if (has_pointers)
        add_with_stand_ins(&arranged, units->module, &reached);
    else
        add_all(&arranged, &reached.list);
    out->items = arranged.list;
    free(arranged.bits);
    return free_set(&reached) && !arranged.out_of_memory;
}

bool ptxjit_unit_measure(const partition *units, uint32_t number, size_t *size) {
    const outline *module = units->module;
    *size = units->whole_reason ? module->text.size : 0;
    if (units->whole_reason)
        return true;
    item_set reached = reach(units, ONE_UNIT(number));
    for (size_t i = 0; i < reached.list.count; i++) {
        const item *held = &module->items.items[reached.list.items[i]];
        *size += held->end - held->start;
    }
    return free_set(&reached);
}
