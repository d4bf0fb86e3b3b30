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

static bool is_tegra(uint32_t number) {
    return number == 32 || number == 53 || number == 62 || number == 72 || number == 87 ||
           number == 88;
}

static const char *family_obstacle(ptxjit_arch code, ptxjit_arch device, const char *other_family) {
    uint32_t built = arch_current_number(code), wanted = arch_current_number(device);
    if (built > wanted)
        return "it is for a newer GPU";
    if (built != wanted && code.suffix == 'a')
        return "an `a` image serves only the GPU that it names";
    return built / 10 == wanted / 10 ? NULL : other_family;
}

const char *ptxjit_arch_cubin_obstacle(ptxjit_arch code, ptxjit_arch device) {
    const char *why = family_obstacle(code, device, "a cubin runs only within its major version");
    if (!why && code.number != device.number && (is_tegra(code.number) || is_tegra(device.number)))
        return "a Tegra GPU shares no cubins with another";
    return why;
}

const char *ptxjit_arch_ptx_obstacle(ptxjit_arch code, ptxjit_arch device) {
    if (code.suffix == 'a' || code.suffix == 'f')
        return family_obstacle(code, device, "`f` PTX compiles only within its family");
    return code.number > arch_current_number(device) ? "it is for a newer GPU" : NULL;
}

ptxjit_arch ptxjit_arch_to_compile(ptxjit_arch code, ptxjit_arch device) {
    return (ptxjit_arch){device.number, device.suffix ? device.suffix : code.suffix};
}

bool ptxjit_arch_is_among(ptxjit_arch arch, const ptxjit_arch *others, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (others[i].number == arch.number && others[i].suffix == arch.suffix)
            return true;
    return false;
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
