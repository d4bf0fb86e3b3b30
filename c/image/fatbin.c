#include "image/fatbin.h"

enum {
    FORMAT_VERSION = 1,
    ALIGNMENT = 8,

    KIND_PTX = 1,
    KIND_CUBIN = 2,
    KIND_NVVM = 8,

    FLAG_LZ4 = 0x2000,
    FLAG_ZSTD = 0x8000,
    FLAGS_OLD_COMPRESSION = 0x5000,
    FLAG_SCRAMBLED = 0x10000,
    FLAG_ACCELERATED = 0x100000,
    FLAG_FAMILY = 0x200000,
};

typedef struct fatbin_header {
    char magic[4];
    uint16_t version;
    uint16_t header_size;
    uint64_t entries_size;
} fatbin_header;

/* Where a string lies, counted from the start of its entry. */
typedef struct string_place {
    uint32_t offset;
    uint32_t size;
} string_place;

typedef struct entry_header {
    uint16_t kind;
    uint16_t version;
    uint32_t header_size;
    uint64_t padded_size;
    uint32_t compressed_size;
    /* Where the string_place of the options lies, or 0. */
    uint32_t options_offset;
    uint16_t minor;
    uint16_t major;
    uint32_t arch;
    string_place name;
    uint64_t flags;
    uint64_t key;
    uint64_t uncompressed_size;
} entry_header;

static ptxjit_image_kind kind_in(const entry_header *entry) {
    return entry->kind == KIND_PTX     ? PTXJIT_IMAGE_KIND_PTX
           : entry->kind == KIND_CUBIN ? PTXJIT_IMAGE_KIND_CUBIN
           : entry->kind == KIND_NVVM  ? PTXJIT_IMAGE_KIND_NVVM
                                       : PTXJIT_IMAGE_KIND_OTHER;
}

static ptxjit_compression compression_in(const entry_header *entry) {
    switch (entry->flags & (FLAG_LZ4 | FLAG_ZSTD | FLAGS_OLD_COMPRESSION | FLAG_SCRAMBLED)) {
    case 0:
        return PTXJIT_COMPRESSION_NONE;
    case FLAG_LZ4:
        return PTXJIT_COMPRESSION_LZ4;
    case FLAG_ZSTD:
        return PTXJIT_COMPRESSION_ZSTD;
    default:
        return PTXJIT_COMPRESSION_OTHER;
    }
}

/* A copy without padding. NULL if memory ran out. */
static const char *keep_string(ptxjit_bundle *bundle, span text) {
    text.size = strnlen(text.data, text.size);
    while (text.size && text.data[0] == ' ')
        text = span_skip(text, 1);
    while (text.size && text.data[text.size - 1] == ' ')
        text.size--;
    return text.size ? ptxjit_arena_string(&bundle->strings, text.data, text.size) : "";
}

/* Takes one entry off the front of `entries`. */
static ptxjit_status read_entry(ptxjit_bundle *bundle, span *entries, const char *member,
                                ptxjit_error **error) {
    entry_header entry;
    ptxjit_image image = {0};
    if (!read_record(*entries, 0, &entry, sizeof entry) || entry.header_size < sizeof entry ||
        !slice(*entries, 0, entry.header_size, &image.entry) ||
        !slice(*entries, entry.header_size, entry.padded_size, &image.stored))
        return REFUSE_INPUT(error, bundle->name, "is damaged: image %zu does not fit in its fatbin",
                            bundle->images.count);
    *entries = span_skip(*entries, image.entry.size + image.stored.size);

    image.kind = kind_in(&entry);
    image.arch.number = entry.arch;
    image.arch.suffix = entry.flags & FLAG_ACCELERATED ? 'a' : entry.flags & FLAG_FAMILY ? 'f' : 0;
    image.compression = compression_in(&entry);
    bool compressed = image.compression != PTXJIT_COMPRESSION_NONE && entry.compressed_size;
    image.size = compressed ? entry.uncompressed_size : entry.padded_size;
    bool is_ptx = image.kind == PTXJIT_IMAGE_KIND_PTX;
    image.ptx_version = is_ptx ? entry.major * 10U + entry.minor : 0;

    string_place place = {0};
    span name, options;
    if ((compressed && !slice(image.stored, 0, entry.compressed_size, &image.stored)) ||
        (is_ptx && entry.options_offset &&
         !read_record(image.entry, entry.options_offset, &place, sizeof place)) ||
        !slice(image.entry, place.offset, place.size, &options) ||
        !slice(image.entry, entry.name.offset, entry.name.size, &name))
        return REFUSE_INPUT(error, bundle->name,
                            "is damaged: image %zu has a size or an offset out of range",
                            bundle->images.count);
    image.name = name.size ? keep_string(bundle, name) : member;
    image.ptxas_options = keep_string(bundle, options);
    return image.name && image.ptxas_options && ptxjit_bundle_add_image(bundle, image)
               ? PTXJIT_STATUS_OK
               : fail_memory(error);
}

