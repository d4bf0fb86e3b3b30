#include "image/elf_file.h"

Elf64_Shdr ptxjit_elf_section(const elf_file *self, size_t index) {
    Elf64_Shdr section = {0};
    if (index < self->section_count)
        read_record(self->bytes, self->header.e_shoff + index * sizeof section, &section,
                    sizeof section);
    return section;
}

ptxjit_status ptxjit_elf_contents(const elf_file *self, size_t index, span *out,
                                  ptxjit_error **error) {
    Elf64_Shdr section = ptxjit_elf_section(self, index);
    if (!slice(self->bytes, section.sh_offset, section.sh_size, out))
        return REFUSE_INPUT(error, self->name,
                            "is truncated or damaged: section %zu does not fit in its %zu bytes",
                            index, self->bytes.size);
    return PTXJIT_STATUS_OK;
}

ptxjit_status ptxjit_elf_strings(const elf_file *self, size_t index, span *out,
                                 ptxjit_error **error) {
    TRY(ptxjit_elf_contents(self, index, out, error));
    if (!out->size || out->data[out->size - 1])
        return REFUSE_INPUT(error, self->name, "is damaged: section %zu is not a string table",
                            index);
    return PTXJIT_STATUS_OK;
}

ptxjit_status ptxjit_elf_open(elf_file *self, span bytes, const char *name, ptxjit_error **error) {
    *self = (elf_file){.name = name, .bytes = bytes};
    const Elf64_Ehdr *header = &self->header;
    if (!read_record(bytes, 0, &self->header, sizeof self->header))
        return REFUSE_INPUT(error, name, "is truncated: %zu bytes cannot hold an ELF header",
                            bytes.size);
    if (!span_starts_with(bytes, ELFMAG) || header->e_ident[EI_CLASS] != ELFCLASS64 ||
        header->e_ident[EI_DATA] != ELFDATA2LSB)
        return REFUSE_INPUT(error, name, "is not a 64-bit little-endian ELF file");
    if (!header->e_shoff)
        return REFUSE_INPUT(error, name, "has no section table, by which device code is found");
    if (header->e_shentsize != sizeof(Elf64_Shdr))
        return REFUSE_INPUT(error, name, "is damaged: its section headers have the wrong size");

    /* Numbers too large for the header are kept in section 0. */
    Elf64_Shdr first = {0};
    bool fits = read_record(bytes, header->e_shoff, &first, sizeof first);
    uint64_t count = header->e_shnum ? header->e_shnum : first.sh_size;
    if (!fits || count > (bytes.size - header->e_shoff) / sizeof first)
        return REFUSE_INPUT(
            error, name, "is truncated or damaged: its section table does not fit in its %zu bytes",
            bytes.size);
    self->section_count = (size_t)count;
    return ptxjit_elf_strings(self,
                              header->e_shstrndx == SHN_XINDEX ? first.sh_link : header->e_shstrndx,
                              &self->section_names, error);
}

ptxjit_status ptxjit_elf_symbols(const elf_file *self, size_t index, span *table, span *names,
                                 ptxjit_error **error) {
    TRY(ptxjit_elf_contents(self, index, table, error));
    return ptxjit_elf_strings(self, ptxjit_elf_section(self, index).sh_link, names, error);
}
