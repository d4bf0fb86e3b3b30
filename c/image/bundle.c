/* Telling what a file is, and listing its images. */
#include "image/bundle.h"

#include "base/search.h"
#include "image/archive.h"
#include "image/cubin.h"
#include "image/fatbin.h"
#include "image/host_file.h"
#include "image/plain_ptx.h"
#include "os/file.h"
#include "os/memory.h"
#include "syntax/not_ptx.h"

#include <stdlib.h>

enum {
    MOST_MAPPED_AT_ONCE = 16 << 20
};

ptxjit_input_type ptxjit_input_type_of(span bytes) {
    if (span_starts_with(bytes, FATBIN_MAGIC))
        return PTXJIT_INPUT_TYPE_FATBINARY;
    if (span_starts_with(bytes, ARCHIVE_MAGIC) || span_starts_with(bytes, THIN_ARCHIVE_MAGIC))
        return PTXJIT_INPUT_TYPE_LIBRARY;
    if (ptxjit_is_windows_file(bytes))
        return PTXJIT_INPUT_TYPE_OBJECT;
    if (!span_starts_with(bytes, ELFMAG))
        return PTXJIT_INPUT_TYPE_PTX;
    uint16_t machine = EM_CUDA;
    read_record(bytes, offsetof(Elf64_Ehdr, e_machine), &machine, sizeof machine);
    return machine == EM_CUDA ? PTXJIT_INPUT_TYPE_CUBIN : PTXJIT_INPUT_TYPE_OBJECT;
}

ptxjit_input_type ptxjit_input_get_type(const void *start, size_t size) {
    return ptxjit_input_type_of((span){start, start ? size : 0});
}

ptxjit_status ptxjit_input_check_start(const void *start, size_t size, const char *name,
                                       size_t *limit, ptxjit_error **error) {
    REQUIRE(start);
    REQUIRE(limit);
    *limit = UINT32_MAX;
    if (ptxjit_input_get_type(start, size) != PTXJIT_INPUT_TYPE_PTX &&
        !ptxjit_unreadable_format((span){start, size}))
        return PTXJIT_STATUS_OK;
    return ptxjit_input_judge_text(start, size, request_name(&(input_request){.name = name}), limit,
                                   error);
}

ptxjit_status ptxjit_request_read(input_request *request, ptxjit_error **error) {
    request->name = request_name(request);
    if (!request->path)
        return PTXJIT_STATUS_OK;
    text_buffer contents = {0};
    ptxjit_status status =
        ptxjit_file_read_judged(request->path, ptxjit_input_check_start, &contents, error);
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
    return VECTOR_PUSH(&self->fatbins,
                       ((image_range){.first = self->images.count, .member = member}));
}

bool ptxjit_bundle_add_image(ptxjit_bundle *self, ptxjit_image image) {
    image.bundle = self;
    image.fatbin = self->fatbins.count - 1;
    self->fatbins.items[image.fatbin].count++;
    return VECTOR_PUSH(&self->images, image);
}

