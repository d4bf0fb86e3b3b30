#include "image/cubin.h"

#include "image/attributes.h"

#include <stdlib.h>

/* NVIDIA's section types. The four that name a state space take no room in the file. */
enum {
    SECTION_INFO = SHT_LOPROC,
    SECTION_GLOBAL = SHT_LOPROC + 0x7,
    SECTION_LOCAL = SHT_LOPROC + 0x9,
    SECTION_SHARED = SHT_LOPROC + 0xA,
    SECTION_RESERVED_SHARED = SHT_LOPROC + 0x15,
    SECTION_COMPAT = SHT_LOPROC + 0x86,
};

/* Bits of st_other. */
enum {
    SYMBOL_KERNEL = 0x10,
    SYMBOL_SPACE = 0xE0,
    SYMBOL_SHARED = 0x40,
};

/* From ABI version 8 on, the architecture lies elsewhere in e_flags, and the toolkit in a note. */
enum {
    NEW_ABI = 8,
    OLD_ACCELERATED = 0x800,
    NEW_ACCELERATED = 0x8,
};

typedef struct reader {
    cubin_outline *out;
    elf_file elf;
    /* For each section, the section of attributes that describes it, or 0. */
    uint32_t *info_of;
    /* What may still be read of names and attributes. Overlapping ones could take for ever. */
    size_t budget;
} reader;

static ptxjit_status spend(reader *self, size_t size, ptxjit_error **error) {
    if (size > self->budget)
        return REFUSE_INPUT(error, self->elf.name, "is damaged: its tables overlap");
    self->budget -= size;
    return PTXJIT_STATUS_OK;
}

static ptxjit_status check_segments(const elf_file *elf, ptxjit_error **error) {
    for (size_t i = 0; i < elf->header.e_phnum; i++) {
        Elf64_Phdr segment;
        if (elf->header.e_phentsize != sizeof segment ||
            !read_record(elf->bytes, elf->header.e_phoff + i * sizeof segment, &segment,
                         sizeof segment) ||
            !slice(elf->bytes, segment.p_offset, segment.p_filesz, &(span){0}))
            return REFUSE_INPUT(
                error, elf->name,
                "is truncated or damaged: segment %zu does not fit in its %zu bytes", i,
                elf->bytes.size);
    }
    return PTXJIT_STATUS_OK;
}

static bool takes_room(uint32_t type) {
    return type != SHT_NULL && type != SHT_NOBITS && type != SECTION_GLOBAL &&
           type != SECTION_LOCAL && type != SECTION_SHARED && type != SECTION_RESERVED_SHARED;
}

static ptxjit_status read_section(reader *self, size_t index, ptxjit_error **error) {
    Elf64_Shdr section = ptxjit_elf_section(&self->elf, index);
    /* NVIDIA's own types of section may link to one that is not there. */
    if (!string_at(self->elf.section_names, section.sh_name) ||
        (section.sh_type < SHT_LOPROC && section.sh_link >= self->elf.section_count))
        return REFUSE_INPUT(error, self->elf.name,
                            "is damaged: section %zu has its name or link out of range", index);
    span contents = {0};
    if (takes_room(section.sh_type))
        TRY(ptxjit_elf_contents(&self->elf, index, &contents, error));
    if (section.sh_type == SECTION_INFO && section.sh_info < self->elf.section_count)
        self->info_of[section.sh_info] = (uint32_t)index;
    if (section.sh_type == SHT_NOTE && !self->out->toolkit) {
        TRY(spend(self, contents.size, error));
        self->out->toolkit = ptxjit_read_version(ptxjit_toolkit_named_in(contents));
    }
    if (section.sh_type == SECTION_COMPAT) {
        TRY(spend(self, contents.size, error));
        if (ptxjit_kernel_attributes_say_accelerated(contents))
            self->out->arch.suffix = 'a';
    }
    return PTXJIT_STATUS_OK;
}

static ptxjit_status add_kernel(reader *self, span name, size_t code, ptxjit_error **error) {
    cubin_outline *out = self->out;
    ptxjit_signature kernel = {.name = name.data, .params_unknown = true};
    if (code < SHN_LORESERVE && code < self->elf.section_count && self->info_of[code]) {
        span attributes;
        TRY(ptxjit_elf_contents(&self->elf, self->info_of[code], &attributes, error));
        TRY(spend(self, attributes.size, error));
        if (!ptxjit_kernel_attributes_describe(attributes, &kernel, &out->memory))
            return fail_memory(error);
    }
    uint32_t *place = ptxjit_name_map_entry(&out->kernel_places, name);
    if (!place || !VECTOR_PUSH(&out->kernels, kernel))
        return fail_memory(error);
    *place = (uint32_t)out->kernels.count - 1;
    return PTXJIT_STATUS_OK;
}

