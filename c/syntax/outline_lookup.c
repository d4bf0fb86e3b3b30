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
        MAX_DIGITS = 64
    };
    while (self->range_stems.count && *stem_size > 1 && name.size - *stem_size < MAX_DIGITS &&
           is_digit(name.data[*stem_size - 1])) {
        const module_name *found =
            find_in(self, &self->range_stems, (span){name.data, --*stem_size});
        if (found)
            return found;
    }
    return NULL;
}

const ptxjit_symbol *ptxjit_outline_variable(const outline *self, span name) {
    const module_name *found = ptxjit_outline_find(self, name);
    if (found)
        return found->variable == NO_INDEX ? NULL : &self->variables.items[found->variable];

    size_t stem_size = name.size;
    while ((found = ptxjit_outline_next_range(self, name, &stem_size)) != NULL) {
        const ptxjit_symbol *range = &self->variables.items[found->variable];
        uint64_t number = 0;
        if (ptxjit_integer_value(span_skip(name, stem_size), &number) && number < range->range)
            return range;
    }
    return NULL;
}

uint32_t ptxjit_outline_item_at(const outline *self, size_t offset) {
    size_t low = 0, high = self->items.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (self->items.items[middle].end <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low < self->items.count && self->items.items[low].start <= offset ? (uint32_t)low
                                                                             : NO_INDEX;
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
