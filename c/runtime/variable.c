/* A module's variables, as buffers. */
#include "runtime/buffer.h"
#include "runtime/module.h"

ptxjit_status ptxjit_module_get_variable(ptxjit_module *module, const char *name,
                                         ptxjit_buffer **out, ptxjit_error **error) {
    REQUIRE_OUT(out);
    REQUIRE(module);
    REQUIRE(name);
    TRY(ptxjit_refuse_forked(error));
    cu_address address = 0;
    size_t size = 0;
    TRY(ptxjit_library_find_variable(module->library, module->context->raw, name, &address, &size,
                                     error));
    TRY(ptxjit_buffer_adopt(module->context, address, size, out, error));
    refcount_retain(&module->owners);
    (*out)->module = module;
    return PTXJIT_STATUS_OK;
}