static bool needs_linker(const Elf64_Sym *symbol, span name) {
    return ELF64_ST_BIND(symbol->st_info) == STB_GLOBAL && !span_starts_with(name, ".") &&
           (symbol->st_other & SYMBOL_SPACE) != SYMBOL_SHARED && !ptxjit_is_builtin_name(name);
}

/* A relocatable cubin has a type of its own for them. */
static bool is_variable(const reader *self, const Elf64_Sym *symbol, span name) {
    const char *section = string_at(self->elf.section_names,
                                    ptxjit_elf_section(&self->elf, symbol->st_shndx).sh_name);
    unsigned type = ELF64_ST_TYPE(symbol->st_info);
    return (type == STT_OBJECT || type == STT_LOPROC) && !span_starts_with(name, ".") && section &&
           (strncmp(section, ".nv.global", strlen(".nv.global")) == 0 ||
            strncmp(section, ".nv.constant", strlen(".nv.constant")) == 0);
}

static ptxjit_status read_symbols(reader *self, size_t index, ptxjit_error **error) {
    span table, names;
    TRY(ptxjit_elf_symbols(&self->elf, index, &table, &names, error));
    TRY(spend(self, table.size, error));
    Elf64_Sym symbol;
    for (size_t at = 0; read_record(table, at, &symbol, sizeof symbol); at += sizeof symbol) {
        if (!string_at(names, symbol.st_name))
            return REFUSE_INPUT(error, self->elf.name,
                                "is damaged: the name of symbol %zu is out of range",
                                at / sizeof symbol);
        span name = span_of(names.data + symbol.st_name);
        TRY(spend(self, name.size, error));
        if (symbol.st_shndx == SHN_UNDEF) {
            if (needs_linker(&symbol, name) && !VECTOR_PUSH(&self->out->undefined, name.data))
                return fail_memory(error);
        } else if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_other & SYMBOL_KERNEL) {
            TRY(add_kernel(self, name, symbol.st_shndx, error));
        } else if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC) {
            self->out->has_device_functions = true;
        } else if (is_variable(self, &symbol, name) &&
                   !VECTOR_PUSH(&self->out->variables, name.data)) {
            return fail_memory(error);
        }
    }
    return PTXJIT_STATUS_OK;
}

static ptxjit_status read_tables(reader *self, ptxjit_error **error) {
    TRY(check_segments(&self->elf, error));
    for (size_t i = 0; i < self->elf.section_count; i++)
        TRY(read_section(self, i, error));
    for (size_t i = 0; i < self->elf.section_count; i++)
        if (ptxjit_elf_section(&self->elf, i).sh_type == SHT_SYMTAB)
            TRY(read_symbols(self, i, error));
    return PTXJIT_STATUS_OK;
}

static ptxjit_arch arch_in_header(const Elf64_Ehdr *header) {
    bool new_abi = header->e_ident[EI_ABIVERSION] >= NEW_ABI;
    return (ptxjit_arch){(new_abi ? header->e_flags >> 8 : header->e_flags) & 0xFF,
                         header->e_flags & (new_abi ? NEW_ACCELERATED : OLD_ACCELERATED) ? 'a' : 0};
}

ptxjit_status ptxjit_cubin_read(cubin_outline *self, span bytes, const char *name,
                                ptxjit_error **error) {
    reader reading = {.out = self, .budget = 8 * bytes.size};
    TRY(ptxjit_elf_open(&reading.elf, bytes, name, error));
    if (reading.elf.header.e_machine != EM_CUDA)
        return REFUSE_INPUT(error, name, "is an ELF file, but not a cubin");
    self->arch = arch_in_header(&reading.elf.header);
    self->relocatable = reading.elf.header.e_type == ET_REL;
    if (reading.elf.header.e_ident[EI_ABIVERSION] < NEW_ABI)
        self->toolkit = reading.elf.header.e_version;
    reading.info_of = calloc(reading.elf.section_count + 1, sizeof *reading.info_of);
    ptxjit_status status = reading.info_of ? read_tables(&reading, error) : fail_memory(error);
    free(reading.info_of);
    return status;
}

ptxjit_status ptxjit_cubin_check(span bytes) {
    cubin_outline cubin = {0};
    ptxjit_status status = ptxjit_cubin_read(&cubin, bytes, "", NULL);
    ptxjit_cubin_free(&cubin);
    return status;
}

void ptxjit_cubin_free(cubin_outline *self) {
    free(self->kernels.items);
    free(self->variables.items);
    free(self->undefined.items);
    ptxjit_search_memory_free(&self->kernel_search);
    ptxjit_search_memory_free(&self->variable_search);
    ptxjit_name_map_free(&self->kernel_places);
    ptxjit_arena_free(&self->memory);
    *self = (cubin_outline){0};
}
