/* Compiling every unit at once. */
#include "runtime/module.h"

#include <stdlib.h>

enum {
    FAILURES_SHOWN = 10
};

typedef struct sized_unit {
    size_t size;
    unit_key key;
} sized_unit;

static int largest_first(const void *left, const void *right) {
    const sized_unit *a = left, *b = right;
    return a->size != b->size ? (a->size < b->size) - (a->size > b->size)
                              : (a->key > b->key) - (a->key < b->key);
}

/* A large unit that started last would keep one core busy long after the others. */
static bool order_jobs(const ptxjit_module *self, const plan *units, index_list *jobs) {
    const outline *module = &self->code.source->outline;
    size_t count = units->units.count;
    sized_unit *sized = calloc(count + 1, sizeof *sized);
    bool ok = sized != NULL;
    for (size_t u = 0; ok && u < count; u++) {
        sized[u].key = plan_key(units, module, u);
        ok = ptxjit_slicer_measure(self->code.source->slicer, sized[u].key, &sized[u].size);
    }
    if (ok)
        qsort(sized, count, sizeof *sized, largest_first);
    for (size_t u = 0; ok && u < count; u++)
        ok = VECTOR_PUSH(jobs, sized[u].key);
    free(sized);
    return ok;
}

static ptxjit_status put_on_gpu(ptxjit_module *self, unit_key key, ptxjit_error **error) {
    const loaded_unit *unit = NULL;
    TRY(ptxjit_module_unit(self, key, &unit, error));
    for (size_t i = 0; i < unit->kernels.count; i++)
        TRY(ptxjit_module_find_kernel(self,
                                      program_kernel(&self->code, unit->kernels.items[i])->name,
                                      &(ptxjit_kernel *){NULL}, error));
    return PTXJIT_STATUS_OK;
}

static void run_job(void *module, uint32_t key) {
    put_on_gpu(module, key, NULL);
}

/* One error for all the units that the compiler refused, in the order of the text. */
static ptxjit_status report_failures(const ptxjit_module *self, ptxjit_error **error) {
    const ptxjit_error *first = NULL;
    text_buffer message = {0}, log = {0};
    size_t count = 0;
    for (size_t key = 0; key < slot_count(self); key++) {
        const ptxjit_error *failure = self->slots[key].unit ? self->slots[key].unit->failure : NULL;
        /* A fault in the header or in a shared function is found once for each unit. */
        if (!failure || (first && strstr(ptxjit_text_view(&log), ptxjit_error_log(failure))))
            continue;
        if (count++ < FAILURES_SHOWN)
            ptxjit_text_printf(&message, "%s%s", first ? "\n\n" : "",
                               ptxjit_error_message(failure));
        text_puts(&log, ptxjit_error_log(failure));
        first = first ? first : failure;
    }
    if (!first)
        return PTXJIT_STATUS_OK;
    if (count > FAILURES_SHOWN)
        ptxjit_text_printf(&message, "\n\n%zu more units failed", count - FAILURES_SHOWN);
    message.failed |= log.failed;
    error_detail detail = *ptxjit_error_detail(first);
    detail.log = ptxjit_text_view(&log);
    ptxjit_status status = fail_with(error, &detail, &message);
    ptxjit_text_free(&log);
    return status;
}

ptxjit_status ptxjit_module_load_eagerly(ptxjit_module *self, uint32_t threads,
                                         ptxjit_error **error) {
    if (!self->whole_reason)
        TRY(ptxjit_source_whole_reason(self->code.source, &self->whole_reason, error));
    if (self->whole_reason)
        return put_on_gpu(self, program_whole_key(&self->code), error);

    const outline *module = &self->code.source->outline;
    const plan *units = &self->code.source->slicer->plan;
    index_list jobs = {0};
    workers compilers;
    ptxjit_workers_init(&compilers, threads, run_job, self);
    bool ran = order_jobs(self, units, &jobs) && ptxjit_workers_run_all(&compilers, &jobs);
    ptxjit_workers_stop(&compilers);
    free(jobs.items);
    if (!ran)
        return fail_memory(error);

    TRY(report_failures(self, error));
    /* This finds everything done, or meets again whatever other trouble a worker had. */
    for (size_t unit = 0; unit < units->units.count; unit++)
        TRY(put_on_gpu(self, plan_key(units, module, unit), error));
    return PTXJIT_STATUS_OK;
}
