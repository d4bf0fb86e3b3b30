/* A source's units. */
#include "base/bytes.h"
#include "names/kernel_search.h"
#include "slice/source.h"

#include <stdlib.h>

ptxjit_status ptxjit_source_find_kernel(const ptxjit_source *self, const char *name,
                                        uint32_t *kernel, ptxjit_error **error) {
    TRY(ptxjit_source_check_outline(self, error));
    const outline *module = &self->outline;
    const module_name *found = ptxjit_outline_find(module, span_of(name));
    *kernel = found ? found->kernel : NO_INDEX;
    if (*kernel != NO_INDEX)
        return PTXJIT_STATUS_OK;
    const char *instead = !found              ? NULL
                          : !found->is_code   ? "a variable"
                          : found->is_defined ? "a device function"
                                              : "only declared";
    kernel_list list = {self->input.name, module->target, module->kernels.items,
                        module->kernels.count};
    return ptxjit_search_kernels(&list, name, instead, kernel, error);
}

ptxjit_status ptxjit_source_write_unit(const ptxjit_source *self, unit_keys keys, unit_text *out,
                                       ptxjit_error **error) {
    bool ok = false;
    if (keys.items[0] == whole_key(&self->outline)) {
        ok = ptxjit_unit_text_whole(out, &self->outline, self->input.terminated);
    } else {
        unit_items unit;
        ok = ptxjit_slicer_collect(self->slicer, keys, &unit) &&
             ptxjit_unit_text_write(out, &self->outline, &unit);
        free(unit.items.items);
    }
    return ok ? PTXJIT_STATUS_OK : fail_memory(error);
}

static ptxjit_status get_plan(const ptxjit_source *self, const plan **out, ptxjit_error **error) {
    *out = ptxjit_slicer_plan(self->slicer);
    return *out ? PTXJIT_STATUS_OK : fail_memory(error);
}

ptxjit_status ptxjit_source_unit_count(const ptxjit_source *source, size_t *count,
                                       ptxjit_error **error) {
    REQUIRE(source);
    REQUIRE(count);
    const plan *units = NULL;
    TRY(get_plan(source, &units, error));
    *count = plan_unit_count(units);
    return PTXJIT_STATUS_OK;
}

ptxjit_status ptxjit_source_unit_of(const ptxjit_source *source, const char *kernel, size_t *unit,
                                    ptxjit_error **error) {
    REQUIRE(source);
    REQUIRE(kernel);
    REQUIRE(unit);
    uint32_t index = 0;
    const plan *units = NULL;
    TRY(ptxjit_source_find_kernel(source, kernel, &index, error));
    TRY(get_plan(source, &units, error));
    *unit = plan_unit_of(units, source->outline.kernels.items[index].item);
    return PTXJIT_STATUS_OK;
}

ptxjit_status ptxjit_source_key_of(const ptxjit_source *self, const char *kernel, unit_key *key,
                                   ptxjit_error **error) {
    size_t unit = 0;
    TRY(ptxjit_source_unit_of(self, kernel, &unit, error));
    *key = plan_key(&self->slicer->plan, &self->outline, unit);
    return PTXJIT_STATUS_OK;
}

ptxjit_status ptxjit_source_unit_text(const ptxjit_source *source, size_t unit, ptxjit_bytes **out,
                                      ptxjit_error **error) {
    REQUIRE_OUT(out);
    REQUIRE(source);
    const plan *units = NULL;
    TRY(get_plan(source, &units, error));
    if (unit >= plan_unit_count(units))
        return FAIL(error, PTXJIT_STATUS_NOT_FOUND,
                    "`%s` has no unit %zu; it has %zu, numbered from 0", source->input.name, unit,
                    plan_unit_count(units));

    unit_text written = {0};
    ptxjit_status status = ptxjit_source_write_unit(
        source, ONE_UNIT(plan_key(units, &source->outline, unit)), &written, error);
    if (status == PTXJIT_STATUS_OK) {
        if (written.storage.size == 0)
            text_append(&written.storage, written.text);
        status = ptxjit_bytes_from_text(&written.storage, out, error);
    }
    ptxjit_unit_text_free(&written);
    return status;
}

ptxjit_status ptxjit_source_whole_reason(const ptxjit_source *source, const char **reason,
                                         ptxjit_error **error) {
    REQUIRE_OUT(reason);
    REQUIRE(source);
    const plan *units = NULL;
    TRY(get_plan(source, &units, error));
    *reason = units->whole_reason;
    return PTXJIT_STATUS_OK;
}
