/* A choice of image, as people and programs see it. */
#include "ptxjit/selection.h"

#include "base/arch.h"
#include "image/choice.h"

#include <stdlib.h>

struct ptxjit_selection {
    ptxjit_bundle *bundle;
    image_choice choice;
    char *text;
};

void ptxjit_choice_list(text_buffer *out, const image_choice *self) {
    for (size_t i = 0; i < self->count; i++) {
        const char *verdict = &self->images[i] == self->chosen  ? "chosen"
                              : ptxjit_choice_obstacle(self, i) ? "unusable"
                                                                : "passed over";
        ptxjit_text_printf(out, "  image %zu, ", ptxjit_image_index(&self->images[i]));
        ptxjit_image_describe(out, &self->images[i]);
        ptxjit_text_printf(out, ": %s: %s\n", verdict, ptxjit_choice_reason(self, i));
    }
}

static void advise(text_buffer *out, const image_choice *self) {
    /* Where a fitting cubin was ruled out, another would fare no better. */
    bool cubin_would_help = true;
    for (size_t i = 0; i < self->count; i++)
        cubin_would_help &= ptxjit_choice_obstacle(self, i) != self->vetoes[i];
    const char *cubin = &ARCH_NAME(self->rules.target)[strlen("sm_")];
    uint32_t ptx = self->rules.target.number;
    ptxjit_text_printf(out, "build it with `nvcc %s",
                       self->rules.use == FOR_LINKING ? "-rdc=true " : "");
    if (cubin_would_help)
        ptxjit_text_printf(out, "-gencode arch=compute_%s,code=sm_%s`, or with `", cubin, cubin);
    ptxjit_text_printf(
        out, "-gencode arch=compute_%u,code=compute_%u` for PTX that later GPUs can compile too",
        ptx, ptx);
}

ptxjit_status ptxjit_choice_check(const image_choice *self, const ptxjit_error *refusal,
                                  ptxjit_error **error) {
    if (self->chosen)
        return PTXJIT_STATUS_OK;
    text_buffer message = {0};
    text_put(&message, '`');
    ptxjit_fatbin_label(&message, self->bundle, self->fatbin);
    ptxjit_text_printf(&message, "` has no image for %s\n", ARCH_NAME(self->rules.target));
    ptxjit_choice_list(&message, self);
    ptxjit_text_indent(&message, "", ptxjit_error_message(refusal));
    advise(&message, self);
    error_detail detail = *ptxjit_error_detail(refusal);
    detail.status = PTXJIT_STATUS_NO_IMAGE;
    detail.file = self->bundle->name;
    return fail_with(error, &detail, &message);
}

ptxjit_status ptxjit_bundle_select(const ptxjit_bundle *bundle, size_t fatbin, ptxjit_arch target,
                                   const ptxjit_fallback *strategy, ptxjit_selection **out,
                                   ptxjit_error **error) {
    return ptxjit_bundle_select_for_driver(bundle, fatbin, target, strategy, 0, out, error);
}

ptxjit_status ptxjit_bundle_select_for_driver(const ptxjit_bundle *bundle, size_t fatbin,
                                              ptxjit_arch target, const ptxjit_fallback *strategy,
                                              uint32_t max_ptx_version, ptxjit_selection **out,
                                              ptxjit_error **error) {
    REQUIRE_OUT(out);
    REQUIRE(bundle);
    TRY(ptxjit_arch_check_target(target, error));
    ptxjit_fallback checked = PTXJIT_FALLBACK_PREFER_BINARY;
    if (strategy)
        TRY(ptxjit_fallback_try_from(*strategy, &checked, error));
    ptxjit_selection *self = calloc(1, sizeof *self);
    if (!self)
        return fail_memory(error);
    self->bundle = (ptxjit_bundle *)bundle;
    refcount_retain(&self->bundle->owners);

    choice_rules rules = {
        .target = target, .prefer = preference_of(checked), .max_ptx_version = max_ptx_version};
    ptxjit_status status = ptxjit_choice_make(&self->choice, bundle, fatbin, rules, error);
    if (status == PTXJIT_STATUS_OK) {
        text_buffer text = {0};
        ptxjit_choice_list(&text, &self->choice);
        self->text = ptxjit_text_take(&text);
        status = self->text ? PTXJIT_STATUS_OK : fail_memory(error);
    }
    if (status == PTXJIT_STATUS_OK)
        *out = self;
    else
        ptxjit_selection_free(self);
    return status;
}

void ptxjit_selection_free(ptxjit_selection *selection) {
    if (!selection)
        return;
    ptxjit_choice_free(&selection->choice);
    ptxjit_bundle_free(selection->bundle);
    free(selection->text);
    free(selection);
}

const ptxjit_image *ptxjit_selection_chosen(const ptxjit_selection *selection) {
    return selection ? selection->choice.chosen : NULL;
}

ptxjit_status ptxjit_selection_check(const ptxjit_selection *selection, ptxjit_error **error) {
    REQUIRE(selection);
    return ptxjit_choice_check(&selection->choice, NULL, error);
}

const char *ptxjit_selection_text(const ptxjit_selection *selection) {
    return selection ? selection->text : "";
}

size_t ptxjit_selection_count(const ptxjit_selection *selection) {
    return selection ? selection->choice.count : 0;
}

const ptxjit_image *ptxjit_selection_image(const ptxjit_selection *selection, size_t index) {
    return index < ptxjit_selection_count(selection) ? &selection->choice.images[index] : NULL;
}

bool ptxjit_selection_usable(const ptxjit_selection *selection, size_t index) {
    return index < ptxjit_selection_count(selection) &&
           !ptxjit_choice_obstacle(&selection->choice, index);
}

const char *ptxjit_selection_reason(const ptxjit_selection *selection, size_t index) {
    return index < ptxjit_selection_count(selection)
               ? ptxjit_choice_reason(&selection->choice, index)
               : NULL;
}
