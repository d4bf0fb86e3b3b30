/* A module's life, and compiling each of its units once. */
#include "runtime/module.h"

#include <stdlib.h>

ptxjit_status ptxjit_refuse_forked(ptxjit_error **error) {
    cu_result result = ptxjit_driver_forked() ? CU_FORKED : CU_OK;
    return DRIVER_STATUS(error, result, "use a module");
}

/* Fills a slot that this thread has claimed, or confirms what a prefetch left in it. */
static ptxjit_status fill_slot(ptxjit_module *self, unit_key key, unit_need need,
                               ptxjit_error **error) {
    loaded_unit *earlier = self->slots[key].unit, *unit = earlier;
    ptxjit_status status = PTXJIT_STATUS_OK;
    if (!earlier || !ptxjit_unit_confirm(self->context, earlier)) {
        unit = NULL;
        status = ptxjit_unit_load(self->context, &self->code, ONE_UNIT(key), need, &unit, error);
    }
    mutex_lock(&self->lock);
    self->slots[key] = (unit_slot){unit, false};
    condition_wake_all(&self->compiled);
    mutex_unlock(&self->lock);
    if (earlier != unit)
        ptxjit_unit_free(self->context, earlier);
    return status;
}

/* With FOR_LATER it gives no unit, since another thread may yet replace that. */
static ptxjit_status get_unit(ptxjit_module *self, unit_key key, unit_need need,
                              const loaded_unit **out, ptxjit_error **error) {
    unit_slot *slot = &self->slots[key];
    mutex_lock(&self->lock);
    while (slot->compiling)
        condition_wait(&self->compiled, &self->lock);
    bool claimed = !slot->unit || (need == FOR_NOW && slot->unit->unconfirmed);
    slot->compiling = claimed;
    const loaded_unit *unit = slot->unit;
    mutex_unlock(&self->lock);

    if (claimed)
        TRY(fill_slot(self, key, need, error));
    if (need == FOR_LATER)
        return PTXJIT_STATUS_OK;
    if (claimed)
        return get_unit(self, key, need, out, error);
    *out = unit;
    return unit->failure ? never_ok(ptxjit_fail_again(error, unit->failure)) : PTXJIT_STATUS_OK;
}

ptxjit_status ptxjit_module_unit(ptxjit_module *self, unit_key key, const loaded_unit **out,
                                 ptxjit_error **error) {
    return get_unit(self, key, FOR_NOW, out, error);
}

ptxjit_status ptxjit_module_kernel_unit(ptxjit_module *self, uint32_t kernel, unit_need need,
                                        const loaded_unit **out, ptxjit_error **error) {
    unit_key key = program_whole_key(&self->code);
    if (self->whole_reason)
        return get_unit(self, key, need, out, error);
    mutex_lock(&self->lock);
    bool have_whole =
        self->slots[key].unit && self->slots[key].unit->library && !self->slots[kernel].unit;
    mutex_unlock(&self->lock);
    if (!have_whole && !ptxjit_slicer_locate_kernel(self->code.source->slicer, kernel, &key))
        return fail_memory(error);
    return get_unit(self, key, need, out, error);
}

static void prefetch_kernel(void *module, uint32_t kernel) {
    ptxjit_module_kernel_unit(module, kernel, FOR_LATER, NULL, NULL);
}

/* Sets the reason, if there is one that needs no body read. False if memory ran out. */
static bool find_whole_reason(ptxjit_module *self) {
    const program *code = &self->code;
    if (!code->source) {
        self->whole_reason = "a cubin is loaded in one piece";
    } else if (code->unmapped_flag) {
        ptxjit_text_printf(&self->own_reason,
                           "the PTX is stored with the ptxas flag `%s`, which no JIT option can "
                           "stand for, so the driver gets the fatbin's entry itself",
                           code->unmapped_flag);
        self->whole_reason = ptxjit_text_view(&self->own_reason);
    } else {
        self->whole_reason = ptxjit_program_whole_reason(code);
    }
    return !self->own_reason.failed;
}

static ptxjit_status compile_at_load(ptxjit_module *self, const ptxjit_options *options,
                                     ptxjit_error **error) {
    self->slots = calloc(slot_count(self), sizeof *self->slots);
    if (!self->slots || !self->selection || !find_whole_reason(self))
        return fail_memory(error);
    if (options->mode == PTXJIT_LOAD_MODE_EAGER)
        return ptxjit_module_load_eagerly(self, options->worker_threads, error);
    if (self->whole_reason)
        return ptxjit_module_unit(self, program_whole_key(&self->code),
                                  &(const loaded_unit *){NULL}, error);
    return PTXJIT_STATUS_OK;
}

