/* A source's units. */
#include "base/bytes.h"
#include "slice/joins.h"
#include "slice/source.h"

#include <stdlib.h>

ptxjit_status ptxjit_source_partition(const ptxjit_source *self, const partition **out,
                                      ptxjit_error **error) {
    ptxjit_source *filled = (ptxjit_source *)self;
    mutex_lock(&filled->lock);
    bool made = self->units.module ||
                ptxjit_partition_build(&filled->units, &self->outline, &self->input.file);
    mutex_unlock(&filled->lock);
    *out = &self->units;
    return made ? PTXJIT_STATUS_OK : fail_memory(error);
}

ptxjit_status ptxjit_source_write_units(const ptxjit_source *self, const partition *units,
                                        unit_numbers numbers, unit_text *out,
                                        ptxjit_error **error) {
    unit_items listed = {0};
    bool ok = units->whole_reason
                  ? ptxjit_unit_text_whole(out, &self->outline, self->input.terminated)
                  : ptxjit_unit_items_list(units, numbers, &listed) &&
                        ptxjit_unit_text_write(out, &self->outline, &listed);
    free(listed.items.items);
    return ok ? PTXJIT_STATUS_OK : fail_memory(error);
}

ptxjit_status ptxjit_source_unit_count(const ptxjit_source *source, size_t *count,
                                       ptxjit_error **error) {
    REQUIRE(source);
    REQUIRE(count);
    const partition *units = NULL;
    TRY(ptxjit_source_partition(source, &units, error));
    *count = units->units.count;
    return PTXJIT_STATUS_OK;
}

ptxjit_status ptxjit_source_unit_of(const ptxjit_source *source, const char *kernel, size_t *unit,
                                    ptxjit_error **error) {
    REQUIRE(source);
    REQUIRE(kernel);
    REQUIRE(unit);
    uint32_t index = 0;
    const partition *units = NULL;
    TRY(ptxjit_source_find_kernel(source, kernel, &index, error));
    TRY(ptxjit_source_partition(source, &units, error));
    *unit = unit_of_kernel(units, index);
    return PTXJIT_STATUS_OK;
}

static ptxjit_status partition_with(const ptxjit_source *source, size_t unit, const partition **out,
                                    ptxjit_error **error) {
    TRY(ptxjit_source_partition(source, out, error));
    if (unit >= (*out)->units.count)
        return FAIL(error, PTXJIT_STATUS_NOT_FOUND,
                    "`%s` has no unit %zu; it has %zu, numbered from 0", source->input.name, unit,
                    (*out)->units.count);
    return PTXJIT_STATUS_OK;
}

ptxjit_status ptxjit_source_unit_text(const ptxjit_source *source, size_t unit, ptxjit_bytes **out,
                                      ptxjit_error **error) {
    REQUIRE_OUT(out);
    REQUIRE(source);
    const partition *units = NULL;
    TRY(partition_with(source, unit, &units, error));
    unit_text written = {0};
    ptxjit_status status =
        ptxjit_source_write_units(source, units, ONE_UNIT((uint32_t)unit), &written, error);
    if (status == PTXJIT_STATUS_OK) {
        if (written.storage.size == 0)
            text_append(&written.storage, written.text);
        status = ptxjit_bytes_from_text(&written.storage, out, error);
    }
    ptxjit_unit_text_free(&written);
    return status;
}

ptxjit_status ptxjit_source_unit_joins(const ptxjit_source *source, size_t unit, ptxjit_joins **out,
                                       ptxjit_error **error) {
    REQUIRE_OUT(out);
    REQUIRE(source);
    const partition *units = NULL;
    TRY(partition_with(source, unit, &units, error));
    *out = ptxjit_joins_new(units, ONE_UNIT((uint32_t)unit), &source->input.file);
    return *out ? PTXJIT_STATUS_OK : fail_memory(error);
}

ptxjit_status ptxjit_source_whole_reason(const ptxjit_source *source, const char **reason,
                                         ptxjit_error **error) {
    REQUIRE_OUT(reason);
    REQUIRE(source);
    const partition *units = NULL;
    TRY(ptxjit_source_partition(source, &units, error));
    *reason = units->whole_reason;
    return PTXJIT_STATUS_OK;
}
