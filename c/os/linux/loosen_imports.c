/*
 * loosen_imports FILE, a tool of the build. The loader ends a program whose preloaded library needs
 * what its C library lacks, and the shim is preloaded into every child. So this edits the linked
 * shim to demand nothing that an old glibc or musl does not have. No linker has an option for that.
 */
#include <elf.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define GLIBC_VERSION "GLIBC_2."

enum {
    /* Older versions stay, since without one `realpath` and others get their 2002 behaviour. */
    NEWEST_VERSION_KEPT = 17,
    NO_VERSION = 1
};

typedef struct shared_object {
    char *bytes;
    const char *names;
    Elf64_Sym *symbols;
    Elf64_Half *versions;
    size_t symbol_count;
    Elf64_Verneed *needs;
    Elf64_Dyn *dynamic;
} shared_object;

static shared_object read_sections(char *bytes) {
    shared_object self = {.bytes = bytes};
    const Elf64_Ehdr *header = (Elf64_Ehdr *)bytes;
    const Elf64_Shdr *sections = (Elf64_Shdr *)(bytes + header->e_shoff);
    for (const Elf64_Shdr *each = sections; each < sections + header->e_shnum; each++) {
        void *contents = bytes + each->sh_offset;
        if (each->sh_type == SHT_DYNSYM) {
            self.symbols = contents;
            self.symbol_count = each->sh_size / sizeof *self.symbols;
            self.names = bytes + sections[each->sh_link].sh_offset;
        }
        self.versions = each->sh_type == SHT_GNU_versym ? contents : self.versions;
        self.needs = each->sh_type == SHT_GNU_verneed ? contents : self.needs;
        self.dynamic = each->sh_type == SHT_DYNAMIC ? contents : self.dynamic;
    }
    return self;
}

static void *follow(void *entry, Elf64_Word offset) {
    return offset ? (char *)entry + offset : NULL;
}

#define FOR_EACH_FILE(file, self)                                                                  \
    for (Elf64_Verneed * (file) = (self)->needs; (file); (file) = follow(file, (file)->vn_next))
#define FOR_EACH_VERSION(version, file)                                                            \
    for (Elf64_Vernaux * (version) = follow(file, (file)->vn_aux); (version);                      \
         (version) = follow(version, (version)->vna_next))

static bool is_too_new(const shared_object *self, const Elf64_Vernaux *version) {
    const char *name = self->names + version->vna_name;
    return strncmp(name, GLIBC_VERSION, strlen(GLIBC_VERSION)) == 0 &&
           strtol(name + strlen(GLIBC_VERSION), NULL, 10) > NEWEST_VERSION_KEPT;
}

/* musl stands in for every file of glibc's but this one. */
static bool is_loader(const shared_object *self, Elf64_Xword name) {
    return strncmp(self->names + name, "ld-linux", strlen("ld-linux")) == 0;
}

static const Elf64_Vernaux *old_version_of(const shared_object *self, Elf64_Verneed *file) {
    FOR_EACH_VERSION (version, file)
        if (!is_too_new(self, version))
            return version;
    return NULL;
}

/* A demand that has to go is turned into a repeat of one that stays, which moves nothing. */
static void drop_version(const shared_object *self, Elf64_Vernaux *version,
                         const Elf64_Vernaux *staying) {
    for (size_t i = 0; i < self->symbol_count; i++)
        if (self->versions[i] == version->vna_other)
            self->versions[i] = NO_VERSION;
    version->vna_name = staying->vna_name;
    version->vna_hash = staying->vna_hash;
}

static bool loosen(const shared_object *self) {
    Elf64_Verneed *libc = NULL;
    FOR_EACH_FILE (file, self)
        libc = strcmp(self->names + file->vn_file, "libc.so.6") == 0 ? file : libc;
    if (!libc || !old_version_of(self, libc))
        return false;
    FOR_EACH_FILE (file, self) {
        bool goes = is_loader(self, file->vn_file) || !old_version_of(self, file);
        const Elf64_Vernaux *staying = old_version_of(self, goes ? libc : file);
        FOR_EACH_VERSION (version, file)
            if (goes || is_too_new(self, version))
                drop_version(self, version, staying);
        file->vn_file = goes ? libc->vn_file : file->vn_file;
    }
    for (Elf64_Dyn *each = self->dynamic; each->d_tag; each++)
        if (each->d_tag == DT_NEEDED && is_loader(self, each->d_un.d_val))
            each->d_un.d_val = libc->vn_file;
    for (Elf64_Sym *each = self->symbols + 1; each < self->symbols + self->symbol_count; each++)
        if (each->st_shndx == SHN_UNDEF)
            each->st_info = (unsigned char)ELF64_ST_INFO(STB_WEAK, ELF64_ST_TYPE(each->st_info));
    return true;
}

int main(int argc, char **argv) {
    int file = argc == 2 ? open(argv[1], O_RDWR) : -1;
    size_t size = (size_t)lseek(file, 0, SEEK_END);
    char *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE, file, 0);
    shared_object self = bytes == MAP_FAILED ? (shared_object){0} : read_sections(bytes);
    if (self.symbols && self.versions && self.dynamic && loosen(&self) &&
        lseek(file, 0, SEEK_SET) == 0 && write(file, bytes, size) == (ssize_t)size)
        return 0;
    (void)fputs("loosen_imports: it takes one writable shared object that needs glibc\n", stderr);
    return 1;
}
