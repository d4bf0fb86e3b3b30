#include "slice/joins.h"

#include <stdlib.h>

typedef struct join {
    const char *name;
    const char *reason;
    uint32_t line;
} join;

struct ptxjit_joins {
    VECTOR(join) all;
    arena names;
};

ptxjit_joins *ptxjit_joins_new(const partition *units, unit_numbers numbers,
                               const named_text *file) {
    ptxjit_joins *self = calloc(1, sizeof *self);
    for (size_t i = 0; self && i < numbers.count; i++) {
        const slice_unit *joined = &units->units.items[numbers.items[i]];
        for (size_t j = 0; j < joined->joins.count; j++) {
            remark cause = joined->joins.items[j];
            join added = {ptxjit_arena_string(&self->names, cause.name.data, cause.name.size),
                          cause.why, ptxjit_line_at(file, (size_t)(cause.place - file->text.data))};
            if (!added.name || !VECTOR_PUSH(&self->all, added)) {
                ptxjit_joins_free(self);
                return NULL;
            }
        }
    }
    return self;
}

size_t ptxjit_joins_count(const ptxjit_joins *joins) {
    return joins ? joins->all.count : 0;
}

const char *ptxjit_joins_name(const ptxjit_joins *joins, size_t index) {
    return index < ptxjit_joins_count(joins) ? joins->all.items[index].name : NULL;
}

uint32_t ptxjit_joins_line(const ptxjit_joins *joins, size_t index) {
    return index < ptxjit_joins_count(joins) ? joins->all.items[index].line : 0;
}

const char *ptxjit_joins_reason(const ptxjit_joins *joins, size_t index) {
    return index < ptxjit_joins_count(joins) ? joins->all.items[index].reason : NULL;
}

void ptxjit_joins_free(ptxjit_joins *joins) {
    if (!joins)
        return;
    free(joins->all.items);
    ptxjit_arena_free(&joins->names);
    free(joins);
}
