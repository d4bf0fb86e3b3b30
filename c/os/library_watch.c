#include "os/library_watch.h"

#include "base/vector.h"
#include "os/platform.h"
#include "os/thread.h"

enum {
    MOST_HOOKS = 8,
    MOST_LIBRARIES = 16
};

/* The imports are put back once no thread watches, so that no hook outlives this code. */
typedef struct hooked_library {
    const void *symbol;
    size_t watchers;
    void **slots[MOST_HOOKS];
    void *originals[MOST_HOOKS];
} hooked_library;

static os_mutex lock = OS_MUTEX_INIT;
static hooked_library libraries[MOST_LIBRARIES];
static _Thread_local library_watch *current;

library_watch *ptxjit_current_watch(void) {
    return current;
}

bool ptxjit_watch_consult(library_watch *self, const char *path, bool is_opened, text_buffer *out) {
    size_t size = strlen(self->folder);
    if (strncmp(path, self->folder, size) == 0 &&
        span_starts_with(span_of(path + size), WORKING_FOLDER_MARK))
        path += size + strlen(WORKING_FOLDER_MARK);
    bool is_replaced = self->notice(self->data, path, is_opened, out);
    if (!is_replaced) {
        out->size = 0;
        ptxjit_text_printf(out, "%s%s", path_has_root(path) || !*path ? "" : self->folder, path);
    }
    ptxjit_text_view(out);
    self->ran_out_of_memory |= out->failed;
    return is_replaced;
}

static void *hook_address(size_t index) {
    void *address = NULL;
    memcpy((void *)&address, (const void *)&ptxjit_import_hooks[index].hook, sizeof address);
    return address;
}

/* NULL if too many are being watched. */
static hooked_library *hook(const void *symbol) {
    hooked_library *self = NULL;
    for (hooked_library *each = libraries; each < libraries + MOST_LIBRARIES; each++)
        if (each->watchers ? each->symbol == symbol : !self)
            self = each;
    if (!self || self->watchers++)
        return self;
    self->symbol = symbol;
    for (size_t i = 0; ptxjit_import_hooks[i].name; i++) {
        if ((self->slots[i] = ptxjit_import_find(symbol, ptxjit_import_hooks[i].name))) {
            self->originals[i] = *self->slots[i];
            ptxjit_import_write(self->slots[i], hook_address(i));
        }
    }
    return self;
}

/* False if a hook was not in place, as when a second copy of ptxjit has put its own there. */
static bool unhook(hooked_library *self) {
    bool were_in_place = true;
    self->watchers--;
    for (size_t i = 0; ptxjit_import_hooks[i].name; i++) {
        if (self->slots[i] && *self->slots[i] != hook_address(i))
            were_in_place = false;
        else if (self->slots[i] && !self->watchers)
            ptxjit_import_write(self->slots[i], self->originals[i]);
    }
    return were_in_place;
}

bool ptxjit_library_watch(library_watch *self, const void *symbol, void (*run)(void *),
                          void *argument) {
    mutex_lock(&lock);
    hooked_library *library = hook(symbol);
    mutex_unlock(&lock);
    current = self;
    run(argument);
    current = NULL;
    mutex_lock(&lock);
    bool saw_all = library && unhook(library);
    mutex_unlock(&lock);
    return saw_all;
}
