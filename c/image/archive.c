#include "image/archive.h"

#include "image/fatbin.h"
#include "image/host_file.h"
#include "syntax/not_ptx.h"

#define HEADER_END "`\n"

enum {
    LONGEST_MEMBER_NAME = 255
};

typedef struct member_header {
    char name[16];
    char unused[32];
    char size[10];
    char end[2];
} member_header;

typedef struct archive_member {
    span name;
    span contents;
} archive_member;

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
    if (span_starts_with(field, "/")) {
        uint64_t offset = read_decimal(span_skip(field, 1));
        field = offset < long_names.size ? span_skip(long_names, (size_t)offset) : span_of("?");
    }
    size_t size = 0;
    while (size < field.size && size < LONGEST_MEMBER_NAME && field.data[size] != '\n' &&
           field.data[size])
        size++;
    while (size && (field.data[size - 1] == ' ' || field.data[size - 1] == '/'))
        size--;
    return (span){field.data, size};
}

/* BSD writes "#1/12" for a name in the first 12 bytes of the contents. */
static archive_member name_member(span field, span contents, span long_names) {
    uint64_t size = span_starts_with(field, "#1/") ? read_decimal(span_skip(field, 3)) : UINT64_MAX;
    if (size > contents.size)
        return (archive_member){member_name(field, long_names), contents};
    return (archive_member){member_name((span){contents.data, (size_t)size}, long_names),
                            span_skip(contents, (size_t)size)};
}

/* Under -flto Clang writes bitcode, of which only the symbols can be read. */
static bool is_bitcode_with_device_code(const ptxjit_bundle *bundle, span contents) {
    return span_starts_with(contents, BITCODE_MAGIC) &&
           ptxjit_bundle_search(bundle, contents, span_of(REGISTRATION));
}

static ptxjit_status read_contents(ptxjit_bundle *bundle, span contents, const char *label,
                                   const char *member, bundle_use use, ptxjit_error **error) {
    if (span_starts_with(contents, BITCODE_MAGIC))
        return ptxjit_bundle_note_hidden_code(bundle, label) ? PTXJIT_STATUS_OK
                                                             : fail_memory(error);
    switch (ptxjit_input_type_of(contents)) {
    case PTXJIT_INPUT_TYPE_OBJECT:
        return ptxjit_host_file_read(bundle, contents, label, member, use, error);
    case PTXJIT_INPUT_TYPE_FATBINARY:
        return ptxjit_fatbins_read(bundle, contents, member, error);
    default:
        return ptxjit_bundle_add_bare(bundle, contents, label, member, error);
    }
}

static ptxjit_status read_member(ptxjit_bundle *bundle, archive_member member, bundle_use use,
                                 ptxjit_error **error) {
    const char *name = ptxjit_arena_string(&bundle->strings, member.name.data, member.name.size);
    text_buffer label = {0};
    ptxjit_text_printf(&label, "%s(%.*s)", bundle->name, SPAN_FORMAT(member.name));
    ptxjit_status status =
        name && !label.failed
            ? read_contents(bundle, member.contents, ptxjit_text_view(&label), name, use, error)
            : fail_memory(error);
    ptxjit_text_free(&label);
    return status;
}

static const char *why_unreadable(span contents) {
    return span_starts_with(contents, ARCHIVE_MAGIC)
               ? "is an archive itself; unpack the outer one first"
               : ptxjit_unreadable_format(contents);
}

static bool may_hold_code(span contents) {
    return ptxjit_input_type_of(contents) != PTXJIT_INPUT_TYPE_PTX ||
           ptxjit_input_starts_like_ptx(contents);
}

/* The tables of symbols are called "/", "/SYM64/" and the like. */
static bool is_table(span field) {
    return field.data[0] == '/' && !is_digit(field.data[1]);
}

ptxjit_status ptxjit_archive_read(ptxjit_bundle *bundle, bundle_use use, ptxjit_error **error) {
    if (ptxjit_unreadable_format(bundle->bytes))
        return REFUSE_INPUT(error, bundle->name, "%s", ptxjit_unreadable_format(bundle->bytes));
    span long_names = {0};
    archive_member unreadable = {0};
    for (size_t at = strlen("!<arch>\n"); at < bundle->bytes.size;) {
        member_header header;
        span contents, field = {bundle->bytes.data + at, sizeof header.name};
        if (!read_record(bundle->bytes, at, &header, sizeof header) ||
            memcmp(header.end, HEADER_END, sizeof header.end) != 0 ||
            !slice(bundle->bytes, at + sizeof header,
                   read_decimal((span){header.size, sizeof header.size}), &contents))
            return REFUSE_INPUT(error, bundle->name,
                                "is truncated or damaged: no whole member starts at byte %zu", at);
        at += sizeof header + contents.size + contents.size % 2;
        if (span_starts_with(field, "//"))
            long_names = contents;
        if (is_table(field))
            continue;
        archive_member member = name_member(field, contents, long_names);
        if (why_unreadable(member.contents))
            unreadable = member;
        if (why_unreadable(member.contents) ? is_bitcode_with_device_code(bundle, member.contents)
                                            : may_hold_code(member.contents))
            TRY(read_member(bundle, member, use, error));
        ptxjit_bundle_move_on(bundle, field.data, contents.data + contents.size);
    }
    /* To say that it holds no device code would be a guess. */
    if (!bundle->images.count && unreadable.contents.size)
        return REFUSE_INPUT(error, bundle->name, "is an archive whose member `%.*s` %s",
                            SPAN_FORMAT(unreadable.name), why_unreadable(unreadable.contents));
    return PTXJIT_STATUS_OK;
}
