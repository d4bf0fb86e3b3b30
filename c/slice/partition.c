/*
 * An item is tied if it cannot be copied into several units, or refers to one that cannot. A unit
 * grows from its first kernel along every reference to a tied item, in both directions.
 */
#include "slice/partition.h"

#include <stdlib.h>

/* Each unit gets the whole bank, so copying a table for each kernel would take quadratic room. */
enum {
    MOST_COPIED_CONSTANTS = 16
};

typedef struct vertex {
    /* The nearest tie that the item reaches, or NULL. */
    const remark *tie;
    /* The tie by which it came into its unit, and the one on the far side of a group. */
    const remark *came_by[2];
    /* A list of the items that refer to it. Links count from 1. */
    uint32_t first_user;
    bool in_a_unit;
} vertex;

typedef struct user_link {
    uint32_t item;
    uint32_t next;
} user_link;

typedef struct builder {
    partition *result;
    uint32_t item_count;
    vertex *vertices;
    user_link *users;
    /* Whether the items that have a tie of each kind, and so form a group, are in a unit. */
    bool placed_group[TIE_COUNT];
} builder;

static const index_list *refers_to(const builder *self, uint32_t index) {
    return &self->result->uses.items[index].refers_to;
}

/* A copy of the whole bank keeps every offset in it. */
static bool decide_const_bank(partition *self) {
    bool all_private = !self->uses.has_const_in_function;
    for (uint32_t i = 0; i < self->uses.count; i++) {
        if (self->module->items.items[i].kind != ITEM_CONST)
            continue;
        all_private = all_private && is_read_only_constant(self, i);
        if (!VECTOR_PUSH(&self->const_bank, i))
            return false;
    }
    self->copies_const_bank =
        all_private && self->const_bank.count && self->const_bank.count <= MOST_COPIED_CONSTANTS;
    return true;
}

static bool list_users(builder *self) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < self->item_count; i++)
        count += (uint32_t)refers_to(self, i)->count;
    self->users = calloc((size_t)count + 1, sizeof *self->users);
    for (uint32_t i = self->item_count; self->users && i--;) {
        for (size_t r = 0; r < refers_to(self, i)->count; r++) {
            vertex *used = &self->vertices[refers_to(self, i)->items[r]];
            self->users[count] = (user_link){i, used->first_user};
            used->first_user = count--;
        }
    }
    return self->users != NULL;
}

#define FOR_EACH_USER(link, self, index)                                                           \
    for (uint32_t link = (self)->vertices[index].first_user; (link);                               \
         (link) = (self)->users[link].next)

static bool spread_ties(builder *self) {
    index_list tied = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < self->item_count; i++) {
        for (tie kind = 0; kind < TIE_COUNT && !self->vertices[i].tie; kind++)
            self->vertices[i].tie = tie_of(self->result, i, kind);
        ok = !self->vertices[i].tie || VECTOR_PUSH(&tied, i);
    }
    for (size_t next = 0; ok && next < tied.count; next++) {
        FOR_EACH_USER (link, self, tied.items[next]) {
            uint32_t user = self->users[link].item;
            if (ok && !self->vertices[user].tie) {
                self->vertices[user].tie = self->vertices[tied.items[next]].tie;
                ok = VECTOR_PUSH(&tied, user);
            }
        }
    }
    free(tied.items);
    return ok;
}

static slice_unit *newest_unit(const builder *self) {
    return &self->result->units.items[self->result->units.count - 1];
}

/* Puts an item in the newest unit, unless it has one. */
static bool place(builder *self, uint32_t index, const remark *by, const remark *far_side) {
    vertex *placed = &self->vertices[index];
    if (placed->in_a_unit)
        return true;
    placed->in_a_unit = true;
    placed->came_by[0] = by;
    placed->came_by[1] = far_side;
    self->result->unit_of_item[index] = (uint32_t)self->result->units.count - 1;
    return VECTOR_PUSH(&newest_unit(self)->roots, index);
}

static bool place_group(builder *self, uint32_t member, tie kind) {
    const remark *entrance = tie_of(self->result, member, kind);
    if (!entrance || self->placed_group[kind])
        return true;
    self->placed_group[kind] = true;
    newest_unit(self)->has_pointers |= kind == TIE_POINTERS;
    for (uint32_t i = 0; i < self->item_count; i++)
        if (tie_of(self->result, i, kind) &&
            !place(self, i, tie_of(self->result, i, kind), entrance))
            return false;
    return true;
}

static bool place_neighbours(builder *self, uint32_t index) {
    const vertex *current = &self->vertices[index];
    if (!current->tie)
        return true;
    for (size_t r = 0; r < refers_to(self, index)->count; r++) {
        uint32_t used = refers_to(self, index)->items[r];
        if (self->vertices[used].tie && !place(self, used, self->vertices[used].tie, NULL))
            return false;
    }
    FOR_EACH_USER (link, self, index)
        if (!place(self, self->users[link].item, current->came_by[0], current->came_by[1]))
            return false;
    return place_group(self, index, TIE_POINTERS) && place_group(self, index, TIE_CONST_BANK);
}

static int by_place(const void *left, const void *right) {
    const remark *a = left, *b = right;
    return (a->place > b->place) - (a->place < b->place);
}

