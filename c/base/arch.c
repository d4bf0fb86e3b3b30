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
    /* A GPU that reports 10.1 has a driver from before 10.3. */
    bool is_newer = code.number > device.number && code.number != arch_current_number(device);
    return is_newer ? "it is for a newer GPU" : NULL;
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

static void drop_word(span *text, const char *word, bool at_end) {
    size_t size = strlen(word);
    if (text->size >= size &&
        memcmp(text->data + (at_end ? text->size - size : 0), word, size) == 0)
        *text = at_end ? (span){text->data, text->size - size} : span_skip(*text, size);
}

bool ptxjit_arch_read_typed(span typed, ptxjit_arch *out) {
    char plain[sizeof "compute_100.0a-virtual"];
    span text = {plain, 0};
    while (typed.size && strchr(ARCH_SPACING, typed.data[typed.size - 1]))
        typed.size--;
    for (size_t i = 0; i < typed.size; i++) {
        char c = typed.data[i];
        /* As in 9.0 and 12.0a, but not 8.10. */
        bool is_point = c == '.' && i && is_digit(typed.data[i - 1]) && i + 1 < typed.size &&
                        is_digit(typed.data[i + 1]) &&
                        (i + 2 == typed.size || !strchr("0123456789.", typed.data[i + 2]));
        if (text.size == sizeof plain)
            return false;
        if (!is_point && (text.size || !strchr(ARCH_SPACING, c)))
            plain[text.size++] = (char)(c >= 'A' && c <= 'Z' ? c | 0x20 : c);
    }
    drop_word(&text, "+ptx", true);
    drop_word(&text, "-real", true);
    drop_word(&text, "-virtual", true);
    size_t size = text.size;
    drop_word(&text, span_starts_with(text, "sm") ? "sm" : "compute", false);
    if (text.size < size)
        drop_word(&text, span_starts_with(text, "-") ? "-" : "_", false);
    return text.size && is_digit(text.data[0]) && ptxjit_arch_read(text, out);
}

ptxjit_status ptxjit_arch_refuse(span text, ptxjit_error **error) {
    return FAIL(error, PTXJIT_STATUS_INVALID_ARGUMENT,
                "`%.*s` is not a GPU architecture; write it like sm_90, compute_90a, 90 or 9.0",
                SPAN_FORMAT(text));
}

ptxjit_status ptxjit_arch_check_target(ptxjit_arch target, ptxjit_error **error) {
    if (target.suffix && target.suffix != 'a' && target.suffix != 'f')
        return FAIL(
            error, PTXJIT_STATUS_INVALID_ARGUMENT,
            "%s is no target: the only suffixes are `a`, for one chip, and `f`, for its family",
            ARCH_NAME(target));
    return PTXJIT_STATUS_OK;
}

ptxjit_status ptxjit_arch_parse(const char *text, ptxjit_arch *out, ptxjit_error **error) {
    REQUIRE(text);
    REQUIRE(out);
    return ptxjit_arch_read_typed(span_of(text), out) ? PTXJIT_STATUS_OK
                                                      : ptxjit_arch_refuse(span_of(text), error);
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
