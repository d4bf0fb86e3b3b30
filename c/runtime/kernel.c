/* Finding a kernel by name. */
#include "runtime/kernel.h"

#include <stdlib.h>

/* With the module's lock held. */
static ptxjit_kernel *recall(const ptxjit_module *module, const char *name) {
    uint32_t place = ptxjit_name_map_get(&module->kernel_places, span_of(name));
    return place == NO_INDEX ? NULL : module->kernels.items[place];
}

/* With the module's lock held. NULL if memory ran out. */
static ptxjit_kernel *remember(ptxjit_module *module, const char *name,
                               const ptxjit_kernel *found) {
    size_t size = strlen(name) + 1;
    ptxjit_kernel *kernel = malloc(sizeof *kernel + size);
    if (!kernel || !VECTOR_PUSH(&module->kernels, kernel)) {
        free(kernel);
        return NULL;
    }
    *kernel = *found;
    memcpy(kernel->name, name, size);
    uint32_t *place = ptxjit_name_map_entry(&module->kernel_places, span_of(kernel->name));
    if (!place)
        return NULL;
    *place = (uint32_t)module->kernels.count - 1;
    return kernel;
}

static cu_result get_function(cu_library library, const char *name, ptxjit_kernel *found) {
    cu_kernel kernel = NULL;
    cu_result result = ptxjit_cuda.library_kernel(&kernel, library, name);
    if (result == CU_OK)
        result = ptxjit_cuda.kernel_function(&found->function, kernel);
    return result == CU_OK ? ptxjit_kernel_read_limits(found) : result;
}

/* With the module's lock held. Leaves the signature NULL if the driver is too old to tell. */
static cu_result ask_signature(ptxjit_kernel *found, const char *name) {
    if (!ptxjit_cuda.param_info)
        return CU_OK;
    size_t count = 0, offset = 0, size = 0;
    cu_result result = CU_OK;
    while ((result = ptxjit_cuda.param_info(found->function, count, &offset, &size)) == CU_OK)
        count++;
    if (result != CU_INVALID_VALUE)
        return result;

    arena *memory = &found->module->told_signatures;
    ptxjit_signature *signature = ptxjit_arena_alloc(memory, 1, sizeof *signature);
    ptxjit_symbol *params = ptxjit_arena_alloc(memory, count, sizeof *params);
    name = ptxjit_arena_string(memory, name, strlen(name));
    result = signature && params && name ? CU_OK : CU_OUT_OF_MEMORY;
    for (size_t i = 0; result == CU_OK && i < count; i++) {
        result = ptxjit_cuda.param_info(found->function, i, &offset, &size);
        params[i] = param_of_size(size);
    }
    if (result == CU_OK) {
        *signature = (ptxjit_signature){.name = name, .params = params, .param_count = count};
        found->signature = signature;
    }
    return result;
}

static bool is_known(ptxjit_module *module, const char *name, ptxjit_kernel **out) {
    mutex_lock(&module->lock);
    *out = recall(module, name);
    mutex_unlock(&module->lock);
    return *out != NULL;
}

ptxjit_status ptxjit_module_find_kernel(ptxjit_module *self, const char *name, ptxjit_kernel **out,
                                        ptxjit_error **error) {
    if (is_known(self, name, out))
        return PTXJIT_STATUS_OK;

    const program *code = &self->code;
    ptxjit_kernel found = {.module = self};
    const loaded_unit *unit = NULL;
    if (program_knows_kernels(code)) {
        uint32_t kernel = 0;
        TRY(ptxjit_program_find_kernel(code, name, &kernel, error));
        const ptxjit_signature *signature = program_kernel(code, kernel);
        name = signature->name;
        if (is_known(self, name, out))
            return PTXJIT_STATUS_OK;
        TRY(ptxjit_module_kernel_unit(self, kernel, FOR_NOW, &unit, error));
        found.bounds = signature->bounds;
        found.signature = signature->params_unknown ? NULL : signature;
    } else {
        TRY(ptxjit_module_unit(self, program_whole_key(code), &unit, error));
    }
    cu_result result = CU_OK;
    IN_RELAXED_CONTEXT(self->context, result, get_function(unit->library, name, &found));
    if (result == CU_NOT_FOUND && ptxjit_program_may_need_linking(code))
        return ptxjit_program_fail_unlinked(code, result, error);
    if (result == CU_OK && !found.signature) {
        mutex_lock(&self->lock);
        IN_CONTEXT(self->context, result, ask_signature(&found, name));
        mutex_unlock(&self->lock);
    }
    TRY(DRIVER_STATUS(error, result, "get kernel `%s` of `%s`", name, code->name));

    mutex_lock(&self->lock);
    *out = recall(self, name);
    if (!*out)
        *out = remember(self, name, &found);
    mutex_unlock(&self->lock);
    return *out ? PTXJIT_STATUS_OK : fail_memory(error);
}

ptxjit_status ptxjit_module_get_kernel(ptxjit_module *module, const char *name, ptxjit_kernel **out,
                                       ptxjit_error **error) {
    REQUIRE_OUT(out);
    REQUIRE(module);
    REQUIRE(name);
    TRY(ptxjit_refuse_forked(error));
    TRY(ptxjit_module_find_kernel(module, name, out, error));
    refcount_retain(&module->owners);
    return PTXJIT_STATUS_OK;
}

void ptxjit_kernel_free(ptxjit_kernel *kernel) {
    if (kernel)
        ptxjit_module_release(kernel->module);
}

const char *ptxjit_kernel_name(const ptxjit_kernel *kernel) {
    return kernel ? kernel->name : "";
}

void *ptxjit_kernel_raw(const ptxjit_kernel *kernel) {
    return kernel ? kernel->function : NULL;
}

const ptxjit_signature *ptxjit_kernel_signature(const ptxjit_kernel *kernel) {
    return kernel ? kernel->signature : NULL;
}
