#include "syntax/outline.h"

static const module_name *find_in(const outline *self, const name_map *map, span name) {
    uint32_t index = ptxjit_name_map_get(map, name);
    return index == NO_INDEX ? NULL : &self->names.items[index];
}

const module_name *ptxjit_outline_find(const outline *self, span name) {
    return find_in(self, &self->plain_names, name);
}

const module_name *ptxjit_outline_next_range(const outline *self, span name, size_t *stem_size) {
    enum {
        MOST_DIGITS_IN_A_STEM = 64
    };
    if (!self->range_stems.count)
        return NULL;
    size_t shortest = without_final_digits(name).size;
    for (*stem_size = *stem_size ? *stem_size + 1 : shortest;
         *stem_size < name.size && *stem_size - shortest <= MOST_DIGITS_IN_A_STEM; ++*stem_size) {
        const module_name *found = find_in(self, &self->range_stems, (span){name.data, *stem_size});
        if (found)
            return found;
    }
    return NULL;
}

const ptxjit_symbol *ptxjit_outline_variable(const outline *self, span name) {
    const module_name *found = ptxjit_outline_find(self, name);
    if (found)
        return found->variable == NO_INDEX ? NULL : &self->variables.items[found->variable];

    size_t stem_size = 0;
    while ((found = ptxjit_outline_next_range(self, name, &stem_size)) != NULL) {
        const ptxjit_symbol *range = &self->variables.items[found->variable];
        uint64_t number = 0;
        if (ptxjit_integer_value(span_skip(name, stem_size), &number) && number < range->range)
            return range;
    }
    return NULL;
}

bool ptxjit_is_builtin_name(span name) {
    static const char *const builtins[] = {"vprintf", "__assertfail", "malloc", "free", NULL};
    return span_is_one_of(name, builtins);
}

bool ptxjit_outline_is_builtin(const outline *self, span name) {
    if (!ptxjit_is_builtin_name(name))
        return false;
    const module_name *found = ptxjit_outline_find(self, name);
    return found && found->is_code && !found->is_defined;
}

uint32_t ptxjit_outline_exported_item(const outline *self, span symbol) {
    const module_name *found = ptxjit_outline_find(self, symbol);
    if (found && found->kernel != NO_INDEX)
        return self->kernels.items[found->kernel].item;
    const ptxjit_symbol *variable = ptxjit_outline_variable(self, symbol);
    item_kind kind = variable ? self->items.items[variable->item].kind : ITEM_HEADER;
    return kind == ITEM_GLOBAL || kind == ITEM_CONST ? variable->item : NO_INDEX;
}
