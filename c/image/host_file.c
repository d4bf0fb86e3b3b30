#include "image/host_file.h"

#include "image/elf_file.h"
#include "image/fatbin.h"

#include <ar.h>

enum {
    LONGEST_MEMBER_NAME = 255
};

static const char linked_section[] = ".nv_fatbin";
static const char relocatable_section[] = "__nv_relfatbin";

static ptxjit_status read_sections(ptxjit_bundle *bundle, const elf_file *elf, const char *wanted,
                                   const char *member, ptxjit_error **error) {
    size_t total = 0;
    for (size_t i = 0; i < elf->section_count; i++) {
        Elf64_Shdr section = ptxjit_elf_section(elf, i);
        const char *name = string_at(elf->section_names, section.sh_name);
        if (!name || strcmp(name, wanted) != 0 || section.sh_type == SHT_NOBITS)
            continue;
        span contents;
        TRY(ptxjit_elf_contents(elf, i, &contents, error));
        total += contents.size;
        if (total > elf->bytes.size)
            return REFUSE_INPUT(error, elf->name, "is damaged: its %s sections overlap", wanted);
        TRY(ptxjit_fatbins_read(bundle, contents, member, error));
    }
    return PTXJIT_STATUS_OK;
}

static ptxjit_status read_object(ptxjit_bundle *bundle, span bytes, const char *name,
                                 const char *member, bundle_use use, ptxjit_error **error) {
    elf_file elf;
    TRY(ptxjit_elf_open(&elf, bytes, name, error));
    size_t before = bundle->fatbins.count;
    bool linking = use == FOR_LINKING;
    TRY(read_sections(bundle, &elf, linking ? relocatable_section : linked_section, member, error));
    /* Like nvlink, a link leaves out an archive's members that are whole programs already. */
    if (bundle->fatbins.count > before || (linking && bundle->type == PTXJIT_INPUT_TYPE_LIBRARY))
        return PTXJIT_STATUS_OK;
    return read_sections(bundle, &elf, linking ? linked_section : relocatable_section, member,
                         error);
}

ptxjit_status ptxjit_host_file_read(ptxjit_bundle *bundle, bundle_use use, ptxjit_error **error) {
    return read_object(bundle, bundle->bytes, bundle->name, "", use, error);
}

/* UINT64_MAX if the field does not start with a number. */
static uint64_t read_decimal(span field) {
    uint64_t number = 0;
    size_t digits = 0;
    for (; digits < field.size && is_digit(field.data[digits]); digits++)
        number = number * 10 + (uint64_t)(field.data[digits] - '0');
    return digits ? number : UINT64_MAX;
}

/* A name is "sine.o/", or "/12" for the one at that offset in the table of long names. */
static span member_name(span field, span long_names) {
    if (field.data[0] == '/') {
        uint64_t offset = read_decimal(span_skip(field, 1));
        field = offset < long_names.size ? span_skip(long_names, (size_t)offset) : span_of("?");
    }
    size_t size = 0;
    while (size < field.size && size < LONGEST_MEMBER_NAME && field.data[size] != '\n')
        size++;
    while (size && (field.data[size - 1] == ' ' || field.data[size - 1] == '/'))
        size--;
    return (span){field.data, size};
}

static ptxjit_status read_member(ptxjit_bundle *bundle, span contents, span name, bundle_use use,
                                 ptxjit_error **error) {
    const char *member = ptxjit_arena_string(&bundle->strings, name.data, name.size);
    text_buffer label = {0};
    ptxjit_text_printf(&label, "%s(%.*s)", bundle->name, SPAN_FORMAT(name));
    ptxjit_status status =
        member && !label.failed
            ? read_object(bundle, contents, ptxjit_text_view(&label), member, use, error)
            : fail_memory(error);
    ptxjit_text_free(&label);
    return status;
}

ptxjit_status ptxjit_archive_read(ptxjit_bundle *bundle, bundle_use use, ptxjit_error **error) {
    if (span_starts_with(bundle->bytes, THIN_ARCHIVE_MAGIC))
        return REFUSE_INPUT(error, bundle->name,
                            "is a thin archive, which only names its members; give those instead");
    span long_names = {0};
    for (size_t at = SARMAG; at < bundle->bytes.size;) {
        struct ar_hdr header;
        span contents;
        if (!read_record(bundle->bytes, at, &header, sizeof header) ||
            memcmp(header.ar_fmag, ARFMAG, sizeof header.ar_fmag) != 0 ||
            !slice(bundle->bytes, at + sizeof header,
                   read_decimal((span){header.ar_size, sizeof header.ar_size}), &contents))
            return REFUSE_INPUT(error, bundle->name,
                                "is truncated or damaged: no whole member starts at byte %zu", at);
        at += sizeof header + contents.size + contents.size % 2;

        span field = {header.ar_name, sizeof header.ar_name};
        if (span_starts_with(field, "//"))
            long_names = contents;
        else if (span_starts_with(contents, ELFMAG))
            TRY(read_member(bundle, contents, member_name(field, long_names), use, error));
    }
    return PTXJIT_STATUS_OK;
}
