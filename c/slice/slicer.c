#include "slice/slicer.h"

#include <stdlib.h>

void ptxjit_slicer_init(slicer *self, const outline *module) {
    *self = (slicer){.module = module, .lock = OS_MUTEX_INIT};
}

void ptxjit_slicer_free(slicer *self) {
    ptxjit_plan_free(&self->plan);
    ptxjit_uses_free(&self->uses);
    free(self->visits);
}

/* Takes the lock, whatever it returns. */
static bool begin(slicer *self) {
    mutex_lock(&self->lock);
    if (!self->visits)
        self->visits = calloc(self->module->items.count + 1, sizeof *self->visits);
    return self->visits && ptxjit_uses_init(&self->uses, self->module);
}

static bool end(slicer *self, bool result) {
    mutex_unlock(&self->lock);
    return result;
}

static bool make_plan(slicer *self) {
    self->planned = self->planned || ptxjit_plan_build(&self->plan, &self->uses);
    return self->planned;
}

const plan *ptxjit_slicer_plan(slicer *self) {
    return end(self, begin(self) && make_plan(self)) ? &self->plan : NULL;
}

static void start_walk(slicer *self) {
    if (++self->walk == 0) {
        memset(self->visits, 0, self->module->items.count * sizeof *self->visits);
        self->walk = 1;
    }
}

/* Appends the items that this walk has not reached yet. */
static bool visit(slicer *self, const index_list *items, index_list *reached) {
    for (size_t i = 0; i < items->count; i++) {
        uint32_t index = items->items[i];
        if (self->visits[index] == self->walk)
            continue;
        self->visits[index] = self->walk;
        if (!VECTOR_PUSH(reached, index))
            return false;
    }
    return true;
}

static bool stands_alone(slicer *self, uint32_t kernel_item, bool *alone) {
    index_list reached = {0};
    start_walk(self);
    bool ok = visit(self, &(index_list){&kernel_item, 1, 1}, &reached);
    *alone = !self->module->whole_reason;
    for (size_t i = 0; ok && *alone && i < reached.count; i++) {
        bool copied = false;
        const item_uses *uses = ptxjit_uses_of(&self->uses, reached.items[i]);
        ok = uses && ptxjit_uses_decide_copy(&self->uses, reached.items[i], &copied) &&
             visit(self, &uses->refers_to, &reached);
        *alone = ok && !uses->hazard && !uses->uses_const_bank && (!uses->holds_state || copied);
    }
    free(reached.items);
    return ok;
}

static bool locate_by_plan(slicer *self, uint32_t index, unit_key *key) {
    if (!make_plan(self))
        return false;
    *key = plan_key(&self->plan, self->module, plan_unit_of(&self->plan, index));
    return true;
}

bool ptxjit_slicer_locate_kernel(slicer *self, uint32_t kernel, unit_key *key) {
    uint32_t index = self->module->kernels.items[kernel].item;
    bool alone = false;
    *key = kernel;
    return end(self, begin(self) && stands_alone(self, index, &alone) &&
                         (alone || locate_by_plan(self, index, key)));
}

bool ptxjit_slicer_locate_variable(slicer *self, const ptxjit_symbol *variable, unit_key *key) {
    bool copied = false;
    *key = NO_INDEX;
    return end(self, begin(self) && ptxjit_uses_decide_copy(&self->uses, variable->item, &copied) &&
                         (copied || locate_by_plan(self, variable->item, key)));
}

static bool visit_roots(slicer *self, unit_key key, index_list *reached) {
    const outline *module = self->module;
    bool has_kernel = key < module->kernels.count;
    uint32_t kernel_item = has_kernel ? module->kernels.items[key].item : NO_INDEX;
    index_list roots = {&kernel_item, 1, 1};
    if (self->planned && !self->plan.whole_reason)
        roots = self->plan.units.items[has_kernel ? self->plan.unit_of_item[kernel_item]
                                                  : self->plan.units.count - 1];
    return visit(self, &roots, reached);
}

static bool reach_all(slicer *self, unit_keys keys, index_list *reached) {
    start_walk(self);
    if (!visit(self, &self->module->in_every_unit, reached))
        return false;
    for (size_t i = 0; i < keys.count; i++)
        if (!visit_roots(self, keys.items[i], reached))
            return false;
    for (size_t i = 0; i < reached->count; i++) {
        const item_uses *uses = ptxjit_uses_of(&self->uses, reached->items[i]);
        if (!uses || !visit(self, &uses->refers_to, reached))
            return false;
    }
    ptxjit_index_list_sort(reached);
    return true;
}

/*
 * What is not copied keeps its name, by which a program may look for it. A string literal is the
 * exception: nvcc numbers those by position, and printf("%s") is enough to stop one being copied.
 */
static bool append_constants(slicer *self, const index_list *used, index_list *out) {
    for (size_t i = 0; i < used->count; i++) {
        uint32_t index = used->items[i];
        bool copied = false;
        if (!ptxjit_uses_decide_copy(&self->uses, index, &copied))
            return false;
        bool is_literal = self->module->items.items[index].looks_private &&
                          self->uses.items[index].refers_to.count == 0 &&
                          span_starts_with(name_of_item(self->module, index), "$str");
        if ((copied || is_literal) && !visit(self, &(index_list){&index, 1, 1}, out))
            return false;
    }
    return true;
}

/* Private constants go right after the header, by first use, so that other kernels have no say. */
static bool arrange(slicer *self, const index_list *reached, unit_items *out) {
    index_list header = {reached->items, 0, 0};
    while (header.count < reached->count &&
           self->module->items.items[reached->items[header.count]].kind == ITEM_HEADER)
        header.count++;
    start_walk(self);
    if (!visit(self, &header, &out->items))
        return false;
    out->first_constant = out->items.count;
    for (size_t i = 0; i < reached->count; i++)
        if (!append_constants(self, &self->uses.items[reached->items[i]].refers_to, &out->items))
            return false;
    out->constant_count = out->items.count - out->first_constant;
    return visit(self, reached, &out->items);
}

bool ptxjit_slicer_collect(slicer *self, unit_keys keys, unit_items *out) {
    index_list reached = {0};
    *out = (unit_items){0};
    bool ok =
        end(self, begin(self) && reach_all(self, keys, &reached) && arrange(self, &reached, out));
    free(reached.items);
    return ok;
}

bool ptxjit_slicer_has_one_unit(slicer *self) {
    bool cheap = self->module->kernels.count == 1;
    return end(self, begin(self) && (self->planned || (cheap && make_plan(self))) &&
                         self->plan.units.count == 1);
}

bool ptxjit_slicer_measure(slicer *self, unit_key key, size_t *size) {
    const outline *module = self->module;
    *size = key == whole_key(module) ? module->text.size : 0;
    index_list reached = {0};
    bool ok = *size || end(self, begin(self) && reach_all(self, ONE_UNIT(key), &reached));
    for (size_t i = 0; i < reached.count; i++)
        *size +=
            module->items.items[reached.items[i]].end - module->items.items[reached.items[i]].start;
    free(reached.items);
    return ok;
}
