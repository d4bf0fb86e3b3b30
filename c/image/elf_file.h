/* The sections of a 64-bit ELF file, whether a cubin or a host's. */
#ifndef PTXJIT_IMAGE_ELF_FILE_H
#define PTXJIT_IMAGE_ELF_FILE_H

#include "image/elf_format.h"
#include "image/read.h"

typedef struct elf_file {
    const char *name;
    span bytes;
    Elf64_Ehdr header;
    size_t section_count;
    span section_names;
} elf_file;

/* Checks the header, the section table, and the table of section names. */
ptxjit_status ptxjit_elf_open(elf_file *self, span bytes, const char *name, ptxjit_error **error);
/* A section's header, which is all zero past the end. */
Elf64_Shdr ptxjit_elf_section(const elf_file *self, size_t index);
ptxjit_status ptxjit_elf_contents(const elf_file *self, size_t index, span *out,
                                  ptxjit_error **error);
/* The same for a string table, which is checked to end in a NUL. */
ptxjit_status ptxjit_elf_strings(const elf_file *self, size_t index, span *out,
                                 ptxjit_error **error);
/* The records of a table of symbols, and the strings that name them. */
ptxjit_status ptxjit_elf_symbols(const elf_file *self, size_t index, span *table, span *names,
                                 ptxjit_error **error);

/* NULL if the offset lies outside the table. */
static inline const char *string_at(span strings, uint32_t offset) {
    return offset < strings.size ? strings.data + offset : NULL;
}

#endif
