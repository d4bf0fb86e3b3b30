/* Telling what a file is, and listing its images. */
#include "image/bundle.h"

#include "image/cubin.h"
#include "image/fatbin.h"
#include "image/host_file.h"
#include "os/file.h"
#include "os/memory.h"

#include <stdlib.h>

ptxjit_input_type ptxjit_input_type_of(span bytes) {
    if (span_starts_with(bytes, FATBIN_MAGIC))
        return PTXJIT_INPUT_TYPE_FATBINARY;
    if (span_starts_with(bytes, ARCHIVE_MAGIC) || span_starts_with(bytes, THIN_ARCHIVE_MAGIC))
        return PTXJIT_INPUT_TYPE_LIBRARY;
    if (!span_starts_with(bytes, ELFMAG))
        return PTXJIT_INPUT_TYPE_PTX;
    uint16_t machine = EM_CUDA;
    read_record(bytes, offsetof(Elf64_Ehdr, e_machine), &machine, sizeof machine);
    return machine == EM_CUDA ? PTXJIT_INPUT_TYPE_CUBIN : PTXJIT_INPUT_TYPE_OBJECT;
}

ptxjit_status ptxjit_request_read(input_request *request, ptxjit_error **error) {
    request->name = request_name(request);
    if (!request->path)
        return PTXJIT_STATUS_OK;
    text_buffer contents = {0};
    ptxjit_status status = ptxjit_file_read(request->path, UINT32_MAX, &contents, error);
    if (status != PTXJIT_STATUS_OK) {
        ptxjit_text_free(&contents);
        return status;
    }
    request->path = NULL;
    request->size = contents.size;
    request->data = request->owned = ptxjit_text_take(&contents);
    return request->owned ? PTXJIT_STATUS_OK : fail_memory(error);
}

bool ptxjit_bundle_add_fatbin(ptxjit_bundle *self, const char *member) {
    return VECTOR_PUSH(&self->fatbins, ((image_range){self->images.count, 0, member}));
}

bool ptxjit_bundle_add_image(ptxjit_bundle *self, ptxjit_image image) {
    image.bundle = self;
    image.fatbin = self->fatbins.count - 1;
    self->fatbins.items[image.fatbin].count++;
    return VECTOR_PUSH(&self->images, image);
}

static ptxjit_status describe_ptx(const ptxjit_bundle *self, ptxjit_image *image,
                                  ptxjit_error **error) {
    ptx_input input = {0};
    input_request request = {
        .name = self->name, .data = self->bytes.data, .size = self->bytes.size, .borrowed = true};
    ptxjit_status status = ptxjit_input_open(&input, &request, error);
    if (status == PTXJIT_STATUS_OK) {
        ptx_header header = ptxjit_header_read(input.file.text);
        image->kind = PTXJIT_IMAGE_KIND_PTX;
        image->arch = header.target;
        image->ptx_version = header.version;
    }
    ptxjit_input_free(&input);
    return status;
}

static ptxjit_status describe_cubin(const ptxjit_bundle *self, ptxjit_image *image,
                                    ptxjit_error **error) {
    cubin_outline cubin = {0};
    ptxjit_status status = ptxjit_cubin_read(&cubin, self->bytes, self->name, error);
    image->kind = PTXJIT_IMAGE_KIND_CUBIN;
    image->arch = cubin.arch;
    ptxjit_cubin_free(&cubin);
    return status;
}

static ptxjit_status list_images(ptxjit_bundle *self, bundle_use use, ptxjit_error **error) {
    self->type = ptxjit_input_type_of(self->bytes);
    if (self->type == PTXJIT_INPUT_TYPE_FATBINARY)
        return ptxjit_fatbins_read(self, self->bytes, "", error);
    if (self->type == PTXJIT_INPUT_TYPE_OBJECT)
        return ptxjit_host_file_read(self, use, error);
    if (self->type == PTXJIT_INPUT_TYPE_LIBRARY)
        return ptxjit_archive_read(self, use, error);

    ptxjit_image image = {
        .stored = self->bytes, .size = self->bytes.size, .name = "", .ptxas_options = ""};
    TRY((self->type == PTXJIT_INPUT_TYPE_PTX ? describe_ptx : describe_cubin)(self, &image, error));
    return ptxjit_bundle_add_fatbin(self, "") && ptxjit_bundle_add_image(self, image)
               ? PTXJIT_STATUS_OK
               : fail_memory(error);
}

static bool keep_input(ptxjit_bundle *self, const input_request *request) {
    self->bytes = (span){request->data, request->size};
    self->copy = request->owned;
    if (!self->copy && !request->borrowed) {
        self->bytes.data = self->copy = ptxjit_memory_copy_text(self->bytes);
        if (!self->copy)
            return false;
    }
    self->name = ptxjit_arena_string(&self->strings, request->name, strlen(request->name));
    return self->name != NULL;
}

ptxjit_status ptxjit_bundle_open(input_request request, bundle_use use, ptxjit_bundle **out,
                                 ptxjit_error **error) {
    TRY(ptxjit_request_read(&request, error));
    ptxjit_bundle *self = calloc(1, sizeof *self);
    if (!self) {
        free(request.owned);
        return fail_memory(error);
    }
    atomic_init(&self->owners, 1);
    ptxjit_status status =
        keep_input(self, &request) ? list_images(self, use, error) : fail_memory(error);
    if (status == PTXJIT_STATUS_OK)
        *out = self;
    else
        ptxjit_bundle_free(self);
    return status;
}

ptxjit_status ptxjit_bundle_new(const void *data, size_t size, const char *name,
                                ptxjit_bundle **out, ptxjit_error **error) {
    REQUIRE_OUT(out);
    REQUIRE(data);
    return ptxjit_bundle_open((input_request){.name = name, .data = data, .size = size},
                              FOR_LOADING, out, error);
}

ptxjit_status ptxjit_bundle_new_borrowed(const void *data, size_t size, const char *name,
                                         ptxjit_bundle **out, ptxjit_error **error) {
    REQUIRE_OUT(out);
    REQUIRE(data);
    return ptxjit_bundle_open(
        (input_request){.name = name, .data = data, .size = size, .borrowed = true}, FOR_LOADING,
        out, error);
}

ptxjit_status ptxjit_bundle_read_file(const char *path, ptxjit_bundle **out, ptxjit_error **error) {
    REQUIRE_OUT(out);
    REQUIRE(path);
    return ptxjit_bundle_open((input_request){.path = path}, FOR_LOADING, out, error);
}

void ptxjit_bundle_free(ptxjit_bundle *bundle) {
    if (!bundle || !refcount_release(&bundle->owners))
        return;
    free(bundle->images.items);
    free(bundle->fatbins.items);
    free(bundle->copy);
    ptxjit_arena_free(&bundle->strings);
    free(bundle);
}

ptxjit_input_type ptxjit_bundle_type(const ptxjit_bundle *bundle) {
    return bundle ? bundle->type : PTXJIT_INPUT_TYPE_PTX;
}

size_t ptxjit_bundle_fatbin_count(const ptxjit_bundle *bundle) {
    return bundle ? bundle->fatbins.count : 0;
}

size_t ptxjit_bundle_image_count(const ptxjit_bundle *bundle) {
    return bundle ? bundle->images.count : 0;
}

const ptxjit_image *ptxjit_bundle_image(const ptxjit_bundle *bundle, size_t index) {
    return index < ptxjit_bundle_image_count(bundle) ? &bundle->images.items[index] : NULL;
}