static ptxjit_status describe_ptx(ptxjit_image *image, const char *name, ptxjit_error **error) {
    ptx_input input = {0};
    input_request request = {
        .name = name, .data = image->stored.data, .size = image->stored.size, .borrowed = true};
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

static ptxjit_status describe_cubin(ptxjit_image *image, const char *name, ptxjit_error **error) {
    cubin_outline cubin = {0};
    ptxjit_status status = ptxjit_cubin_read(&cubin, image->stored, name, error);
    image->kind = PTXJIT_IMAGE_KIND_CUBIN;
    image->arch = cubin.arch;
    ptxjit_cubin_free(&cubin);
    return status;
}

ptxjit_status ptxjit_bundle_add_bare(ptxjit_bundle *self, span bytes, const char *name,
                                     const char *member, ptxjit_error **error) {
    ptxjit_image image = {.stored = bytes, .size = bytes.size, .name = member, .ptxas_options = ""};
    TRY((span_starts_with(bytes, ELFMAG) ? describe_cubin : describe_ptx)(&image, name, error));
    return ptxjit_bundle_add_fatbin(self, member) && ptxjit_bundle_add_image(self, image)
               ? PTXJIT_STATUS_OK
               : fail_memory(error);
}

bool ptxjit_bundle_note_hidden_code(ptxjit_bundle *self, const char *name) {
    self->hidden_code = ptxjit_arena_strdup(&self->strings, name);
    return self->hidden_code != NULL;
}

ptxjit_status ptxjit_bundle_refuse_hidden_code(const ptxjit_bundle *self, ptxjit_error **error) {
    if (!self->hidden_code)
        return PTXJIT_STATUS_OK;
    return REFUSE_INPUT(error, self->hidden_code,
                        "was built with -flto, which hides its device code until it is linked");
}

void ptxjit_bundle_move_on(const ptxjit_bundle *self, const char *from, const char *to) {
    if (self->is_mapped &&
        (uintptr_t)from / MOST_MAPPED_AT_ONCE != (uintptr_t)to / MOST_MAPPED_AT_ONCE)
        ptxjit_file_drop_pages(self->bytes);
}

const char *ptxjit_bundle_search(const ptxjit_bundle *self, span bytes, span word) {
    for (; bytes.size > MOST_MAPPED_AT_ONCE + word.size;
         bytes = span_skip(bytes, MOST_MAPPED_AT_ONCE)) {
        const char *found =
            ptxjit_search((span){bytes.data, MOST_MAPPED_AT_ONCE + word.size}, word);
        if (found)
            return found;
        ptxjit_bundle_move_on(self, bytes.data, bytes.data + MOST_MAPPED_AT_ONCE);
    }
    return bytes.size ? ptxjit_search(bytes, word) : NULL;
}

static ptxjit_status list_images(ptxjit_bundle *self, bundle_use use, ptxjit_error **error) {
    self->type = ptxjit_input_type_of(self->bytes);
    if (use == FOR_PLAIN_PTX)
        return ptxjit_plain_ptx_read(self, self->bytes, error);
    if (self->type == PTXJIT_INPUT_TYPE_FATBINARY)
        return ptxjit_fatbins_read(self, self->bytes, "", error);
    if (self->type == PTXJIT_INPUT_TYPE_OBJECT)
        TRY(ptxjit_host_file_read(self, self->bytes, self->name, "", use, error));
    else if (self->type == PTXJIT_INPUT_TYPE_LIBRARY)
        TRY(ptxjit_archive_read(self, use, error));
    else
        return ptxjit_bundle_add_bare(self, self->bytes, self->name, "", error);
    TRY(ptxjit_host_files_add_pieces(self, error));
    return self->images.count ? PTXJIT_STATUS_OK : ptxjit_bundle_refuse_hidden_code(self, error);
}

static bool keep_input(ptxjit_bundle *self, const input_request *request) {
    self->bytes = (span){request->data, request->size};
    self->copy = request->owned;
    if (!self->copy && !request->borrowed) {
        self->bytes.data = self->copy = ptxjit_memory_copy_text(self->bytes);
        if (!self->copy)
            return false;
    }
    self->name = ptxjit_arena_strdup(&self->strings, request->name);
    return self->name != NULL;
}

/* Takes over the request's own or mapped bytes, whatever the result. */
static ptxjit_status open_bytes(input_request request, bool is_mapped, bundle_use use,
                                ptxjit_bundle **out, ptxjit_error **error) {
    ptxjit_bundle *self = calloc(1, sizeof *self);
    if (!self) {
        free(request.owned);
        ptxjit_file_unmap((span){request.data, is_mapped ? request.size : 0});
        return fail_memory(error);
    }
    atomic_init(&self->owners, 1);
    self->is_mapped = is_mapped;
    ptxjit_status status =
        keep_input(self, &request) ? list_images(self, use, error) : fail_memory(error);
    if (status == PTXJIT_STATUS_OK)
        *out = self;
    else
        ptxjit_bundle_free(self);
    return status;
}

ptxjit_status ptxjit_bundle_open(input_request request, bundle_use use, ptxjit_bundle **out,
                                 ptxjit_error **error) {
    TRY(ptxjit_request_read(&request, error));
    return open_bytes(request, false, use, out, error);
}

ptxjit_status ptxjit_bundle_new(const void *data, size_t size, const char *name,
                                ptxjit_bundle **out, ptxjit_error **error) {
    REQUIRE_OUT(out);
    REQUIRE(data);
    return ptxjit_bundle_open((input_request){.name = name, .data = data, .size = size},
                              FOR_LISTING, out, error);
}

ptxjit_status ptxjit_bundle_new_borrowed(const void *data, size_t size, const char *name,
                                         ptxjit_bundle **out, ptxjit_error **error) {
    REQUIRE_OUT(out);
    REQUIRE(data);
    return ptxjit_bundle_open(
        (input_request){.name = name, .data = data, .size = size, .borrowed = true}, FOR_LISTING,
        out, error);
}

ptxjit_status ptxjit_bundle_read_file(const char *path, ptxjit_bundle **out, ptxjit_error **error) {
    REQUIRE_OUT(out);
    REQUIRE(path);
    return ptxjit_bundle_open((input_request){.path = path}, FOR_LISTING, out, error);
}

ptxjit_status ptxjit_bundle_map_file(const char *path, const char *name, ptxjit_bundle **out,
                                     ptxjit_error **error) {
    REQUIRE_OUT(out);
    REQUIRE(path);
    span bytes;
    TRY(ptxjit_file_map(path, &bytes, error));
    input_request request = {
        .name = name ? name : path, .data = bytes.data, .size = bytes.size, .borrowed = true};
    return open_bytes(request, true, FOR_LISTING, out, error);
}

void ptxjit_bundle_free(ptxjit_bundle *bundle) {
    if (!bundle || !refcount_release(&bundle->owners))
        return;
    ptxjit_bundle *embedded = bundle->embedded;
    /* It shares our mapping. */
    if (embedded)
        embedded->is_mapped = false;
    ptxjit_bundle_free(embedded);
    free(bundle->data.items);
    free(bundle->files_with_pieces.items);
    free(bundle->images.items);
    free(bundle->fatbins.items);
    free(bundle->copy);
    if (bundle->is_mapped)
        ptxjit_file_unmap(bundle->bytes);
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
