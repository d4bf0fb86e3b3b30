#include "base/error.h"
#include "base/vector.h"
#include "ptxjit/jit_enums.h"

static const ptxjit_fallback by_ordinal[] = {PTXJIT_FALLBACK_PREFER_BINARY,
                                             PTXJIT_FALLBACK_PREFER_PTX};

const ptxjit_fallback *ptxjit_fallback_openj9_values(size_t *count) {
    if (count)
        *count = COUNT_OF(by_ordinal);
    return by_ordinal;
}

ptxjit_status ptxjit_fallback_to_openj9_ordinal(ptxjit_fallback value, uint32_t *ordinal,
                                                ptxjit_error **error) {
    REQUIRE(ordinal);
    for (uint32_t i = 0; i < COUNT_OF(by_ordinal); i++) {
        if (by_ordinal[i] == value) {
            *ordinal = i;
            return PTXJIT_STATUS_OK;
        }
    }
    return FAIL(error, PTXJIT_STATUS_UNKNOWN_VALUE, "%u is not a value of JitFallback", value);
}

ptxjit_status ptxjit_fallback_from_openj9_ordinal(uint32_t ordinal, ptxjit_fallback *out,
                                                  ptxjit_error **error) {
    REQUIRE(out);
    if (ordinal >= COUNT_OF(by_ordinal))
        return FAIL(error, PTXJIT_STATUS_UNKNOWN_VALUE,
                    "%u is not an OpenJ9 ordinal of JitFallback", ordinal);
    *out = by_ordinal[ordinal];
    return PTXJIT_STATUS_OK;
}
