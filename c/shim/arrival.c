/*
 * All of the shim that runs in a program without CUDA. That may have any C library, or a sanitizer
 * that has not started yet, so until the driver is there it calls next to nothing.
 */
#include "shim/arrival.h"

#include "os/linux/unseen_child.h"
#include "os/platform.h"

#include <errno.h>
#include <link.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

/* glibc's list of loaded objects. NVIDIA's driver runs on no other C library. */
#pragma weak _r_debug

/* The loader runs start-up code on one thread at a time, and so guards these. */
static const struct link_map *last_at_start;
static struct {
    const struct link_map *object;
    const void *dynamic;
} last_seen;
/* The process that started with the shim, or loaded the driver since. */
static _Atomic pid_t own_process;

UNSANITIZED static void tell_if_driver(const struct link_map *object) {
    if (!ptxjit_has_soname(object->l_addr, object->l_ld, DRIVER_FILE))
        return;
    own_process = getpid();
    loaded_object driver = ptxjit_object_holding(object->l_ld);
    if (driver.segments)
        ptxjit_on_driver_arrival(&driver);
}

/*
 * The start-up code of every shared object calls this first, if anyone defines it, for gprof. By
 * then all that are being loaded together are linked, and the first to call has them all looked at.
 */
/* NOLINTNEXTLINE(bugprone-reserved-identifier): the C library's own name */
UNSANITIZED EXPORTED void __gmon_start__(void) {
    uintptr_t caller = (uintptr_t)__builtin_extract_return_addr(__builtin_return_address(0));
    const struct link_map *first_new = &_r_debug ? _r_debug.r_map : NULL, *starting = NULL;
    bool is_past_start = !last_at_start;
    const struct link_map *last = NULL;
    for (const struct link_map *each = first_new; each; each = each->l_next) {
        if (each->l_addr <= caller && caller < (uintptr_t)each->l_ld)
            starting = each;
        /* Outside dlopen the loader holds no lock, so the rest of the list may be changing. */
        if (starting && !is_past_start)
            return;
        is_past_start |= each == last_at_start;
        if (each == last_seen.object && each->l_ld == last_seen.dynamic)
            first_new = each->l_next;
        last = each;
    }
    if (!last)
        return;
    last_at_start = last_at_start ? last_at_start : last;
    last_seen.object = last;
    last_seen.dynamic = last->l_ld;
    for (const struct link_map *each = first_new; each; each = each->l_next)
        tell_if_driver(each);
    /* One that was closed and opened again may have come back to the same place. */
    if (starting)
        tell_if_driver(starting);
}

UNSANITIZED __attribute__((constructor)) static void note_the_process(void) {
    own_process = getpid();
    if (!&_r_debug || !ptxjit_unseen_may_be_inherited() || ptxjit_missing_libc_function())
        return;
    int before = errno;
    ptxjit_unseen_collect_inherited();
    errno = before;
}

/* A forked child has nothing to say of its parent's driver, and its locks may be held. */
UNSANITIZED __attribute__((destructor)) static void tell_of_the_end(void) {
    if (&_r_debug)
        ptxjit_on_process_end(own_process == getpid());
}

static bool is_unresolved(const import_slot *each, const void *unused) {
    (void)unused;
    return each->is_function && !*each->slot;
}

/* The build has made each import optional, and has them all resolved at the start. */
const char *ptxjit_missing_libc_function(void) {
    loaded_object shim = ptxjit_object_holding((const void *)&last_at_start);
    return ptxjit_object_find_import(&shim, is_unresolved, NULL).name;
}

/* A program built with AddressSanitizer would refuse to start behind any preloaded library. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier): the sanitizer's own name */
UNSANITIZED EXPORTED const char *__asan_default_options(void) {
    return "verify_asan_link_order=0";
}
