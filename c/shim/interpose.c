/*
 * The shim exports none of the driver's names. As the driver is loaded, its table of symbols is
 * made to point at the hooks, so whoever would have found the driver's call finds the hook, and
 * nobody else does. A handle of the shim's works only in the shim's calls, so if one call could get
 * past, no load is taken over.
 */
#include "shim/interpose.h"

#include "base/vector.h"
#include "os/linux/host.h"
#include "os/platform.h"
#include "shim/arrival.h"
#include "shim/helper.h"
#include "shim/no_effect.h"
#include "shim/settings.h"

#include <stdatomic.h>

hooked_calls ptxjit_next;

/* These two change only under the loader's lock, while the program has no hook. */
static loaded_object driver;
static bool has_missed_a_place;
/* cuGetProcAddress has given a form of this call that is not hooked, or NULL. */
static const char *_Atomic unknown_form;

/* A thread that was cancelled half-way would leave a unit claimed for ever. */
#define DEFINE_ENTRY(field, symbol, since, parameters, arguments)                                  \
    static cu_result enter_##field parameters {                                                    \
        if (ptxjit_driver_forked())                                                                \
            return ptxjit_next.field arguments;                                                    \
        int before = ptxjit_cancellation_put_off();                                                \
        cu_result result = ptxjit_hook_##field arguments;                                          \
        ptxjit_cancellation_restore(before);                                                       \
        return result;                                                                             \
    }
HOOKED_CALLS(DEFINE_ENTRY)

typedef struct hook {
    const char *symbol;
    int since;
    void *next;
    void (*entry)(void);
} hook;

