#include "last_error.h"

static ptxjit_error *held;

ptxjit_error **error_slot(void) {
    ptxjit_error_free(held);
    held = NULL;
    return &held;
}

const ptxjit_error *last_error(void) {
    return held;
}

const char *last_message(void) {
    return held ? ptxjit_error_message(held) : "";
}
