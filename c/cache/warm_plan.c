#include "cache/warm_plan.h"

#include "compile/ptxas.h"
#include "image/choice.h"

#include <stdlib.h>

static bool add_job(warm_plan *self, uint32_t place, uint32_t unit, ptxjit_arch target) {
    const program *code = &self->programs.items[place];
    warm_job job = {place, unit, ptxjit_arch_to_compile(code->arch, target), 0};
    return ptxjit_unit_measure(program_units(code), unit, &job.size) &&
           VECTOR_PUSH(&self->jobs, job);
}

typedef struct sought_symbol {
    /* NULL once it needs no more seeking. */
    const char *name;
    /* The size of the PTX to take it from, or 0 for any. */
    uint64_t module_size;
    bool found;
} sought_symbol;

typedef struct bundle_walk {
    warm_plan *plan;
    const ptxjit_options *options;
    /* The newest PTX version that ptxas takes, or 0 until a choice depends on it. */
    uint32_t ptxas_limit;
    /* NULL stands for every unit. */
    sought_symbol *sought;
    size_t sought_count;
    /* For each image, 1 + its place among the programs, or 0, or NO_INDEX if it is not wanted. */
    uint32_t *opened;
} bundle_walk;

static uint32_t item_of(const sought_symbol *symbol, const program *code) {
    size_t size = code->source->input.file.text.size;
    if (!symbol->name || (symbol->module_size && symbol->module_size != size))
        return NO_INDEX;
    return ptxjit_outline_exported_item(&code->source->outline, span_of(symbol->name));
}

static bool is_wanted(const bundle_walk *self, const program *code) {
    for (size_t i = 0; i < self->sought_count; i++)
        if (item_of(&self->sought[i], code) != NO_INDEX)
            return true;
    return !self->sought;
}

static bool add_jobs(bundle_walk *self, uint32_t place, ptxjit_arch target) {
    const program *code = &self->plan->programs.items[place];
    const partition *units = program_units(code);
    bool *chosen = calloc(units->units.count + 1, sizeof *chosen), added = chosen != NULL;
    for (size_t i = 0; added && i < self->sought_count; i++) {
        uint32_t index = item_of(&self->sought[i], code);
        self->sought[i].found |= index != NO_INDEX;
        if (index != NO_INDEX && unit_of_item(units, index) != NO_INDEX)
            chosen[unit_of_item(units, index)] = true;
    }
    for (uint32_t unit = 0; added && unit < units->units.count; unit++)
        if (chosen[unit] || !self->sought)
            added = add_job(self->plan, place, unit, target);
    free(chosen);
    return added;
}

static ptxjit_status add_image(bundle_walk *self, const ptxjit_image *image, ptxjit_arch target,
                               ptxjit_error **error) {
    warm_plan *work = self->plan;
    uint32_t *opened = &self->opened[ptxjit_image_index(image)];
    if (!*opened) {
        if (!VECTOR_PUSH(&work->programs, (program){0}))
            return fail_memory(error);
        *opened = (uint32_t)work->programs.count;
        program *code = &work->programs.items[*opened - 1];
        TRY(ptxjit_program_from_image(code, image, FOR_LOADING, self->options, target, error));
        if (is_wanted(self, code)) {
            TRY(ptxjit_program_partition(code, error));
        } else {
            ptxjit_program_free(&work->programs.items[--work->programs.count]);
            *opened = NO_INDEX;
        }
    }
    return *opened == NO_INDEX || add_jobs(self, *opened - 1, target) ? PTXJIT_STATUS_OK
                                                                      : fail_memory(error);
}

/* As a load does with a driver of ptxas's own release. */
static ptxjit_status avoid_newer_ptx(bundle_walk *self, image_choice *choice,
                                     ptxjit_error **error) {
    if (!ptxjit_choice_has_older(choice))
        return PTXJIT_STATUS_OK;
    if (!self->ptxas_limit) {
        ptxjit_ptxas *ptxas = NULL;
        TRY(ptxjit_ptxas_find(self->options, &ptxas, error));
        self->ptxas_limit =
            ptxjit_version_of_toolkit(ptxjit_read_version(span_of(ptxjit_ptxas_version(ptxas))));
        ptxjit_ptxas_free(ptxas);
    }
    choice->rules.max_ptx_version = self->ptxas_limit;
    ptxjit_choice_redo(choice);
    return PTXJIT_STATUS_OK;
}

