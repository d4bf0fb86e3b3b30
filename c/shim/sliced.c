#include "shim/sliced.h"

#include "driver/scope.h"
#include "library/open_compiler.h"
#include "os/clock.h"

static void log_unit(void *owner, const loaded_unit *unit, unit_need need) {
    const sliced_module *self = owner;
    ptxjit_log_unit(&self->log, sliced_code(self), unit, need);
}

sliced_module *ptxjit_sliced_new(code_library *library, const load_log *log) {
    sliced_module *self = malloc(sizeof *self);
    if (!self) {
        ptxjit_library_free(library, NULL);
        return NULL;
    }
    size_t count = unit_count_of(library) + 1;
    *self = (sliced_module){.owners = 1,
                            .library = library,
                            .holders = calloc(count, sizeof *self->holders),
                            .whole_lock = OS_MUTEX_INIT,
                            .told = calloc(count, sizeof *self->told)};
    library->observer = (unit_observer){log_unit, self};
    if (self->holders && self->told && ptxjit_log_copy(&self->log, log))
        return self;
    ptxjit_sliced_release(self);
    return NULL;
}

void ptxjit_sliced_release(sliced_module *self) {
    if (!self || !refcount_release(&self->owners))
        return;
    ptxjit_library_stop_prefetching(self->library);
    ptxjit_library_free(self->library, NULL);
    if (self->whole)
        CLEAN_UP_IN_SCOPE(NULL, ptxjit_cuda.library_unload(self->whole));
    free(self->whole_options);
    free((void *)self->holders);
    free((void *)self->told);
    ptxjit_log_free(&self->log);
    free(self);
}

static cu_result compile_whole(sliced_module *self) {
    const program *code = sliced_code(self);
    free(self->whole_options);
    driver_options *options = self->whole_options = ptxjit_driver_options_new(&code->jit);
    if (!options)
        return CU_OUT_OF_MEMORY;
    cu_library library = NULL;
    cu_result result =
        ptxjit_cuda.library_load(&library, code->source->input.file.text.data, options->names,
                                 options->values, options->count, NULL, NULL, 0);
    if (result != CU_OK)
        return result;
    result = ptxjit_cuda.library_kernel(&(cu_kernel){NULL}, library, program_kernel(code, 0)->name);
    if (result == CU_OK)
        self->whole = library;
    else
        ptxjit_cuda.library_unload(library);
    return result;
}

/* Has the driver compile what the program gave it. A failure is the one that it would have met. */
static cu_result load_whole(sliced_module *self, const char *reason) {
    mutex_lock(&self->whole_lock);
    cu_result result = self->whole_refusal;
    if (!self->whole && result == CU_OK) {
        double start = ptxjit_clock_ms();
        IN_RELAXED_SCOPE(NULL, result, compile_whole(self));
        if (result == CU_OK)
            ptxjit_log_fallback(&self->log, reason, ptxjit_clock_ms() - start);
        if (result == CU_INVALID_PTX || result == CU_UNSUPPORTED_PTX_VERSION)
            self->whole_refusal = result;
    }
    mutex_unlock(&self->whole_lock);
    return result;
}

/* False if the unit was tied already. */
static bool tie_unit(sliced_module *self, uint32_t number, cu_library holder) {
    return atomic_compare_exchange_strong(&self->holders[number], &(cu_library){NULL}, holder);
}

static cu_result compile_and_tie(sliced_module *self, cu_context context, uint32_t number,
                                 const char *symbol) {
    double start = ptxjit_clock_ms();
    const loaded_unit *unit = NULL;
    ptxjit_error *trouble = NULL;
    cu_result result = CU_OK;
    if (!self->whole &&
        ptxjit_library_unit(self->library, context, number, &unit, &trouble) != PTXJIT_STATUS_OK) {
        unit = NULL;
        result = load_whole(self, ptxjit_error_message(trouble));
    }
    if (result != CU_OK && !atomic_exchange(&self->told[number], true))
        ptxjit_log_failure(&self->log, result, ptxjit_error_message(trouble));
    ptxjit_error_free(trouble);
    if (result == CU_OK && tie_unit(self, number, unit ? unit->library : self->whole))
        ptxjit_log_use(&self->log, sliced_code(self), number, symbol, ptxjit_clock_ms() - start);
    return result;
}

static cu_result find_in_unit(sliced_module *self, cu_context context, uint32_t number,
                              symbol_home *out) {
    cu_result result =
        self->holders[number] ? CU_OK : compile_and_tie(self, context, number, out->symbol);
    out->library = self->holders[number];
    return result;
}

