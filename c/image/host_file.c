#include "image/host_file.h"

#include "image/elf_file.h"
#include "image/fatbin.h"

static const char linked_section[] = ".nv_fatbin";
static const char relocatable_section[] = "__nv_relfatbin";
/* The start of the name of a function that each piece calls, and that the device link defines. */
static const char piece_registration[] = REGISTRATION "LinkedBinary";

typedef struct host_file {
    const char *name;
    const char *member;
    span bytes;
    bool is_for_windows;
    elf_file elf;
    windows_file windows;
} host_file;

/* Leaves `out` empty if the section has another name. */
static ptxjit_status section_if_named(const host_file *self, size_t index, const char *wanted,
                                      span *out, ptxjit_error **error) {
    if (self->is_for_windows)
        return ptxjit_windows_section_if_named(&self->windows, index, wanted, out, error);
    Elf64_Shdr section = ptxjit_elf_section(&self->elf, index);
    const char *name = string_at(self->elf.section_names, section.sh_name);
    if (!name || strcmp(name, wanted) != 0 || section.sh_type == SHT_NOBITS)
        return PTXJIT_STATUS_OK;
    return ptxjit_elf_contents(&self->elf, index, out, error);
}

static size_t section_count(const host_file *self) {
    return self->is_for_windows ? self->windows.section_count : self->elf.section_count;
}

/* Empty for code, for fatbins, and for what a running program cannot see. */
static span data_of(const host_file *self, size_t index) {
    span data = {0}, fatbins = {0};
    section_if_named(self, index, linked_section, &fatbins, NULL);
    section_if_named(self, index, relocatable_section, &fatbins, NULL);
    if (fatbins.size)
        return data;
    if (self->is_for_windows)
        return ptxjit_windows_data(&self->windows, index);
    Elf64_Shdr section = ptxjit_elf_section(&self->elf, index);
    const char *name = string_at(self->elf.section_names, section.sh_name);
    if ((section.sh_flags & (SHF_ALLOC | SHF_EXECINSTR)) == SHF_ALLOC &&
        (section.sh_type == SHT_PROGBITS || section.sh_type == SHT_STRTAB) &&
        !(name && span_starts_with(span_of(name), ".eh_frame")))
        ptxjit_elf_contents(&self->elf, index, &data, NULL);
    return data;
}

static bool note_data(ptxjit_bundle *bundle, const host_file *file) {
    size_t first = bundle->data.count, total = 0;
    for (size_t i = 0; i < section_count(file); i++) {
        span data = data_of(file, i);
        total += data.size;
        if (data.size && !VECTOR_PUSH(&bundle->data, data))
            return false;
    }
    if (section_count(file) && total <= file->bytes.size)
        return true;
    /* There are no sections, or they overlap. */
    bundle->data.count = first;
    return VECTOR_PUSH(&bundle->data, file->bytes);
}

static bool table_has_symbol(const elf_file *elf, size_t section, const char *start,
                             bool is_defined) {
    span table = {0}, names = {0};
    if (ptxjit_elf_symbols(elf, section, &table, &names, NULL) != PTXJIT_STATUS_OK)
        return false;
    Elf64_Sym symbol;
    for (size_t at = 0; read_record(table, at, &symbol, sizeof symbol); at += sizeof symbol) {
        const char *name = string_at(names, symbol.st_name);
        if (name && (symbol.st_shndx != SHN_UNDEF) == is_defined &&
            strncmp(name, start, strlen(start)) == 0)
            return true;
    }
    return false;
}

static bool has_symbol_in(const host_file *self, uint32_t table_type, const char *start,
                          bool is_defined) {
    for (size_t i = 0; !self->is_for_windows && i < section_count(self); i++)
        if (ptxjit_elf_section(&self->elf, i).sh_type == table_type)
            return table_has_symbol(&self->elf, i, start, is_defined);
    return false;
}

/* A stripped library has only the second table. */
static bool awaits_device_link(const host_file *self) {
    return has_symbol_in(self, SHT_SYMTAB, piece_registration, false) ||
           has_symbol_in(self, SHT_DYNSYM, piece_registration, false);
}

/* GCC keeps the fatbin in its own form until the link, and only the symbols can be read. */
static bool has_code_under_host_lto(const host_file *self) {
    for (size_t i = 0, total = 0; !self->is_for_windows && i < section_count(self); i++) {
        const char *name =
            string_at(self->elf.section_names, ptxjit_elf_section(&self->elf, i).sh_name);
        span symbols = {0};
        if (name && span_starts_with(span_of(name), ".gnu.lto_.symtab"))
            ptxjit_elf_contents(&self->elf, i, &symbols, NULL);
        total += symbols.size;
        if (symbols.size && total <= self->bytes.size && span_contains(symbols, REGISTRATION))
            return has_symbol_in(self, SHT_SYMTAB, "__gnu_lto_slim", true);
    }
    return false;
}

