/* Compiling every unit at once. */
#include "cache/lookup.h"
#include "os/parallel.h"
#include "runtime/module.h"

#include <stdlib.h>

enum {
    FAILURES_SHOWN = 10,
    FEWEST_BATCHES = 32
};

/* Neighbouring units, which are compiled as one. */
typedef struct batch {
    unit_keys keys;
    size_t size;
} batch;

typedef struct eager_load {
    ptxjit_module *module;
    VECTOR(batch) batches;
} eager_load;

/*
 * The driver's cost for each library is most of a warm load, so many small units are batched. Two
 * batches a thread still keep the cores busy in a cold one. The disk cache knows only single units.
 */
static size_t batch_size(const ptxjit_module *module, size_t unit_count, size_t total_size,
                         uint32_t threads) {
    size_t wanted = 2 * (size_t)(threads ? threads : ptxjit_thread_core_count());
    wanted = wanted > FEWEST_BATCHES ? wanted : FEWEST_BATCHES;
    return unit_count <= wanted || ptxjit_cache_may_be_used(&module->code) ? 0
                                                                           : total_size / wanted;
}

static int largest_first(const void *left, const void *right) {
    const batch *a = left, *b = right;
    return a->size != b->size ? (a->size < b->size) - (a->size > b->size)
                              : (a->keys.items > b->keys.items) - (a->keys.items < b->keys.items);
}

/* A large batch that started last would keep one core busy long after the others. */
static bool make_batches(eager_load *self, const index_list *keys, uint32_t threads) {
    size_t total_size = 0;
    for (size_t i = 0; i < keys->count; i++) {
        batch single = {{&keys->items[i], 1}, 0};
        if (!ptxjit_slicer_measure(self->module->code.source->slicer, keys->items[i],
                                   &single.size) ||
            !VECTOR_PUSH(&self->batches, single))
            return false;
        total_size += single.size;
    }
    size_t full = batch_size(self->module, keys->count, total_size, threads), count = 0;
    batch *batches = self->batches.items;
    for (size_t i = 0; i < self->batches.count; i++) {
        if (count && batches[count - 1].size + batches[i].size / 2 < full) {
            batches[count - 1].keys.count++;
            batches[count - 1].size += batches[i].size;
        } else {
            batches[count++] = batches[i];
        }
    }
    self->batches.count = count;
    if (count)
        qsort(batches, count, sizeof *batches, largest_first);
    return true;
}

/* If this fails, the units are compiled one by one, and so each tells its own error. */
static void load_as_one(ptxjit_module *module, unit_keys keys) {
    loaded_unit *unit = NULL;
    if (ptxjit_unit_load(module->context, &module->code, keys, FOR_NOW, &unit, NULL) !=
        PTXJIT_STATUS_OK)
        return;
    if (unit->failure) {
        ptxjit_unit_free(module->context, unit);
        return;
    }
    mutex_lock(&module->lock);
    for (size_t i = 0; i < keys.count; i++)
        module->slots[keys.items[i]].unit = unit;
    mutex_unlock(&module->lock);
}

static ptxjit_status put_on_gpu(ptxjit_module *self, unit_key key, ptxjit_error **error) {
    const loaded_unit *unit = NULL;
    TRY(ptxjit_module_unit(self, key, &unit, error));
    for (size_t i = 0; unit->key == key && i < unit->kernels.count; i++)
        TRY(ptxjit_module_find_kernel(self,
                                      program_kernel(&self->code, unit->kernels.items[i])->name,
                                      &(ptxjit_kernel *){NULL}, error));
    return PTXJIT_STATUS_OK;
}

static void run_batch(void *owner, size_t job) {
    const eager_load *self = owner;
    unit_keys keys = self->batches.items[job].keys;
    if (keys.count > 1)
        load_as_one(self->module, keys);
    for (size_t i = 0; i < keys.count; i++)
        put_on_gpu(self->module, keys.items[i], NULL);
}

/* False if memory ran out. */
static bool run_batches(ptxjit_module *module, const index_list *keys, uint32_t threads) {
    eager_load self = {.module = module};
    bool ok = make_batches(&self, keys, threads);
    if (ok)
        ptxjit_run_in_parallel(threads, self.batches.count, run_batch, &self);
    free(self.batches.items);
    return ok;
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

    const index_list *keys = &self->code.source->slicer->plan.first_kernels;
    if (!run_batches(self, keys, threads))
        return fail_memory(error);
    TRY(report_failures(self, error));
    /* This finds everything done, or meets again whatever other trouble a worker had. */
    for (size_t i = 0; i < keys->count; i++)
        TRY(put_on_gpu(self, keys->items[i], error));
    return PTXJIT_STATUS_OK;
}