/* A unit numbers the compiler's private constants anew. */
static cu_result find_constant_in_unit(sliced_module *self, cu_context context, uint32_t number,
                                       symbol_home *out) {
    cu_result result = find_in_unit(self, context, number, out);
    if (result != CU_OK || out->library == self->whole)
        return result;
    /* A tied unit's slot never changes. */
    ptxjit_unit_variable_name(&out->renamed, &sliced_code(self)->source->outline,
                              &self->library->slots[number].unit->renumbered, span_of(out->symbol));
    out->symbol = ptxjit_text_view(&out->renamed);
    return out->renamed.failed ? CU_OUT_OF_MEMORY : CU_OK;
}

static bool list_users(const partition *units, uint32_t constant, index_list *users) {
    bool listed = true;
    for (uint32_t number = 0; listed && number < units->units.count; number++) {
        unit_items held = {0};
        listed = ptxjit_unit_items_list(units, ONE_UNIT(number), &held);
        for (size_t i = 0; listed && i < held.items.count; i++)
            listed = held.items.items[i] != constant || VECTOR_PUSH(users, number);
        free(held.items.items);
    }
    return listed;
}

static bool has_own_copy(const sliced_module *self, const index_list *users) {
    for (size_t i = 0; i < users->count; i++) {
        cu_library holder = self->holders[users->items[i]];
        if (holder && holder != self->whole)
            return true;
    }
    return false;
}

/* Each unit has a copy of a compiler's constant. The program may have it only if one copy serves.
 */
static cu_result find_shared_constant(sliced_module *self, const index_list *users,
                                      symbol_home *out) {
    static const char reason[] = "the program asked for a constant that several units hold";
    cu_result result = has_own_copy(self, users) ? CU_NOT_FOUND : load_whole(self, reason);
    for (size_t i = 0; result == CU_OK && i < users->count; i++)
        tie_unit(self, users->items[i], self->whole);
    if (result == CU_OK && !has_own_copy(self, users)) {
        out->library = self->whole;
        return CU_OK;
    }
    text_buffer message = {0};
    ptxjit_text_printf(&message, "`%s` of `%s` is a compiler's private constant, ", out->symbol,
                       log_image_name(&self->log));
    if (result == CU_OK || result == CU_NOT_FOUND) {
        result = CU_NOT_FOUND;
        text_puts(&message, "of which each kernel that was looked up has its own copy; ask for it "
                            "before the kernels, or set PTXJIT_SHIM_DISABLE=1");
    } else {
        text_puts(&message, "which takes the whole module, and the driver refused that: ");
        ptxjit_driver_explain(&message, result);
    }
    ptxjit_log_failure(&self->log, result, ptxjit_text_view(&message));
    ptxjit_text_free(&message);
    return result;
}

cu_result ptxjit_sliced_find(sliced_module *self, cu_context context, const char *name,
                             symbol_home *out) {
    *out = (symbol_home){.symbol = name};
    const partition *units = program_units(sliced_code(self));
    if (!name)
        return CU_OK;
    if (units->whole_reason)
        return find_in_unit(self, context, 0, out);
    uint32_t index = ptxjit_outline_exported_item(units->module, span_of(name));
    if (index == NO_INDEX)
        return CU_OK;
    uint32_t number = unit_of_item(units, index);
    if (number != NO_INDEX)
        return (units->module->items.items[index].looks_private
                    ? find_constant_in_unit
                    : find_in_unit)(self, context, number, out);
    index_list users = {0};
    cu_result result = !list_users(units, index, &users) ? CU_OUT_OF_MEMORY
                       : users.count == 1
                           ? find_constant_in_unit(self, context, users.items[0], out)
                           : find_shared_constant(self, &users, out);
    free(users.items);
    return result;
}

typedef struct kernel_run {
    sliced_module *module;
    size_t first;
} kernel_run;

static void prepare_kernel(void *owner, uint32_t job) {
    const kernel_run *run = owner;
    uint32_t number =
        unit_of_kernel(program_units(sliced_code(run->module)), (uint32_t)(run->first + job));
    if (!run->module->whole)
        ptxjit_library_prepare_unit(run->module->library, NULL, number);
}

void ptxjit_sliced_prepare(sliced_module *self, cu_context context, size_t first, size_t count) {
    ptxjit_open_driver_compiler(context);
    ptxjit_pool_run(sliced_code(self)->options->worker_threads, count, prepare_kernel,
                    &(kernel_run){self, first});
}
