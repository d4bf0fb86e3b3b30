#include "cache/warm_plan.h"

#include "image/choice.h"

#include <stdlib.h>

static bool add_job(warm_plan *self, uint32_t place, uint32_t unit, ptxjit_arch target) {
    const program *code = &self->programs.items[place];
    warm_job job = {place, unit, ptxjit_arch_to_compile(code->arch, target), 0};
    return ptxjit_unit_measure(program_units(code), unit, &job.size) &&
           VECTOR_PUSH(&self->jobs, job);
}

static uint32_t item_wanted(const warm_plan *self, const program *code, size_t index) {
    return ptxjit_outline_exported_item(&code->source->outline,
                                        span_of(self->wanted->symbols[index]));
}

static bool is_wanted(const warm_plan *self, const program *code) {
    for (size_t i = 0; self->wanted && i < self->wanted->count; i++)
        if (item_wanted(self, code, i) != NO_INDEX)
            return true;
    return !self->wanted;
}

static bool add_jobs(warm_plan *self, uint32_t place, ptxjit_arch target) {
    const program *code = &self->programs.items[place];
    const partition *units = program_units(code);
    bool *chosen = calloc(units->units.count + 1, sizeof *chosen), added = chosen != NULL;
    for (size_t i = 0; added && self->wanted && i < self->wanted->count; i++) {
        uint32_t index = item_wanted(self, code, i);
        if (index != NO_INDEX && self->wanted->found)
            self->wanted->found[i] = true;
        if (index != NO_INDEX && unit_of_item(units, index) != NO_INDEX)
            chosen[unit_of_item(units, index)] = true;
    }
    for (uint32_t unit = 0; added && unit < units->units.count; unit++)
        if (chosen[unit] || !self->wanted)
            added = add_job(self, place, unit, target);
    free(chosen);
    return added;
}

typedef struct bundle_walk {
    warm_plan *plan;
    const ptxjit_options *options;
    /* For each image, 1 + its place among the programs, or 0, or NO_INDEX if it is not wanted. */
    uint32_t *opened;
} bundle_walk;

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
        if (is_wanted(work, code)) {
            TRY(ptxjit_program_partition(code, error));
        } else {
            ptxjit_program_free(&work->programs.items[--work->programs.count]);
            *opened = NO_INDEX;
        }
    }
    return *opened == NO_INDEX || add_jobs(work, *opened - 1, target) ? PTXJIT_STATUS_OK
                                                                      : fail_memory(error);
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
        served |= choice.chosen != NULL;
        if (status == PTXJIT_STATUS_OK && last && !served)
            status = ptxjit_choice_check(&choice, NULL, error);
        else if (choice.chosen && choice.chosen->kind == PTXJIT_IMAGE_KIND_PTX)
            status = add_image(self, choice.chosen, target, error);
        ptxjit_choice_free(&choice);
    }
    return status;
}

ptxjit_status ptxjit_warm_plan_add(warm_plan *self, const ptxjit_bundle *bundle,
                                   const ptxjit_arch *targets, size_t target_count,
                                   const ptxjit_options *options, ptxjit_error **error) {
    bundle_walk walk = {self, options, calloc(bundle->images.count + 1, sizeof *walk.opened)};
    ptxjit_status status = walk.opened ? PTXJIT_STATUS_OK : fail_memory(error);
    for (size_t i = 0; status == PTXJIT_STATUS_OK && i < target_count; i++)
        if (!ptxjit_arch_is_among(targets[i], targets, i))
            status = add_target(&walk, bundle, targets[i], error);
    free(walk.opened);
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
