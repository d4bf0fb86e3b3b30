/* Compiling the rest of a module in the background, once a program keeps asking for its kernels. */
#include "library/library.h"
#include "library/open_compiler.h"

enum {
    /* Most programs want a few kernels of each module, and must not pay for the rest. */
    COLD_UNITS_BEFORE = 8,
    /* But a module this small is usually wanted whole, and is over in one round of the cores. */
    FEW_UNITS = 16,
    FEW_BYTES = 1 << 20,
    MOST_THREADS = 16,
    /* The compiler's memory follows a unit's size, and so does the wait for it at exit. */
    LARGEST_UNIT = 1 << 20,
    MOST_BYTES = 32 << 20,
};

/* Only one library at a time compiles ahead, which bounds the threads of the whole process. */
static code_library *_Atomic busy_library;

static void give_way(code_library *self) {
    atomic_compare_exchange_strong(&busy_library, &self, NULL);
}

void ptxjit_ahead_finish_job(code_library *self) {
    if (--self->ahead.jobs_left == 0)
        give_way(self);
}

/* A program that goes through a module in order wants the units after `last` first. */
static bool list_units(const code_library *self, uint32_t last, index_list *numbers) {
    const partition *units = program_units(&self->code);
    size_t count = ptxjit_partition_kernel_units(units), total = 0;
    for (size_t step = 1; step < count + (last >= count); step++) {
        uint32_t number = (uint32_t)((last + step) % count);
        size_t size = 0;
        if (self->slots[number].given)
            continue;
        if (!ptxjit_unit_measure(units, number, &size))
            return false;
        if (size > LARGEST_UNIT || total + size > MOST_BYTES)
            continue;
        total += size;
        if (!VECTOR_PUSH(numbers, number))
            return false;
    }
    return numbers->count > 0;
}

static uint32_t thread_count(const code_library *self) {
    if (self->code.options->worker_threads)
        return self->code.options->worker_threads;
    uint32_t idle = ptxjit_thread_idle_cores();
    return idle < MOST_THREADS ? idle : MOST_THREADS;
}

static bool start(code_library *self, cu_context context, uint32_t last, uint32_t threads) {
    index_list numbers = {0};
    bool started = list_units(self, last, &numbers);
    if (started) {
        ptxjit_open_driver_compiler(context);
        self->ahead.queue.limit = threads;
        self->ahead.jobs_left = numbers.count;
        started = ptxjit_queue_submit(&self->ahead.queue, &numbers);
    }
    free(numbers.items);
    return started;
}

static unsigned cold_units_before(const code_library *self) {
    const partition *units = program_units(&self->code);
    return units->units.count <= FEW_UNITS && units->module->text.size <= FEW_BYTES
               ? 1
               : COLD_UNITS_BEFORE;
}

static void hand_to_host(code_library *self, uint32_t last) {
    index_list numbers = {0};
    if (list_units(self, last, &numbers))
        self->host.compile_ahead(self->host.data, &numbers);
    free(numbers.items);
}

void ptxjit_ahead_consider(code_library *self, cu_context context, const loaded_unit *asked) {
    const ptxjit_options *options = self->code.options;
    if (!options->compile_ahead || options->mode != PTXJIT_LOAD_MODE_LAZY || asked->failure ||
        !unit_was_compiled(asked) || unit_count_of(self) == 1 ||
        ++self->ahead.cold_units < cold_units_before(self))
        return;
    uint32_t threads = self->ahead.claimed ? 0 : thread_count(self);
    if (threads && self->host.compile_ahead) {
        if (!atomic_exchange(&self->ahead.claimed, true))
            hand_to_host(self, asked->numbers.items[0]);
        return;
    }
    if (!threads || !atomic_compare_exchange_strong(&busy_library, &(code_library *){NULL}, self))
        return;
    if (atomic_exchange(&self->ahead.claimed, true) ||
        !start(self, context, asked->numbers.items[0], threads))
        give_way(self);
}

void ptxjit_ahead_stop(code_library *self) {
    ptxjit_queue_stop(&self->ahead.queue);
    give_way(self);
}