static ptxjit_status read_sections(ptxjit_bundle *bundle, const host_file *file, const char *wanted,
                                   ptxjit_error **error) {
    for (size_t i = 0, total = 0; i < section_count(file); i++) {
        span contents = {0};
        TRY(section_if_named(file, i, wanted, &contents, error));
        total += contents.size;
        if (total > file->bytes.size)
            return REFUSE_INPUT(error, file->name, "is damaged: its %s sections overlap", wanted);
        size_t fatbin = bundle->fatbins.count;
        TRY(ptxjit_fatbins_read(bundle, contents, file->member, error));
        for (; fatbin < bundle->fatbins.count; fatbin++)
            bundle->fatbins.items[fatbin].is_piece = wanted == relocatable_section;
    }
    return PTXJIT_STATUS_OK;
}

static bool has_pieces(const host_file *self) {
    span pieces = {0};
    for (size_t i = 0; i < section_count(self) && !pieces.size; i++)
        if (section_if_named(self, i, relocatable_section, &pieces, NULL) != PTXJIT_STATUS_OK)
            return true;
    return pieces.size > 0;
}

static ptxjit_status list_code(ptxjit_bundle *bundle, const host_file *file, ptxjit_error **error) {
    if (!note_data(bundle, file) ||
        (has_code_under_host_lto(file) && !ptxjit_bundle_note_hidden_code(bundle, file->name)))
        return fail_memory(error);
    size_t first = bundle->fatbins.count;
    TRY(read_sections(bundle, file, linked_section, error));
    if (bundle->fatbins.count == first)
        return read_sections(bundle, file, relocatable_section, error);
    if (bundle->type == PTXJIT_INPUT_TYPE_LIBRARY &&
        !ptxjit_bundle_search(bundle, file->bytes, span_of(piece_registration)))
        for (size_t i = first; i < bundle->fatbins.count; i++)
            bundle->fatbins.items[i].is_ordinary = true;
    if (!has_pieces(file))
        return PTXJIT_STATUS_OK;
    named_bytes later = {ptxjit_arena_strdup(&bundle->strings, file->name), file->member,
                         file->bytes};
    return later.name && VECTOR_PUSH(&bundle->files_with_pieces, later) ? PTXJIT_STATUS_OK
                                                                        : fail_memory(error);
}

static ptxjit_status open_file(host_file *self, named_bytes file, ptxjit_error **error) {
    *self = (host_file){file.name, file.member, file.bytes,
                        .is_for_windows = ptxjit_is_windows_file(file.bytes)};
    return self->is_for_windows ? ptxjit_windows_open(&self->windows, file.bytes, file.name, error)
                                : ptxjit_elf_open(&self->elf, file.bytes, file.name, error);
}

ptxjit_status ptxjit_host_files_add_pieces(ptxjit_bundle *bundle, ptxjit_error **error) {
    for (size_t i = 0; i < bundle->files_with_pieces.count; i++) {
        host_file file;
        size_t first = bundle->fatbins.count;
        TRY(open_file(&file, bundle->files_with_pieces.items[i], error));
        TRY(read_sections(bundle, &file, relocatable_section, error));
        bundle->piece_count += bundle->fatbins.count - first;
        bool are_spares = !awaits_device_link(&file);
        for (; first < bundle->fatbins.count; first++)
            bundle->fatbins.items[first].is_spare = are_spares;
    }
    return PTXJIT_STATUS_OK;
}

ptxjit_status ptxjit_host_file_read(ptxjit_bundle *bundle, span bytes, const char *name,
                                    const char *member, bundle_use use, ptxjit_error **error) {
    host_file file;
    TRY(open_file(&file, (named_bytes){name, member, bytes}, error));
    if (use == FOR_LISTING)
        return list_code(bundle, &file, error);
    size_t before = bundle->fatbins.count;
    bool linking = use == FOR_LINKING;
    TRY(read_sections(bundle, &file, linking ? relocatable_section : linked_section, error));
    /* Like nvlink, a link leaves out an archive's members that are whole programs already. */
    if (bundle->fatbins.count > before || (linking && bundle->type == PTXJIT_INPUT_TYPE_LIBRARY))
        return PTXJIT_STATUS_OK;
    return read_sections(bundle, &file, linking ? linked_section : relocatable_section, error);
}