/* Lists the ties by which the kernels after the first came in, each once. */
static bool list_joins(builder *self, slice_unit *grown) {
    for (size_t i = 1; i < grown->roots.count; i++) {
        uint32_t index = grown->roots.items[i];
        if (self->result->module->items.items[index].kind != ITEM_KERNEL)
            continue;
        for (int side = 0; side < 2; side++) {
            const remark *by = self->vertices[index].came_by[side];
            if (by && !VECTOR_PUSH(&grown->joins, *by))
                return false;
        }
    }
    if (!grown->joins.count)
        return true;
    remark *joins = grown->joins.items;
    qsort(joins, grown->joins.count, sizeof *joins, by_place);
    size_t kept = 1;
    for (size_t i = 1; i < grown->joins.count; i++)
        if (joins[i].place != joins[kept - 1].place)
            joins[kept++] = joins[i];
    grown->joins.count = kept;
    return true;
}

static bool grow_unit(builder *self, uint32_t kernel_item) {
    if (!VECTOR_PUSH(&self->result->units, (slice_unit){0}) ||
        !place(self, kernel_item, self->vertices[kernel_item].tie, NULL))
        return false;
    slice_unit *grown = newest_unit(self);
    for (size_t next = 0; next < grown->roots.count; next++)
        if (!place_neighbours(self, grown->roots.items[next]))
            return false;
    return list_joins(self, grown);
}

/* Marks the items that units hold copies of. */
static bool mark_reached(builder *self) {
    index_list pending = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < self->item_count; i++)
        ok = !self->vertices[i].in_a_unit || VECTOR_PUSH(&pending, i);
    while (ok && pending.count) {
        const index_list *used = refers_to(self, pending.items[--pending.count]);
        for (size_t r = 0; ok && r < used->count; r++) {
            ok = self->vertices[used->items[r]].in_a_unit || VECTOR_PUSH(&pending, used->items[r]);
            self->vertices[used->items[r]].in_a_unit = true;
        }
    }
    free(pending.items);
    return ok;
}

/* Unused functions go here too, so that an eager load finds the errors that a whole one would. */
static bool make_last_unit(builder *self) {
    size_t kernel_units = self->result->units.count;
    for (uint32_t i = 0; i < self->item_count; i++) {
        item_kind kind = self->result->module->items.items[i].kind;
        bool defines = kind == ITEM_GLOBAL || kind == ITEM_CONST || kind == ITEM_FUNCTION ||
                       kind == ITEM_ALIAS;
        if (!defines || self->vertices[i].in_a_unit)
            continue;
        if (self->result->units.count == kernel_units &&
            !VECTOR_PUSH(&self->result->units, (slice_unit){0}))
            return false;
        if (!place(self, i, NULL, NULL))
            return false;
    }
    return true;
}

static bool make_units(builder *self) {
    partition *result = self->result;
    if (!decide_const_bank(result) || !list_users(self) || !spread_ties(self))
        return false;
    for (uint32_t i = 0; i < self->item_count; i++)
        result->unit_of_item[i] = NO_INDEX;
    for (size_t k = 0; k < result->module->kernels.count; k++) {
        uint32_t index = result->module->kernels.items[k].item;
        if (!self->vertices[index].in_a_unit && !grow_unit(self, index))
            return false;
    }
    if (!mark_reached(self) || !make_last_unit(self))
        return false;
    for (uint32_t i = 0; i < self->item_count; i++)
        if (is_copied_constant(result, i))
            result->unit_of_item[i] = NO_INDEX;
    return true;
}

static bool cut(partition *self) {
    builder building = {self, (uint32_t)self->uses.count,
                        .vertices = calloc(self->uses.count + 1, sizeof(vertex))};
    self->unit_of_item = calloc(self->uses.count + 1, sizeof *self->unit_of_item);
    bool ok = building.vertices && self->unit_of_item && make_units(&building);
    free(building.vertices);
    free(building.users);
#ifdef PTXJIT_CHECK_INVARIANTS
    if (ok)
        ptxjit_partition_check(self);
#endif
    return ok;
}

static bool keep_whole(partition *self, const named_text *file) {
    remark obstacle = self->uses.obstacle;
    ptxjit_uses_free(&self->uses);
    text_buffer reason = {0};
    ptxjit_text_printf(
        &reason, "line %u: ", ptxjit_line_at(file, (size_t)(obstacle.place - file->text.data)));
    if (obstacle.name.size)
        ptxjit_text_printf(&reason, "`%.*s` ", SPAN_FORMAT(obstacle.name));
    text_puts(&reason, obstacle.why);
    self->whole_reason = ptxjit_text_take(&reason);
    return self->whole_reason && VECTOR_PUSH(&self->units, (slice_unit){0}) &&
           (!obstacle.name.size || VECTOR_PUSH(&self->units.items[0].joins, obstacle));
}

static bool finish(partition *self, bool ok) {
    if (!ok)
        ptxjit_partition_free(self);
    return ok;
}

bool ptxjit_partition_build(partition *self, const outline *module, const named_text *file) {
    self->module = module;
    return finish(self, ptxjit_uses_read(&self->uses, module) &&
                            (self->uses.obstacle.why ? keep_whole(self, file) : cut(self)));
}

bool ptxjit_partition_whole(partition *self, const outline *module, const char *reason) {
    self->module = module;
    self->whole_reason = strdup(reason);
    return finish(self, self->whole_reason && VECTOR_PUSH(&self->units, (slice_unit){0}));
}

void ptxjit_partition_free(partition *self) {
    for (size_t i = 0; i < self->units.count; i++) {
        free(self->units.items[i].roots.items);
        free(self->units.items[i].joins.items);
    }
    free(self->units.items);
    ptxjit_uses_free(&self->uses);
    free(self->unit_of_item);
    free(self->const_bank.items);
    free(self->whole_reason);
    *self = (partition){0};
}

size_t ptxjit_partition_kernel_units(const partition *self) {
    size_t count = 0;
    for (uint32_t kernel = 0; self->module && kernel < self->module->kernels.count; kernel++)
        count += unit_of_kernel(self, kernel) == count;
    return count;
}
