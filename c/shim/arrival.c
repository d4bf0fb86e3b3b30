/*
 * All of the shim that runs in a program without CUDA. That may have any C library, or a sanitizer
 * that has not started yet, so until the driver is there it calls nothing.
 */
#include "shim/arrival.h"

#include "os/platform.h"

#include <link.h>

#define EXPORTED __attribute__((visibility("default")))

/* glibc's list of loaded objects. NVIDIA's driver runs on no other C library. */
#pragma weak _r_debug

UNSANITIZED static const struct link_map *first_object(void) {
    return &_r_debug ? _r_debug.r_map : NULL;
}

UNSANITIZED static bool is_driver(const struct link_map *object) {
    return ptxjit_has_soname(object->l_addr, object->l_ld, DRIVER_FILE);
}

/* The start-up code of every shared object calls this first, if anyone defines it, for gprof. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier): the C library's own name */
UNSANITIZED EXPORTED void __gmon_start__(void) {
    void *caller = __builtin_extract_return_addr(__builtin_return_address(0));
    const struct link_map *starting = NULL;
    for (const struct link_map *each = first_object(); each; each = each->l_next)
        if (each->l_addr <= (uintptr_t)caller && (!starting || each->l_addr > starting->l_addr))
            starting = each;
    if (!starting || !is_driver(starting))
        return;
    loaded_object object = ptxjit_object_holding(caller);
    if (object.dynamic == starting->l_ld)
        ptxjit_on_driver_arrival(&object);
}

UNSANITIZED __attribute__((destructor)) static void tell_of_the_end(void) {
    const struct link_map *each = first_object();
    while (each && !is_driver(each))
        each = each->l_next;
    if (each)
        ptxjit_on_process_end();
}

static bool is_unresolved(const import *each, const void *unused) {
    (void)unused;
    return each->is_function && !*each->slot;
}

/* The build has made each import optional, and has them all resolved at the start. */
const char *ptxjit_missing_libc_function(void) {
    static const char in_the_shim = 0;
    loaded_object shim = ptxjit_object_holding(&in_the_shim);
    return ptxjit_object_find_import(&shim, is_unresolved, NULL).name;
}

/* A program built with AddressSanitizer would refuse to start behind any preloaded library. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier): the sanitizer's own name */
UNSANITIZED EXPORTED const char *__asan_default_options(void) {
    return "verify_asan_link_order=0";
}
