/* The program and its shared objects, as the loader has put them in memory. */
#ifndef PTXJIT_OS_LINUX_LOADED_OBJECT_H
#define PTXJIT_OS_LINUX_LOADED_OBJECT_H

#include "os/compiler.h"

#include <elf.h>

/* Without `segments`, it stands for none. */
typedef struct loaded_object {
    /* As it was opened. The program's is empty. */
    const char *path;
    uintptr_t base;
    const Elf64_Phdr *segments;
    size_t segment_count;
    const Elf64_Dyn *dynamic;
} loaded_object;

/* The first that `matches`, which must not call the loader. */
loaded_object ptxjit_object_find(bool (*matches)(const loaded_object *, const void *data),
                                 const void *data);
loaded_object ptxjit_object_holding(const void *address);
loaded_object ptxjit_object_named(const char *soname);

/* A function that it defines, or NULL. No hook of dlsym has a say in this. */
Elf64_Sym *ptxjit_object_function(const loaded_object *self, const char *name);

/* A word of an object into which the loader puts a symbol's address. */
typedef struct import_slot {
    void **slot;
    const char *name;
    bool is_function;
} import_slot;

/* The first that `matches`, or one without a slot. */
import_slot ptxjit_object_find_import(const loaded_object *self,
                                      bool (*matches)(const import_slot *, const void *),
                                      const void *data);
/* Changes a word of an object's, even one that is read-only. */
bool ptxjit_object_write(const loaded_object *self, void *word, uintptr_t value);

/* It calls nothing, so it works before the C library has started. */
bool ptxjit_has_soname(uintptr_t base, const Elf64_Dyn *dynamic, const char *soname);

#endif