ptxjit_status ptxjit_module_new(ptxjit_context *context, program *code, text_buffer *selection,
                                const ptxjit_options *options, double outline_ms,
                                ptxjit_module **out, ptxjit_error **error) {
    ptxjit_module *self = malloc(sizeof *self);
    if (!self)
        return fail_memory(error);
    *self = (ptxjit_module){.owners = 1,
                            .context = context_retain(context),
                            .code = *code,
                            .selection = ptxjit_text_take(selection),
                            .asked_mode = options->mode,
                            .outline_ms = outline_ms,
                            .lock = OS_MUTEX_INIT,
                            .compiled = OS_CONDITION_INIT};
    *code = (program){0};
    ptxjit_workers_init(&self->prefetchers, options->worker_threads, prefetch_kernel, self);
    ptxjit_status status = compile_at_load(self, options, error);
    if (status == PTXJIT_STATUS_OK)
        *out = self;
    else
        ptxjit_module_free(self);
    return status;
}

/* A forked child frees nothing: a thread that it lacks may have been halfway through a change. */
void ptxjit_module_release(ptxjit_module *self) {
    if (!self || ptxjit_driver_forked() || !refcount_release(&self->owners))
        return;
    /* Backwards, since a unit belongs to the first of the slots that point to it. */
    for (size_t key = self->slots ? slot_count(self) : 0; key--;)
        ptxjit_unit_free(self->context, unit_owned_at(self, key));
    for (size_t i = 0; i < self->kernels.count; i++)
        free(self->kernels.items[i]);
    ptxjit_arena_free(&self->told_signatures);
    free(self->slots);
    free(self->kernels.items);
    ptxjit_name_map_free(&self->kernel_places);
    ptxjit_program_free(&self->code);
    ptxjit_text_free(&self->own_reason);
    free(self->selection);
    ptxjit_context_free(self->context);
    free(self);
}

void ptxjit_module_free(ptxjit_module *module) {
    if (module && !ptxjit_driver_forked())
        ptxjit_workers_stop(&module->prefetchers);
    ptxjit_module_release(module);
}

const ptxjit_source *ptxjit_module_source(const ptxjit_module *module) {
    return module ? module->code.source : NULL;
}

size_t ptxjit_module_signature_count(const ptxjit_module *module) {
    return module ? program_kernel_count(&module->code) : 0;
}

const ptxjit_signature *ptxjit_module_signature(const ptxjit_module *module, size_t index) {
    return index < ptxjit_module_signature_count(module) ? program_kernel(&module->code, index)
                                                         : NULL;
}

static ptxjit_status list_jobs(ptxjit_module *self, const char *const *kernels, size_t count,
                               index_list *jobs, ptxjit_error **error) {
    for (size_t i = 0; i < count; i++) {
        uint32_t kernel = 0;
        if (!kernels[i])
            return FAIL(error, PTXJIT_STATUS_NULL_ARGUMENT,
                        "name %zu of the kernels to prefetch is NULL", i);
        if (!program_knows_kernels(&self->code)) {
            TRY(ptxjit_module_find_kernel(self, kernels[i], &(ptxjit_kernel *){NULL}, error));
            continue;
        }
        TRY(ptxjit_program_find_kernel(&self->code, kernels[i], &kernel, error));
        if (!self->whole_reason && !VECTOR_PUSH(jobs, kernel))
            return fail_memory(error);
    }
    return PTXJIT_STATUS_OK;
}

ptxjit_status ptxjit_module_prefetch(ptxjit_module *module, const char *const *kernels,
                                     size_t count, ptxjit_error **error) {
    REQUIRE(module);
    if (count)
        REQUIRE(kernels);
    TRY(ptxjit_refuse_forked(error));
    index_list jobs = {0};
    ptxjit_status status = list_jobs(module, kernels, count, &jobs, error);
    if (status == PTXJIT_STATUS_OK && !ptxjit_workers_submit(&module->prefetchers, &jobs))
        status =
            FAIL(error, PTXJIT_STATUS_OUT_OF_MEMORY, "cannot start a thread to prefetch kernels");
    free(jobs.items);
    return status;
}
