/* From a kernel to the program's handle, where the driver knows only the unit's. */
#include "driver/scope.h"
#include "shim/calls.h"
#include "shim/handles.h"

/* Gives the places in `holders` that a kernel of this name, or of any if it is NULL, may have. */
static size_t find_places(const sliced_module *sliced, const char *name, size_t *first) {
    const partition *units = program_units(sliced_code(sliced));
    *first = 0;
    if (!name || units->whole_reason)
        return units->units.count;
    const module_name *found = ptxjit_outline_find(units->module, span_of(name));
    if (!found || found->kernel == NO_INDEX)
        return 0;
    *first = unit_of_kernel(units, found->kernel);
    return 1;
}

static bool is_held_by(const sliced_module *sliced, const void *library) {
    for (size_t i = 0; i < unit_count_of(sliced->library); i++)
        if (sliced->holders[i] == library)
            return true;
    return sliced_only_library(sliced) == library;
}

cu_result ptxjit_hook_kernel_library(cu_library *out, cu_kernel kernel) {
    cu_result result = ptxjit_next.kernel_library(out, kernel);
    if (result != CU_OK || !ptxjit_handles_exist())
        return result;
    handle_list owners = {0};
    if (!ptxjit_handles_select(is_held_by, *out, &owners))
        result = CU_OUT_OF_MEMORY;
    for (size_t i = 0; i < owners.count; i++)
        if (owners.items[i].kind == SLICED_LIBRARY)
            *out = owners.items[i].handle;
    ptxjit_handle_list_free(&owners);
    return result;
}

static bool may_have_given(const sliced_module *sliced, const void *name) {
    size_t first = 0, count = find_places(sliced, name, &first);
    return count > 1 || (count && (sliced->holders[first] || sliced_only_library(sliced)));
}

/* A library's own handle stands for its module in the current context. */
static cu_result has_module(const known_handle *known, const char *name, cu_module module,
                            bool *found) {
    cu_result result = CU_OK;
    size_t first = 0, count = find_places(known->sliced, name, &first);
    for (size_t i = first; result == CU_OK && !*found && i < first + count; i++) {
        cu_library only = sliced_only_library(known->sliced),
                   holder = only ? only : known->sliced->holders[i];
        cu_module held = NULL;
        if (holder)
            IN_RELAXED_SCOPE(known->context, result,
                             scope.has_context ? ptxjit_cuda.library_module(&held, holder) : CU_OK);
        *found = held == module;
    }
    return result;
}

/* The function may have come from cuKernelGetFunction or a graph, so no hook has had to see it. */
cu_result ptxjit_hook_function_module(cu_module *out, cu_function function) {
    cu_result result = ptxjit_next.function_module(out, function);
    if (result != CU_OK || !ptxjit_handles_exist())
        return result;
    const char *name = NULL;
    if (ptxjit_cuda.function_name && ptxjit_cuda.function_name(&name, function) != CU_OK)
        name = NULL;
    handle_list candidates = {0};
    if (!ptxjit_handles_select(may_have_given, name, &candidates))
        result = CU_OUT_OF_MEMORY;
    bool found = false;
    for (size_t i = 0; result == CU_OK && !found && i < candidates.count; i++) {
        const known_handle *known = &candidates.items[i];
        result = has_module(known, name, *out, &found);
        if (found && known->kind == SLICED_LIBRARY)
            result = ptxjit_hook_library_module(out, known->handle);
        else if (found)
            *out = known->handle;
    }
    ptxjit_handle_list_free(&candidates);
    return result;
}
