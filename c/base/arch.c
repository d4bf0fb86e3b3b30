#include "base/arch.h"

#include "base/error.h"

#include <stdio.h>

enum {
    ACCELERATED_BASE = 0x10000,
    FAMILY_BASE = 0x20000,
    NUMBER_MASK = 0xFFFF
};

static bool is_suffix(uint32_t c) {
    return c >= 'a' && c <= 'z';
}

bool ptxjit_arch_read(span text, ptxjit_arch *out) {
    if (span_starts_with(text, "sm_"))
        text = span_skip(text, strlen("sm_"));
    else if (span_starts_with(text, "compute_"))
        text = span_skip(text, strlen("compute_"));

    ptxjit_arch arch = {0};
    if (text.size && is_suffix((unsigned char)text.data[text.size - 1]))
        arch.suffix = (unsigned char)text.data[--text.size];
    if (text.size < 2 || text.size > 4 || text.data[0] == '0')
        return false;
    for (size_t i = 0; i < text.size; i++) {
        if (!is_digit(text.data[i]))
            return false;
        arch.number = arch.number * 10 + (uint32_t)(text.data[i] - '0');
    }
    *out = arch;
    return true;
}

bool ptxjit_arch_cubin_runs_on(ptxjit_arch code, ptxjit_arch device) {
    if (code.suffix == 'a')
        return code.number == device.number;
    return code.number / 10 == device.number / 10 && code.number <= device.number;
}

ptxjit_status ptxjit_arch_parse(const char *text, ptxjit_arch *out, ptxjit_error **error) {
    REQUIRE(text);
    REQUIRE(out);
    if (!ptxjit_arch_read(span_of(text), out))
        return FAIL(error, PTXJIT_STATUS_INVALID_ARGUMENT,
                    "`%s` is not a GPU architecture; write it like sm_90, compute_90a or 90", text);
    return PTXJIT_STATUS_OK;
}

const char *ptxjit_arch_name(ptxjit_arch arch, char *name) {
    if (!name)
        return "";
    char suffix[2] = {0};
    if (arch.suffix)
        suffix[0] = (char)(is_suffix(arch.suffix) ? arch.suffix : '?');
    (void)snprintf(name, PTXJIT_ARCH_NAME_SIZE, "sm_%u%s", arch.number, suffix);
    return name;
}

ptxjit_status ptxjit_arch_from_target(ptxjit_target target, ptxjit_arch *out,
                                      ptxjit_error **error) {
    REQUIRE(out);
    TRY(ptxjit_target_try_from(target, &target, error));
    out->number = target & NUMBER_MASK;
    out->suffix = target & FAMILY_BASE ? 'f' : target & ACCELERATED_BASE ? 'a' : 0;
    return PTXJIT_STATUS_OK;
}

ptxjit_status ptxjit_arch_to_target(ptxjit_arch arch, ptxjit_target *out, ptxjit_error **error) {
    REQUIRE(out);
    uint32_t base = arch.suffix == 'f' ? FAMILY_BASE : arch.suffix == 'a' ? ACCELERATED_BASE : 0;
    if (arch.number > NUMBER_MASK || (arch.suffix && !base) ||
        !ptxjit_target_name(base + arch.number))
        return FAIL(error, PTXJIT_STATUS_UNKNOWN_VALUE, "JitTarget has no value for %s",
                    ARCH_NAME(arch));
    *out = base + arch.number;
    return PTXJIT_STATUS_OK;
}
