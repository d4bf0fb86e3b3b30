#include "library/open_compiler.h"

#include "driver/scope.h"

#include <stdatomic.h>

/* Unlike a compile, this opens the compiler whatever the driver's cache holds. */
static cu_result start_and_drop_a_link(void) {
    cu_link link = NULL;
    cu_result result = ptxjit_cuda.link_create(0, NULL, NULL, &link);
    return result == CU_OK ? ptxjit_cuda.link_destroy(link) : result;
}

/* A failure is left for the compiles to explain, since a cache may serve them all. */
void ptxjit_open_driver_compiler(cu_context context) {
    static atomic_bool opened;
    if (opened)
        return;
    cu_result result = CU_OK;
    IN_RELAXED_SCOPE(context, result, start_and_drop_a_link());
    if (result == CU_OK)
        opened = true;
}
