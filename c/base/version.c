#include "ptxjit/base.h"

const char *ptxjit_version(void) {
    return PTXJIT_VERSION;
}
