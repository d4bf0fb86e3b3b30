#include "slice/plan.h"

#include "base/graph.h"

#include <stdlib.h>

enum {
    REACHES_STATE = 1,
    IN_A_UNIT = 2
};

typedef struct planner {
    plan *plan;
    use_index *uses;
    const outline *module;
    uint32_t item_count;
    graph references;
    /* A union-find forest of the items that must stay together. */
    uint32_t *parents;
} planner;

static uint32_t root_of(planner *self, uint32_t index) {
    while (self->parents[index] != index)
        index = self->parents[index] = self->parents[self->parents[index]];
    return index;
}

static void join(planner *self, uint32_t a, uint32_t b) {
    uint32_t root = root_of(self, a);
    self->parents[root] = root_of(self, b);
}

static bool build_graph(planner *self) {
    for (uint32_t i = 0; i < self->item_count; i++) {
        const item_uses *uses = &self->uses->items[i];
        bool copied = false;
        if (!ptxjit_uses_decide_copy(self->uses, i, &copied))
            return false;
        bool is_state = (uses->holds_state && !copied) || uses->uses_const_bank;
        if (!VECTOR_PUSH(&self->references.marks, is_state ? REACHES_STATE : 0))
            return false;
        for (size_t r = 0; r < uses->refers_to.count; r++)
            if (!VECTOR_PUSH(&self->references.edges, ((graph_edge){i, uses->refers_to.items[r]})))
                return false;
    }
    return ptxjit_graph_spread(&self->references, REACHES_STATE, BACKWARD);
}

static void join_over_state(planner *self) {
    uint32_t bank = NO_INDEX;
    for (uint32_t i = 0; i < self->item_count; i++) {
        self->parents[i] = i;
        self->plan->unit_of_item[i] = NO_INDEX;
        if (self->uses->items[i].uses_const_bank) {
            if (bank != NO_INDEX)
                join(self, i, bank);
            bank = i;
        }
    }
    for (size_t i = 0; i < self->references.edges.count; i++) {
        graph_edge edge = self->references.edges.items[i];
        if (self->references.marks.items[edge.to] & REACHES_STATE)
            join(self, edge.from, edge.to);
    }
}

static bool add_unit(plan *self, uint32_t first_kernel) {
    return VECTOR_PUSH(&self->first_kernels, first_kernel) &&
           VECTOR_PUSH(&self->units, (index_list){0});
}

static bool place(planner *self, uint32_t index, uint32_t unit) {
    self->plan->unit_of_item[index] = unit;
    self->references.marks.items[index] |= IN_A_UNIT;
    return VECTOR_PUSH(&self->plan->units.items[unit], index);
}

static bool make_kernel_units(planner *self) {
    uint32_t *unit_of = self->plan->unit_of_item;
    for (uint32_t k = 0; k < self->module->kernels.count; k++) {
        uint32_t root = root_of(self, self->module->kernels.items[k].item);
        if (unit_of[root] != NO_INDEX)
            continue;
        unit_of[root] = (uint32_t)self->plan->units.count;
        if (!add_unit(self->plan, k))
            return false;
    }
    for (uint32_t i = 0; i < self->item_count; i++) {
        uint32_t unit = unit_of[root_of(self, i)];
        if (unit != NO_INDEX && !place(self, i, unit))
            return false;
    }
    return ptxjit_graph_spread(&self->references, IN_A_UNIT, FORWARD);
}

/* Unused functions go here too, so that an eager load finds the errors that a whole one would. */
static bool make_data_unit(planner *self) {
    uint32_t unit = (uint32_t)self->plan->units.count;
    for (uint32_t i = 0; i < self->item_count; i++) {
        item_kind kind = self->module->items.items[i].kind;
        bool defines = kind == ITEM_GLOBAL || kind == ITEM_CONST || kind == ITEM_FUNCTION ||
                       kind == ITEM_ALIAS;
        if (!defines || (self->references.marks.items[i] & IN_A_UNIT))
            continue;
        if (self->plan->units.count == unit &&
            !add_unit(self->plan, (uint32_t)self->module->kernels.count))
            return false;
        if (!place(self, i, unit))
            return false;
    }
    return true;
}

bool ptxjit_plan_build(plan *self, use_index *uses) {
    const outline *module = uses->module;
    if (module->whole_reason)
        return (self->whole_reason = strdup(module->whole_reason)) != NULL;
    if (!ptxjit_uses_read_all(uses))
        return false;
    for (size_t i = 0; i < module->items.count; i++) {
        const item_uses *found = &uses->items[i];
        if (found->hazard) {
            self->whole_reason =
                ptxjit_reason_at(module->text, (size_t)(found->culprit.data - module->text.data),
                                 "`%.*s` %s", SPAN_FORMAT(found->culprit), found->hazard);
            return self->whole_reason != NULL;
        }
    }

    planner planning = {self, uses, module, (uint32_t)module->items.count,
                        .parents = calloc(module->items.count + 1, sizeof(uint32_t))};
    self->unit_of_item = calloc(module->items.count + 1, sizeof(uint32_t));
    bool ok = planning.parents && self->unit_of_item && build_graph(&planning);
    if (ok)
        join_over_state(&planning);
    ok = ok && make_kernel_units(&planning) && make_data_unit(&planning);
    free(planning.parents);
    ptxjit_graph_free(&planning.references);
    if (!ok)
        ptxjit_plan_free(self);
    return ok;
}

void ptxjit_plan_free(plan *self) {
    for (size_t i = 0; i < self->units.count; i++)
        free(self->units.items[i].items);
    free(self->units.items);
    free(self->first_kernels.items);
    free(self->unit_of_item);
    free(self->whole_reason);
    *self = (plan){0};
}
