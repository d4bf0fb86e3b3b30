/* Finding a cubin's kernels and variables by name. */
#include "image/cubin.h"

static const char *kernel_at(const void *owner, size_t place) {
    return ((const cubin_outline *)owner)->kernels.items[place].name;
}

static const char *variable_at(const void *owner, size_t place) {
    return ((const cubin_outline *)owner)->variables.items[place];
}

ptxjit_status ptxjit_cubin_find_kernel(const cubin_outline *self, const char *file,
                                       const char *name, uint32_t *kernel, ptxjit_error **error) {
    *kernel = ptxjit_name_map_get(&self->kernel_places, span_of(name));
    if (*kernel != NO_INDEX)
        return PTXJIT_STATUS_OK;
    symbol_list list = {file,      "kernel", self->arch,          self->kernels.count,
                        kernel_at, self,     &self->kernel_search};
    return ptxjit_search_names(&list, name, NULL, kernel, error);
}

ptxjit_status ptxjit_cubin_find_variable(const cubin_outline *self, const char *file,
                                         const char **name, ptxjit_error **error) {
    symbol_list list = {file,
                        "variable",
                        self->arch,
                        self->variables.count,
                        variable_at,
                        self,
                        &self->variable_search};
    uint32_t place = 0;
    TRY(ptxjit_search_names(&list, *name, NULL, &place, error));
    *name = self->variables.items[place];
    return PTXJIT_STATUS_OK;
}
