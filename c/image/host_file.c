#include "image/host_file.h"

#include "image/elf_file.h"
#include "image/fatbin.h"

static const char linked_section[] = ".nv_fatbin";
static const char relocatable_section[] = "__nv_relfatbin";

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

static ptxjit_status read_sections(ptxjit_bundle *bundle, const host_file *file, const char *wanted,
                                   ptxjit_error **error) {
    size_t count = file->is_for_windows ? file->windows.section_count : file->elf.section_count;
    for (size_t i = 0, total = 0; i < count; i++) {
        span contents = {0};
        TRY(section_if_named(file, i, wanted, &contents, error));
        total += contents.size;
        if (total > file->bytes.size)
            return REFUSE_INPUT(error, file->name, "is damaged: its %s sections overlap", wanted);
        TRY(ptxjit_fatbins_read(bundle, contents, file->member, error));
    }
    return PTXJIT_STATUS_OK;
}

ptxjit_status ptxjit_host_file_read(ptxjit_bundle *bundle, span bytes, const char *name,
                                    const char *member, bundle_use use, ptxjit_error **error) {
    host_file file = {name, member, bytes, .is_for_windows = ptxjit_is_windows_file(bytes)};
    TRY(file.is_for_windows ? ptxjit_windows_open(&file.windows, bytes, name, error)
                            : ptxjit_elf_open(&file.elf, bytes, name, error));
    size_t before = bundle->fatbins.count;
    bool linking = use == FOR_LINKING;
    TRY(read_sections(bundle, &file, linking ? relocatable_section : linked_section, error));
    /* Like nvlink, a link leaves out an archive's members that are whole programs already. */
    if (bundle->fatbins.count > before || (linking && bundle->type == PTXJIT_INPUT_TYPE_LIBRARY))
        return PTXJIT_STATUS_OK;
    return read_sections(bundle, &file, linking ? linked_section : relocatable_section, error);
}