#define HOOK_ROW(field, symbol, since, parameters, arguments)                                      \
    {#symbol, since, (void *)&ptxjit_next.field, (void (*)(void))enter_##field},
static const hook hooks[] = {HOOKED_CALLS(HOOK_ROW)};
#define FOR_EACH_HOOK(call)                                                                        \
    for (const hook *(call) = hooks; (call) < hooks + COUNT_OF(hooks); (call)++)

static void *address_at(const void *function_pointer) {
    void *address = NULL;
    memcpy((void *)&address, function_pointer, sizeof address);
    return address;
}

static void *entry_of(const hook *call) {
    return address_at((const void *)&call->entry);
}

/* The driver's own function, though its symbol may point at a hook. */
static void *find_in_driver(void *unused, const char *name) {
    (void)unused;
    const Elf64_Sym *symbol = ptxjit_object_function(&driver, name);
    void *address = symbol ? (void *)(driver.base + symbol->st_value) : NULL;
    FOR_EACH_HOOK (call)
        if (address == entry_of(call))
            return address_at(call->next);
    return address;
}

static void redirect(const loaded_object *owner, void *word, uintptr_t value) {
    has_missed_a_place |= !ptxjit_object_write(owner, word, value);
}

static bool redirect_import(const import_slot *each, const void *owner) {
    if (each->name[0] != 'c' || each->name[1] != 'u')
        return false;
    FOR_EACH_HOOK (call)
        if (strcmp(each->name, call->symbol) == 0 && *each->slot &&
            *each->slot == address_at(call->next))
            redirect(owner, (void *)each->slot, (uintptr_t)entry_of(call));
    return false;
}

/* Those that were loaded along with the driver are linked to it already. */
static bool redirect_imports(const loaded_object *each, const void *unused) {
    (void)unused;
    if (each->dynamic != driver.dynamic)
        ptxjit_object_find_import(each, redirect_import, each);
    return false;
}

/* Another object may have come to the place of one that was closed. */
static bool is_hooked_driver(const loaded_object *each, const void *unused) {
    (void)unused;
    if (each->dynamic != driver.dynamic)
        return false;
    FOR_EACH_HOOK (call) {
        const Elf64_Sym *symbol = ptxjit_object_function(each, call->symbol);
        if (symbol)
            return (void *)(each->base + symbol->st_value) == entry_of(call);
    }
    return false;
}

/*
 * A program may try several drivers and close those that fail, and one may load another. But once
 * the core's table is filled, that stands for the first.
 */
void ptxjit_on_driver_arrival(const loaded_object *arriving) {
    if (ptxjit_shim_is_disabled() || ptxjit_driver_release() ||
        ptxjit_object_find(is_hooked_driver, NULL).segments)
        return;
    const char *missing = ptxjit_missing_libc_function();
    if (missing) {
        ptxjit_note_old_libc(missing);
        return;
    }
    driver = *arriving;
    has_missed_a_place = false;
    FOR_EACH_HOOK (call) {
        void *own = find_in_driver(NULL, call->symbol);
        memcpy(call->next, (void *)&own, sizeof own);
        if (own)
            redirect(&driver, &ptxjit_object_function(&driver, call->symbol)->st_value,
                     (uintptr_t)entry_of(call) - driver.base);
    }
    ptxjit_object_find(redirect_imports, NULL);
}

void ptxjit_on_process_end(bool may_speak) {
    if (driver.segments)
        ptxjit_helpers_end();
    if (may_speak)
        ptxjit_note_end(driver.segments != NULL);
}

/* cuGetProcAddress takes a name without its version suffix. */
static bool is_form_of(const char *symbol, const char *name) {
    size_t size = strlen(name);
    return strncmp(symbol, name, size) == 0 && (!symbol[size] || symbol[size] == '_');
}

/* A driver that only forwards, as on WSL2, gives the addresses of the one behind it. */
static bool is_same_call(const hook *call, const char *name, void *given, uint64_t flags) {
    void *own = address_at(call->next), *behind = NULL;
    if (!own || given == own || given == entry_of(call))
        return own != NULL;
    cu_result result = ptxjit_next.address
                           ? ptxjit_next.address(name, &behind, call->since, flags, &(unsigned){0})
                           : ptxjit_next.address_v1(name, &behind, call->since, flags);
    return result == CU_OK && given == behind;
}

#define SYMBOL_ROW(field, symbol, since, parameters, arguments) #symbol,

static void check_unhooked(const char *name, int version) {
    enum {
        FIRST_WITH_64_BIT_ADDRESSES = 3020
    };
    static const char *const symbols[] = {HANDLE_CALLS(SYMBOL_ROW)};
    for (size_t i = 0; version >= FIRST_WITH_64_BIT_ADDRESSES && i < COUNT_OF(symbols); i++)
        if (is_form_of(symbols[i], name))
            unknown_form = symbols[i];
}

static cu_result put_hook_in(cu_result result, const char *name, void **out, int version,
                             uint64_t flags) {
    if (result != CU_OK || !*out)
        return result;
    FOR_EACH_HOOK (call) {
        if (is_form_of(call->symbol, name) && is_same_call(call, name, *out, flags)) {
            *out = entry_of(call);
            return result;
        }
    }
    check_unhooked(name, version);
    return result;
}

cu_result ptxjit_hook_address_v1(const char *name, void **out, int version, uint64_t flags) {
    cu_result result = ptxjit_next.address_v1(name, out, version, flags);
    /* Only a runtime wants the private calls, and the later runtimes ask in the newer way. */
    if (result == CU_OK && strcmp(name, "cuGetExportTable") == 0)
        ptxjit_note_old_runtime();
    return put_hook_in(result, name, out, version, flags);
}

cu_result ptxjit_hook_address(const char *name, void **out, int version, uint64_t flags,
                              unsigned *found) {
    return put_hook_in(ptxjit_next.address(name, out, version, flags, found), name, out, version,
                       flags);
}

ptxjit_status ptxjit_shim_join_driver(ptxjit_error **error) {
    if (has_missed_a_place)
        return FAIL(error, PTXJIT_STATUS_OPTION_CONFLICT,
                    "the system does not let the shim stand in for every call");
    if (unknown_form)
        return FAIL(error, PTXJIT_STATUS_OPTION_CONFLICT,
                    "the program has a form of %s that the shim does not know", unknown_form);
    return ptxjit_driver_bind(find_in_driver, NULL, DRIVER_FILE, error);
}
