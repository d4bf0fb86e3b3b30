/*
 * dlsym, which gives a program the shim's hooks. Sanitizers and allocators call it before they can
 * serve any other call, so for a name that is not the driver's it uses nothing of theirs.
 */
#include "shim/interpose.h"

#include <dlfcn.h>

#define UNINSTRUMENTED __attribute__((no_sanitize("address", "thread", "undefined")))

/*
 * The real dlsym reads its return address to know who asks, so it has to be jumped to. C cannot
 * promise that.
 */
#if defined(__x86_64__)
#define OLDEST_DLSYM "GLIBC_2.2.5"
#define ROUTE_AND_JUMP                                                                             \
    "endbr64\n"                                                                                    \
    "push %rdi\n push %rsi\n push %rsi\n .cfi_adjust_cfa_offset 24\n"                              \
    "call ptxjit_route_dlsym\n"                                                                    \
    "pop %rsi\n pop %rsi\n pop %rdi\n .cfi_adjust_cfa_offset -24\n"                                \
    "jmp *%rax\n"
#elif defined(__aarch64__)
#define OLDEST_DLSYM "GLIBC_2.17"
#define ROUTE_AND_JUMP                                                                             \
    "hint 34\n"                                                                                    \
    "stp x29, x30, [sp, -32]!\n .cfi_adjust_cfa_offset 32\n .cfi_offset 30, -24\n"                 \
    "stp x0, x1, [sp, 16]\n"                                                                       \
    "bl ptxjit_route_dlsym\n"                                                                      \
    "mov x16, x0\n"                                                                                \
    "ldp x0, x1, [sp, 16]\n"                                                                       \
    "ldp x29, x30, [sp], 32\n .cfi_adjust_cfa_offset -32\n .cfi_restore 30\n"                      \
    "br x16\n"
#else
#error "the shim is for x86-64 and 64-bit Arm"
#endif

__asm__(".pushsection .text\n .globl dlsym\n .type dlsym, %function\n .p2align 4\n"
        "dlsym:\n .cfi_startproc\n" ROUTE_AND_JUMP
        ".cfi_endproc\n .size dlsym, . - dlsym\n .popsection");

typedef union finder_address {
    void *address;
    symbol_finder call;
} finder_address;

UNINSTRUMENTED symbol_finder ptxjit_plain_dlsym(void) {
    static _Atomic symbol_finder found;
    if (!found)
        found = (finder_address){dlvsym(RTLD_NEXT, "dlsym", OLDEST_DLSYM)}.call;
    return found;
}

UNINSTRUMENTED symbol_finder ptxjit_next_dlsym(void) {
    static _Atomic symbol_finder found;
    if (!found)
        found = (finder_address){ptxjit_plain_dlsym()(RTLD_NEXT, "dlsym")}.call;
    return found;
}

UNINSTRUMENTED __attribute__((used)) symbol_finder ptxjit_route_dlsym(void *handle,
                                                                      const char *name) {
    bool is_ours =
        handle != RTLD_NEXT && name[0] == 'c' && name[1] == 'u' && ptxjit_is_hooked(name);
    return is_ours ? ptxjit_find_hooked : ptxjit_next_dlsym();
}

/* A program built with AddressSanitizer would refuse to start behind any preloaded library. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier): the sanitizer's own name */
UNINSTRUMENTED SHIM_EXPORT const char *__asan_default_options(void) {
    return "verify_asan_link_order=0";
}