/* A library may have fatbins for other GPUs, so it is enough that one serves the target. */
static ptxjit_status add_target(bundle_walk *self, const ptxjit_bundle *bundle, ptxjit_arch target,
                                ptxjit_error **error) {
    const ptxjit_options *options = self->options;
    choice_rules rules = ptxjit_rules_of(options, target, FOR_LOADING);
    ptxjit_status status = PTXJIT_STATUS_OK;
    bool served = false, last = false;
    for (size_t fatbin = options->fatbin; status == PTXJIT_STATUS_OK && !last; fatbin++) {
        last = options->has_fatbin || fatbin + 1 >= bundle->fatbins.count;
        image_choice choice = {0};
        status = ptxjit_choice_make(&choice, bundle, fatbin, rules, error);
        if (status == PTXJIT_STATUS_OK)
            status = avoid_newer_ptx(self, &choice, error);
        served |= choice.chosen != NULL;
        if (status == PTXJIT_STATUS_OK && last && !served)
            status = ptxjit_choice_check(&choice, NULL, error);
        else if (status == PTXJIT_STATUS_OK && choice.chosen &&
                 choice.chosen->kind == PTXJIT_IMAGE_KIND_PTX)
            status = add_image(self, choice.chosen, target, error);
        ptxjit_choice_free(&choice);
    }
    return status;
}

static ptxjit_status add_bundle(bundle_walk *self, const ptxjit_bundle *bundle,
                                const ptxjit_arch *targets, size_t target_count,
                                ptxjit_error **error) {
    self->opened = calloc(bundle->images.count + 1, sizeof *self->opened);
    ptxjit_status status = self->opened ? PTXJIT_STATUS_OK : fail_memory(error);
    for (size_t i = 0; status == PTXJIT_STATUS_OK && i < target_count; i++)
        if (!ptxjit_arch_is_among(targets[i], targets, i))
            status = add_target(self, bundle, targets[i], error);
    free(self->opened);
    return status;
}

/* Leaves, to be sought in PTX of any size, the symbols that none of their own size had. */
static bool widen_search(bundle_walk *self) {
    bool any_left = false;
    for (sought_symbol *each = self->sought; each < self->sought + self->sought_count; each++) {
        if (each->found || !each->module_size)
            each->name = NULL;
        each->module_size = 0;
        any_left |= each->name != NULL;
    }
    return any_left;
}

static ptxjit_status add_symbols(bundle_walk *self, const warm_request *request, ptxjit_arch target,
                                 ptxjit_error **error) {
    const wanted_symbols *wanted = request->wanted;
    for (size_t i = 0; i < wanted->count; i++)
        self->sought[i] = (sought_symbol){
            wanted->symbols[i], wanted->module_sizes ? wanted->module_sizes[i] : 0, false};
    do {
        for (size_t i = 0; i < request->bundle_count; i++)
            TRY(add_bundle(self, request->bundles[i], &target, 1, error));
    } while (widen_search(self));
    for (size_t i = 0; wanted->found && i < wanted->count; i++)
        wanted->found[i] |= self->sought[i].found;
    return PTXJIT_STATUS_OK;
}

ptxjit_status ptxjit_warm_plan_make(warm_plan *self, const warm_request *request,
                                    ptxjit_error **error) {
    bundle_walk walk = {.plan = self, .options = request->options};
    const ptxjit_arch *targets = request->targets;
    if (!request->wanted) {
        for (size_t i = 0; i < request->bundle_count; i++)
            TRY(add_bundle(&walk, request->bundles[i], targets, request->target_count, error));
        return PTXJIT_STATUS_OK;
    }
    walk.sought_count = request->wanted->count;
    walk.sought = calloc(walk.sought_count + 1, sizeof *walk.sought);
    ptxjit_status status = walk.sought ? PTXJIT_STATUS_OK : fail_memory(error);
    for (size_t i = 0; status == PTXJIT_STATUS_OK && i < request->target_count; i++)
        if (!ptxjit_arch_is_among(targets[i], targets, i))
            status = add_symbols(&walk, request, targets[i], error);
    free(walk.sought);
    return status;
}

static int largest_first(const void *left, const void *right) {
    const warm_job *a = left, *b = right;
    return (a->size < b->size) - (a->size > b->size);
}

void ptxjit_warm_plan_order(warm_plan *self) {
    if (self->jobs.count)
        qsort(self->jobs.items, self->jobs.count, sizeof *self->jobs.items, largest_first);
}

void ptxjit_warm_plan_free(warm_plan *self) {
    for (size_t i = 0; i < self->programs.count; i++)
        ptxjit_program_free(&self->programs.items[i]);
    free(self->programs.items);
    free(self->jobs.items);
}
