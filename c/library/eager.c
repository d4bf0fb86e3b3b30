/* Compiling every unit at once. */
#include "library/library.h"
#include "library/open_compiler.h"

enum {
    FAILURES_SHOWN = 10,
    FEWEST_BATCHES = 32
};

/* Neighbouring units, which are compiled as one. */
typedef struct batch {
    uint32_t first;
    uint32_t count;
    size_t size;
} batch;

typedef struct eager_load {
    code_library *library;
    cu_context context;
    VECTOR(batch) batches;
    /* For each unit, whether its kernels are on the GPU. */
    bool *done;
} eager_load;

/*
 * The driver's cost for each library is most of a warm load, so many small units are batched. Two
 * batches a thread still keep the cores busy in a cold one.
 */
static size_t batch_size(const code_library *library, size_t total_size) {
    uint32_t threads = library->code.options->worker_threads;
    size_t wanted = 2 * (size_t)(threads ? threads : ptxjit_thread_core_count());
    wanted = wanted > FEWEST_BATCHES ? wanted : FEWEST_BATCHES;
    return unit_count_of(library) <= wanted ? 0 : total_size / wanted;
}

static int largest_first(const void *left, const void *right) {
    const batch *a = left, *b = right;
    return a->size != b->size ? (a->size < b->size) - (a->size > b->size)
                              : (a->first > b->first) - (a->first < b->first);
}

/* A large batch that started last would keep one core busy long after the others. */
static bool make_batches(eager_load *self) {
    const partition *units = program_units(&self->library->code);
    size_t total_size = 0;
    for (uint32_t number = 0; number < units->units.count; number++) {
        batch single = {number, 1, 0};
        if ((units->units.count > 1 && !ptxjit_unit_measure(units, number, &single.size)) ||
            !VECTOR_PUSH(&self->batches, single))
            return false;
        total_size += single.size;
    }
    size_t full = batch_size(self->library, total_size), count = 0;
    batch *batches = self->batches.items;
    for (size_t i = 0; i < self->batches.count; i++) {
        if (count && batches[count - 1].size + batches[i].size / 2 < full) {
            batches[count - 1].count++;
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
static void load_as_one(const eager_load *self, const index_list *numbers) {
    code_library *library = self->library;
    unit_request request = request_for(library, self->context,
                                       (unit_numbers){numbers->items, numbers->count}, FOR_NOW);
    /* What ptxas makes goes into the disk cache, where only single units are of use. */
    if (request.tools.ptxas) {
        request.tools.ptxas = NULL;
        request.may_lower_version = false;
    }
    loaded_unit *unit = NULL;
    if (ptxjit_unit_load(&request, &unit, NULL) != PTXJIT_STATUS_OK || unit->failure) {
        ptxjit_unit_free(self->context, unit);
        return;
    }
    mutex_lock(&library->lock);
    for (size_t i = 0; i < numbers->count; i++)
        library->slots[numbers->items[i]].unit = unit;
    mutex_unlock(&library->lock);
    tell_host(library, unit);
}

static ptxjit_status put_on_gpu(const eager_load *self, uint32_t number, ptxjit_error **error) {
    code_library *library = self->library;
    const loaded_unit *unit = NULL;
    TRY(ptxjit_library_unit(library, self->context, number, &unit, error));
    for (size_t i = 0; self->context && i < unit->kernels.count; i++) {
        if (unit_of_kernel(program_units(&library->code), unit->kernels.items[i]) != number)
            continue;
        const char *symbol = program_kernel(&library->code, unit->kernels.items[i])->name;
        library_kernel kernel;
        TRY(ptxjit_library_find_kernel(library, self->context, symbol, &kernel, error));
        TRY(ptxjit_library_put_on_gpu(library, self->context, &kernel, &(cu_function){NULL},
                                      error));
    }
    self->done[number] = true;
    return PTXJIT_STATUS_OK;
}

static void run_batch(void *owner, uint32_t job) {
    const eager_load *self = owner;
    batch units = self->batches.items[job];
    index_list uncached = {0};
    for (uint32_t i = 0; units.count > 1 && i < units.count; i++)
        if (!ptxjit_library_is_cached(self->library, units.first + i) &&
            !VECTOR_PUSH(&uncached, units.first + i))
            break;
    if (uncached.count > 1)
        load_as_one(self, &uncached);
    free(uncached.items);
    for (uint32_t i = 0; i < units.count; i++)
        put_on_gpu(self, units.first + i, NULL);
}

/* A fault in the header or in a shared function is found once for each unit. */
static bool is_new_failure(name_map *logs, const ptxjit_error *failure, bool *out_of_memory) {
    uint32_t *seen = ptxjit_name_map_entry(logs, span_of(ptxjit_error_log(failure)));
    *out_of_memory |= !seen;
    bool is_new = !seen || *seen == NO_INDEX;
    if (seen)
        *seen = 0;
    return is_new;
}

/* One error for all the units that the compiler refused, in the order of the text. */
static ptxjit_status report_failures(const code_library *self, ptxjit_error **error) {
    const ptxjit_error *first = NULL;
    text_buffer message = {0}, log = {0};
    size_t count = 0;
    name_map logs = {0};
    for (size_t number = 0; number < unit_count_of(self); number++) {
        const loaded_unit *unit = self->slots[number].unit;
        const ptxjit_error *failure = unit ? unit->failure : NULL;
        if (!failure || !is_new_failure(&logs, failure, &log.failed))
            continue;
        if (count++ < FAILURES_SHOWN)
            ptxjit_text_printf(&message, "%s%s", first ? "\n\n" : "",
                               ptxjit_error_message(failure));
        text_puts(&log, ptxjit_error_log(failure));
        first = first ? first : failure;
    }
    ptxjit_name_map_free(&logs);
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

static ptxjit_status load_all(eager_load *self, ptxjit_error **error) {
    code_library *library = self->library;
    if (!self->done || !make_batches(self))
        return fail_memory(error);
    if (unit_count_of(library) > 1) {
        ptxjit_open_driver_compiler(self->context);
        ptxjit_pool_run_compiles(library->code.options->worker_threads, self->batches.count,
                                 run_batch, self);
    }
    if (!library->whole)
        TRY(report_failures(library, error));
    /* This meets again whatever other trouble a worker had. */
    for (uint32_t number = 0; number < unit_count_of(library); number++)
        if (!self->done[number])
            TRY(put_on_gpu(self, number, error));
    return PTXJIT_STATUS_OK;
}

ptxjit_status ptxjit_library_load_all(code_library *self, cu_context context,
                                      ptxjit_error **error) {
    eager_load loading = {self, context, .done = calloc(unit_count_of(self) + 1, sizeof(bool))};
    ptxjit_status status = load_all(&loading, error);
    free(loading.batches.items);
    free(loading.done);
    return status;
}
