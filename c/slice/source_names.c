/* Finding a source's kernels and variables by name. */
#include "slice/source.h"

static const char *kernel_at(const void *owner, size_t place) {
    return ((const outline *)owner)->kernels.items[place].name;
}

/* Only those that the host can reach, and each once however often it is declared. */
static const char *variable_at(const void *owner, size_t place) {
    const outline *module = owner;
    const ptxjit_symbol *variable = &module->variables.items[place];
    item_kind kind = module->items.items[variable->item].kind;
    return (kind == ITEM_GLOBAL || kind == ITEM_CONST) &&
                   ptxjit_outline_variable(module, span_of(variable->name)) == variable
               ? variable->name
               : NULL;
}

static const char *describe(const module_name *found) {
    return !found                      ? NULL
           : !found->is_code           ? "a variable"
           : found->kernel != NO_INDEX ? "a kernel"
           : found->is_defined         ? "a device function"
                                       : "only declared";
}

ptxjit_status ptxjit_source_find_kernel(const ptxjit_source *self, const char *name,
                                        uint32_t *kernel, ptxjit_error **error) {
    TRY(ptxjit_source_check_outline(self, error));
    const outline *module = &self->outline;
    const module_name *found = ptxjit_outline_find(module, span_of(name));
    *kernel = found ? found->kernel : NO_INDEX;
    if (*kernel != NO_INDEX)
        return PTXJIT_STATUS_OK;
    symbol_list list = {self->input.name, "kernel", module->target,      module->kernels.count,
                        kernel_at,        module,   &self->kernel_search};
    return ptxjit_search_names(&list, name, describe(found), kernel, error);
}

ptxjit_status ptxjit_source_find_variable(const ptxjit_source *self, const char **name,
                                          ptxjit_error **error) {
    const outline *module = &self->outline;
    if (ptxjit_outline_variable(module, span_of(*name)))
        return PTXJIT_STATUS_OK;
    symbol_list list = {self->input.name,        "variable",  module->target,
                        module->variables.count, variable_at, module,
                        &self->variable_search};
    uint32_t place = 0;
    TRY(ptxjit_search_names(&list, *name, describe(ptxjit_outline_find(module, span_of(*name))),
                            &place, error));
    *name = module->variables.items[place].name;
    return PTXJIT_STATUS_OK;
}
