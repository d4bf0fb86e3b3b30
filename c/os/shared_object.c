#include "os/shared_object.h"

#include <dlfcn.h>
#include <link.h>
#include <stdint.h>

void *ptxjit_shared_object_open(const char *file, text_buffer *why) {
    void *object = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    if (!object) {
        const char *reason = dlerror();
        text_puts(why, reason ? reason : file);
    }
    return object;
}

void *ptxjit_shared_object_symbol(void *object, const char *name) {
    return dlsym(object, name);
}

const char *ptxjit_shared_object_path(void *symbol) {
    Dl_info info;
    return symbol && dladdr(symbol, &info) ? info.dli_fname : NULL;
}

typedef struct address_search {
    uintptr_t address;
    const char *path;
} address_search;

static int search_object(struct dl_phdr_info *object, size_t size, void *data) {
    (void)size;
    address_search *search = data;
    for (size_t i = 0; !search->path && i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            search->address - object->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            search->path = *object->dlpi_name ? object->dlpi_name : OWN_PROGRAM_PATH;
    }
    return search->path != NULL;
}

/* dladdr would also go through every symbol, which takes milliseconds in a large library. */
const char *ptxjit_shared_object_holding(const void *address) {
    address_search search = {(uintptr_t)address, NULL};
    dl_iterate_phdr(search_object, &search);
    return search.path;
}
