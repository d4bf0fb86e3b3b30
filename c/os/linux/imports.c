/* A library's imports of the file calls, in its global offset table. */
#include "os/library_watch.h"

#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* Where the library that holds an address has two of its segments. */
typedef struct segments {
    uintptr_t address, base, dynamic, read_only_start, read_only_end;
} segments;

static int find_segments(struct dl_phdr_info *library, size_t size, void *data) {
    (void)size;
    segments found = {((segments *)data)->address, library->dlpi_addr, 0, 0, 0};
    bool holds_address = false;
    for (size_t i = 0; i < library->dlpi_phnum; i++) {
        const Elf64_Phdr *each = &library->dlpi_phdr[i];
        uintptr_t start = found.base + each->p_vaddr;
        holds_address |= each->p_type == PT_LOAD && found.address - start < each->p_memsz;
        if (each->p_type == PT_DYNAMIC)
            found.dynamic = start;
        if (each->p_type == PT_GNU_RELRO) {
            found.read_only_start = start;
            found.read_only_end = start + each->p_memsz;
        }
    }
    if (holds_address)
        *(segments *)data = found;
    return holds_address;
}

static segments segments_around(const void *address) {
    segments found = {.address = (uintptr_t)address};
    dl_iterate_phdr(find_segments, &found);
    return found;
}

static uintptr_t dynamic_value(const segments *library, int64_t tag) {
    for (const Elf64_Dyn *each = (const Elf64_Dyn *)library->dynamic; each && each->d_tag; each++)
        if (each->d_tag == tag)
            return each->d_un.d_ptr;
    return 0;
}

/* glibc adds the base to these, and musl does not. */
static const void *dynamic_table(const segments *library, int64_t tag) {
    uintptr_t value = dynamic_value(library, tag);
    return (const void *)(value < library->base ? library->base + value : value);
}

void **ptxjit_import_find(const void *symbol, const char *name) {
    segments library = segments_around(symbol);
    const Elf64_Rela *calls = dynamic_table(&library, DT_JMPREL);
    const Elf64_Sym *symbols = dynamic_table(&library, DT_SYMTAB);
    const char *names = dynamic_table(&library, DT_STRTAB);
    size_t count = dynamic_value(&library, DT_PLTRELSZ) / sizeof *calls;
    for (size_t i = 0; i < count; i++)
        if (strcmp(names + symbols[ELF64_R_SYM(calls[i].r_info)].st_name, name) == 0)
            return (void **)(library.base + calls[i].r_offset);
    return NULL;
}

bool ptxjit_import_write(void **slot, void *address) {
    segments library = segments_around((const void *)slot);
    uintptr_t size = (uintptr_t)sysconf(_SC_PAGESIZE), page = (uintptr_t)slot & -size;
    bool is_read_only =
        page + size > library.read_only_start && page + size <= library.read_only_end;
    if (is_read_only && mprotect((void *)page, size, PROT_READ | PROT_WRITE) != 0)
        return false;
    __atomic_store_n(slot, address, __ATOMIC_RELEASE);
    return !is_read_only || mprotect((void *)page, size, PROT_READ) == 0;
}

static void free_keeping_errno(text_buffer *text) {
    int failure = text->failed ? ENOMEM : errno;
    ptxjit_text_free(text);
    errno = failure;
}

static int stat_hook(const char *path, struct stat *out) {
    library_watch *watch = ptxjit_current_watch();
    if (!watch)
        return stat(path, out);
    text_buffer answer = {0};
    int result = 0;
    if (ptxjit_watch_consult(watch, path, false, &answer)) {
        *out = (struct stat){.st_mode = S_IFREG | S_IRUSR, .st_size = (off_t)answer.size};
        for (; *path; path++)
            out->st_ino = out->st_ino * 131 + (unsigned char)*path;
    } else {
        result = answer.failed ? -1 : stat(answer.data, out);
    }
    free_keeping_errno(&answer);
    return result;
}

/* What `stat` became in programs for glibc before 2.33. */
static int versioned_stat_hook(int version, const char *path, struct stat *out) {
    (void)version;
    return stat_hook(path, out);
}

static FILE *open_in_memory(span contents) {
    FILE *file = fmemopen(NULL, contents.size + 1, "w+");
    if (file && (fwrite(contents.data, 1, contents.size, file) != contents.size ||
                 fseek(file, 0, SEEK_SET) != 0)) {
        (void)fclose(file);
        return NULL;
    }
    return file;
}

static FILE *fopen_hook(const char *path, const char *mode) {
    library_watch *watch = ptxjit_current_watch();
    if (!watch || mode[0] != 'r')
        return fopen(path, mode);
    text_buffer answer = {0};
    bool is_replaced = ptxjit_watch_consult(watch, path, true, &answer);
    FILE *file = answer.failed ? NULL
                 : is_replaced ? open_in_memory((span){ptxjit_text_view(&answer), answer.size})
                               : fopen(answer.data, mode);
    /* The library would take the file for missing, and go on to another of its name. */
    watch->ran_out_of_memory |=
        !file && (is_replaced || errno == ENOMEM || errno == EMFILE || errno == ENFILE);
    free_keeping_errno(&answer);
    return file;
}

static char *getcwd_hook(char *out, size_t size) {
    const library_watch *watch = ptxjit_current_watch();
    if (!watch || !out)
        return getcwd(out, size);
    size_t needed = (size_t)snprintf(out, size, "%s%s", watch->folder,
                                     watch->tells_true_folder ? "" : WORKING_FOLDER_MARK);
    if (needed >= size) {
        errno = ERANGE;
        return NULL;
    }
    if (needed > 1)
        out[needed - 1] = '\0';
    return out;
}

static char *realpath_hook(const char *path, char *out) {
    const library_watch *watch = ptxjit_current_watch();
    char whole[PATH_MAX];
    bool is_moved =
        watch && path && *path != '/' &&
        (size_t)snprintf(whole, sizeof whole, "%s%s", watch->folder, path) < sizeof whole;
    return realpath(is_moved ? whole : path, out);
}

static const char *ctime_hook(const time_t *time) {
    static _Thread_local char text[32];
    library_watch *watch = ptxjit_current_watch();
    if (!watch || !watch->clock)
        return ctime_r(time, text);
    watch->took_clock = true;
    return watch->clock;
}

#define HOOK(name, function)                                                                       \
    { name, (void (*)(void))(function) }

const import_hook ptxjit_import_hooks[] = {
    HOOK("stat", stat_hook),     HOOK("__xstat", versioned_stat_hook),
    HOOK("fopen", fopen_hook),   HOOK("fopen64", fopen_hook),
    HOOK("getcwd", getcwd_hook), HOOK("realpath", realpath_hook),
    HOOK("ctime", ctime_hook),   {NULL, NULL}};