/* Takes one fatbin off the front of `bytes`. */
static ptxjit_status read_fatbin(ptxjit_bundle *bundle, span *bytes, const char *member,
                                 ptxjit_error **error) {
    size_t offset = (size_t)(bytes->data - bundle->bytes.data);
    if (!span_starts_with(*bytes, FATBIN_MAGIC))
        return REFUSE_INPUT(error, bundle->name, "is damaged: no fatbin starts at byte %zu",
                            offset);
    fatbin_header header;
    span entries;
    if (!read_record(*bytes, 0, &header, sizeof header) || header.header_size < sizeof header ||
        !slice(*bytes, header.header_size, header.entries_size, &entries))
        return REFUSE_INPUT(error, bundle->name,
                            "is truncated or damaged: the fatbin at byte %zu does not fit in the "
                            "%zu bytes that are left",
                            offset, bytes->size);
    if (header.version != FORMAT_VERSION)
        return REFUSE_INPUT(error, bundle->name, "has a fatbin of the unknown format version %u",
                            header.version);
    *bytes = span_skip(*bytes, header.header_size + entries.size);
    if (!ptxjit_bundle_add_fatbin(bundle, member))
        return fail_memory(error);
    while (entries.size)
        TRY(read_entry(bundle, &entries, member, error));
    return PTXJIT_STATUS_OK;
}

size_t ptxjit_fatbin_size(const void *fatbin) {
    fatbin_header header;
    memcpy(&header, fatbin, sizeof header);
    return header.header_size + header.entries_size;
}

ptxjit_status ptxjit_fatbins_read(ptxjit_bundle *bundle, span bytes, const char *member,
                                  ptxjit_error **error) {
    while (bytes.size) {
        if (bytes.data[0])
            TRY(read_fatbin(bundle, &bytes, member, error));
        else
            bytes = span_skip(bytes, 1);
    }
    return PTXJIT_STATUS_OK;
}

bool ptxjit_fatbin_wrap(text_buffer *out, span entry, span contents) {
    static const char zeros[ALIGNMENT] = {0};
    entry_header plain;
    memcpy(&plain, entry.data, sizeof plain);
    size_t padding = ALIGNMENT - contents.size % ALIGNMENT;
    /* PTX needs at least one NUL. */
    if (plain.kind != KIND_PTX)
        padding %= ALIGNMENT;
    plain.padded_size = contents.size + padding;
    plain.compressed_size = 0;
    plain.uncompressed_size = 0;
    plain.flags &= ~(uint64_t)(FLAG_LZ4 | FLAG_ZSTD);

    fatbin_header header = {.version = FORMAT_VERSION,
                            .header_size = sizeof header,
                            .entries_size = entry.size + plain.padded_size};
    memcpy(header.magic, FATBIN_MAGIC, sizeof header.magic);
    ptxjit_text_reserve(out, sizeof header + header.entries_size);
    text_append(out, (span){(const char *)&header, sizeof header});
    text_append(out, (span){(const char *)&plain, sizeof plain});
    text_append(out, span_skip(entry, sizeof plain));
    text_append(out, contents);
    text_append(out, (span){zeros, padding});
    return !out->failed;
}
