#include "image/signatures.h"

#include "base/search.h"

#include <stdlib.h>

bool ptxjit_image_is_readable(const ptxjit_image *image) {
    return (image->kind == PTXJIT_IMAGE_KIND_PTX || image->kind == PTXJIT_IMAGE_KIND_CUBIN) &&
           image->compression != PTXJIT_COMPRESSION_OTHER;
}

ptxjit_status ptxjit_signatures_read(ptxjit_signatures *self, const ptxjit_image *image,
                                     ptxjit_error **error) {
    TRY(ptxjit_extract(image, &self->binary, error));
    if (image->kind != PTXJIT_IMAGE_KIND_PTX)
        return PTXJIT_STATUS_OK;
    text_buffer name = {0};
    ptxjit_fatbin_label(&name, image->bundle, image->fatbin);
    input_request text = {.name = ptxjit_text_view(&name), .size = self->binary.contents.size};
    text.data = text.owned = name.failed ? NULL : ptxjit_text_take(&self->binary.contents);
    ptxjit_status status =
        text.owned ? ptxjit_source_open(&text, &self->source, error) : fail_memory(error);
    ptxjit_text_free(&name);
    return status;
}

void ptxjit_signatures_clear(ptxjit_signatures *self) {
    ptxjit_source_free(self->source);
    ptxjit_extracted_free(&self->binary);
}

bool ptxjit_signatures_any(const ptxjit_signatures *self) {
    if (self->source && !outline_is_complete(&self->source->outline))
        return ptxjit_search(self->source->input.file.text, span_of(".entry")) != NULL;
    return ptxjit_signatures_count(self) > 0;
}

bool ptxjit_signatures_any_code(const ptxjit_signatures *self) {
    if (!self->source)
        return ptxjit_signatures_any(self) || self->binary.cubin.has_device_functions;
    const outline *module = &self->source->outline;
    for (size_t i = 0; i < module->items.count; i++)
        if (module->items.items[i].kind == ITEM_FUNCTION)
            return true;
    return ptxjit_signatures_any(self);
}

ptxjit_status ptxjit_fatbin_has(const ptxjit_bundle *bundle, size_t fatbin, signatures_test *test,
                                bool *found, ptxjit_error **error) {
    image_range range = bundle->fatbins.items[fatbin];
    *found = false;
    /* An architecture guard may leave some images empty. */
    for (size_t i = range.first; !*found && i < range.first + range.count; i++) {
        if (!ptxjit_image_is_readable(&bundle->images.items[i]))
            continue;
        ptxjit_signatures kernels = {0};
        ptxjit_status status = ptxjit_signatures_read(&kernels, &bundle->images.items[i], error);
        *found = test(&kernels);
        ptxjit_signatures_clear(&kernels);
        TRY(status);
    }
    return PTXJIT_STATUS_OK;
}

ptxjit_status ptxjit_image_list_kernels(const ptxjit_image *image, ptxjit_signatures **out,
                                        ptxjit_error **error) {
    REQUIRE_OUT(out);
    REQUIRE(image);
    if (image->kind != PTXJIT_IMAGE_KIND_PTX && image->kind != PTXJIT_IMAGE_KIND_CUBIN)
        return REFUSE_INPUT(error, image->bundle->name, "has neither PTX nor a cubin as image %zu",
                            ptxjit_image_index(image));
    ptxjit_signatures *self = calloc(1, sizeof *self);
    ptxjit_status status = self ? ptxjit_signatures_read(self, image, error) : fail_memory(error);
    if (status == PTXJIT_STATUS_OK && self->source)
        status = ptxjit_source_check_outline(self->source, error);
    if (status == PTXJIT_STATUS_OK)
        *out = self;
    else
        ptxjit_signatures_free(self);
    return status;
}

size_t ptxjit_signatures_count(const ptxjit_signatures *signatures) {
    return !signatures          ? 0
           : signatures->source ? ptxjit_source_kernel_count(signatures->source)
                                : signatures->binary.cubin.kernels.count;
}

const ptxjit_signature *ptxjit_signatures_get(const ptxjit_signatures *signatures, size_t index) {
    if (index >= ptxjit_signatures_count(signatures))
        return NULL;
    return signatures->source ? ptxjit_source_kernel(signatures->source, index)
                              : &signatures->binary.cubin.kernels.items[index];
}

void ptxjit_signatures_free(ptxjit_signatures *signatures) {
    if (signatures)
        ptxjit_signatures_clear(signatures);
    free(signatures);
}
