/* Programs ask the driver by symbol alone, so the shim carries no demangling library. */
#include "names/demangler.h"

bool ptxjit_demangler_write(const char *symbol, char *out, size_t size) {
    (void)symbol;
    if (size)
        *out = '\0';
    return false;
}
