/* The parts of the 64-bit ELF format that are read here. Windows and macOS have no <elf.h>. */
#ifndef PTXJIT_IMAGE_ELF_FORMAT_H
#define PTXJIT_IMAGE_ELF_FORMAT_H

#include <stdint.h>

/* The names are the specification's, so that a file can have this header and the system's. */
#ifndef ELFMAG
#define ELFMAG "\177ELF"
#define ELF64_ST_BIND(info) ((info) >> 4)
#define ELF64_ST_TYPE(info) ((info)&0xF)

enum {
    SELFMAG = 4,
    EI_CLASS = 4,
    EI_DATA = 5,
    EI_ABIVERSION = 8,
    ELFCLASS64 = 2,
    ELFDATA2LSB = 1,
    ET_REL = 1,
    EM_CUDA = 190,
    SHN_UNDEF = 0,
    SHN_LORESERVE = 0xFF00,
    SHN_XINDEX = 0xFFFF,
    SHT_NULL = 0,
    SHT_PROGBITS = 1,
    SHT_SYMTAB = 2,
    SHT_STRTAB = 3,
    SHT_NOTE = 7,
    SHT_NOBITS = 8,
    SHT_DYNSYM = 11,
    SHT_LOPROC = 0x70000000,
    SHF_ALLOC = 2,
    SHF_EXECINSTR = 4,
    STB_GLOBAL = 1,
    STT_OBJECT = 1,
    STT_FUNC = 2,
    STT_LOPROC = 13,
};

typedef struct Elf64_Ehdr {
    unsigned char e_ident[16];
    uint16_t e_type, e_machine;
    uint32_t e_version;
    uint64_t e_entry, e_phoff, e_shoff;
    uint32_t e_flags;
    uint16_t e_ehsize, e_phentsize, e_phnum, e_shentsize, e_shnum, e_shstrndx;
} Elf64_Ehdr;

typedef struct Elf64_Phdr {
    uint32_t p_type, p_flags;
    uint64_t p_offset, p_vaddr, p_paddr, p_filesz, p_memsz, p_align;
} Elf64_Phdr;

typedef struct Elf64_Shdr {
    uint32_t sh_name, sh_type;
    uint64_t sh_flags, sh_addr, sh_offset, sh_size;
    uint32_t sh_link, sh_info;
    uint64_t sh_addralign, sh_entsize;
} Elf64_Shdr;

typedef struct Elf64_Sym {
    uint32_t st_name;
    unsigned char st_info, st_other;
    uint16_t st_shndx;
    uint64_t st_value, st_size;
} Elf64_Sym;
#endif

#endif
