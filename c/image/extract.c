#include "image/extract.h"

#include "base/bytes.h"
#include "os/memory.h"

#include <lz4.h>
#include <zstd.h>
#include <zstd_errors.h>

enum {
    LARGEST_DECOMPRESSED = 1 << 30
};

static ptxjit_status decompress(const ptxjit_image *image, const char *name, char *out, size_t size,
                                ptxjit_error **error) {
    span stored = image->stored;
    bool lz4 = image->compression == PTXJIT_COMPRESSION_LZ4;
    bool whole = false;
    if (lz4) {
        whole = stored.size <= INT32_MAX &&
                LZ4_decompress_safe(stored.data, out, (int)stored.size, (int)size) == (int)size;
    } else {
        size_t result = ZSTD_decompress(out, size, stored.data, stored.size);
        if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
            return fail_memory(error);
        whole = result == size;
    }
    if (!whole)
        return REFUSE_INPUT(error, name,
                            "is damaged: its %s data does not decompress to the %zu bytes declared",
                            lz4 ? "LZ4" : "zstd", size);
    return PTXJIT_STATUS_OK;
}

static ptxjit_status unpack(const ptxjit_image *image, const char *name, extracted_image *out,
                            ptxjit_error **error) {
    bool plain = image->compression == PTXJIT_COMPRESSION_NONE;
    if (image->compression == PTXJIT_COMPRESSION_OTHER)
        return REFUSE_INPUT(error, name, "is scrambled, or compressed in an unknown way");
    uint64_t whole_size = image->group_size ? image->group_size : image->size;
    if (!plain && whole_size > LARGEST_DECOMPRESSED)
        return FAIL(error, PTXJIT_STATUS_LIMIT_EXCEEDED,
                    "`%s` would decompress to %llu bytes, more than the limit of 1 GiB", name,
                    (unsigned long long)whole_size);
    size_t size = (size_t)image->size, room = (plain ? size : (size_t)whole_size) + 1;
    char *data = ptxjit_memory_alloc_large(room);
    if (!data)
        return FAIL(error, PTXJIT_STATUS_OUT_OF_MEMORY,
                    "out of host memory for the %zu bytes of `%s`", room - 1, name);
    out->contents = (text_buffer){.data = data, .size = size, .capacity = room};
    if (!plain)
        TRY(decompress(image, name, data, room - 1, error));
    if (plain || image->group_offset)
        memmove(data, (plain ? image->stored.data : data) + image->group_offset, size);

    if (image->kind == PTXJIT_IMAGE_KIND_PTX)
        out->contents.size = strnlen(data, size);
    if (image->kind == PTXJIT_IMAGE_KIND_CUBIN)
        TRY(ptxjit_cubin_read(&out->cubin, (span){data, size}, name, error));
    return PTXJIT_STATUS_OK;
}

ptxjit_status ptxjit_extract(const ptxjit_image *image, extracted_image *out,
                             ptxjit_error **error) {
    text_buffer name = {0};
    text_puts(&name, image->bundle->name);
    if (image->entry.size || *image->name)
        ptxjit_text_printf(&name, "(image %zu)", ptxjit_image_index(image));
    ptxjit_status status =
        name.failed ? fail_memory(error) : unpack(image, ptxjit_text_view(&name), out, error);
    ptxjit_text_free(&name);
    return status;
}

void ptxjit_extracted_free(extracted_image *self) {
    ptxjit_cubin_free(&self->cubin);
    ptxjit_text_free(&self->contents);
}

ptxjit_status ptxjit_image_extract(const ptxjit_image *image, ptxjit_bytes **out,
                                   ptxjit_error **error) {
    REQUIRE_OUT(out);
    REQUIRE(image);
    extracted_image extracted = {0};
    ptxjit_status status = ptxjit_extract(image, &extracted, error);
    if (status == PTXJIT_STATUS_OK)
        status = ptxjit_bytes_from_text(&extracted.contents, out, error);
    ptxjit_extracted_free(&extracted);
    return status;
}
