/* Finding a module's variable by name. */
#include "runtime/buffer.h"
#include "runtime/module.h"

static ptxjit_status locate(ptxjit_module *module, const char *name, const ptxjit_symbol *variable,
                            unit_key *key, ptxjit_error **error) {
    const ptxjit_source *source = module->code.source;
    if (!variable)
        return FAIL(error, PTXJIT_STATUS_NOT_FOUND, "`%s` has no variable named `%s`",
                    source->input.name, name);
    item_kind kind = source->outline.items.items[variable->item].kind;
    if (kind != ITEM_GLOBAL && kind != ITEM_CONST)
        return FAIL(error, PTXJIT_STATUS_NOT_FOUND,
                    "`%s` of `%s` is a .%s variable, which exists only while a kernel runs", name,
                    source->input.name, variable->space);
    if (module->whole_reason)
        return PTXJIT_STATUS_OK;
    if (!ptxjit_slicer_locate_variable(source->slicer, variable, key))
        return fail_memory(error);
    if (*key == NO_INDEX)
        return FAIL(error, PTXJIT_STATUS_NOT_FOUND,
                    "`%s` of `%s` is a compiler's private constant, of which each unit has its own "
                    "copy; load the module in whole mode to reach it by name",
                    name, source->input.name);
    return PTXJIT_STATUS_OK;
}

/* Without an outline, `variable` is NULL and the variable may be of either sort. */
static cu_result get_address(cu_library library, const char *name, const ptxjit_symbol *variable,
                             cu_address *address, size_t *size) {
    cu_result result = CU_NOT_FOUND;
    if (!variable || variable->managed)
        result = ptxjit_cuda.library_managed(address, size, library, name);
    if (variable ? !variable->managed : result == CU_NOT_FOUND)
        result = ptxjit_cuda.library_global(address, size, library, name);
    return result;
}

ptxjit_status ptxjit_module_get_variable(ptxjit_module *module, const char *name,
                                         ptxjit_buffer **out, ptxjit_error **error) {
    REQUIRE_OUT(out);
    REQUIRE(module);
    REQUIRE(name);
    TRY(ptxjit_refuse_forked(error));
    const program *code = &module->code;
    const ptxjit_symbol *variable = NULL;
    unit_key key = program_whole_key(code);
    if (code->source && outline_is_complete(&code->source->outline)) {
        variable = ptxjit_outline_variable(&code->source->outline, span_of(name));
        TRY(locate(module, name, variable, &key, error));
    }
    const loaded_unit *unit = NULL;
    TRY(ptxjit_module_unit(module, key, &unit, error));

    text_buffer symbol = {0};
    ptxjit_unit_variable_name(&symbol, code->source ? &code->source->outline : NULL,
                              &unit->renumbered, span_of(name));
    if (symbol.failed) {
        ptxjit_text_free(&symbol);
        return fail_memory(error);
    }
    cu_address address = 0;
    size_t size = 0;
    cu_result result = CU_OK;
    IN_RELAXED_CONTEXT(
        module->context, result,
        get_address(unit->library, ptxjit_text_view(&symbol), variable, &address, &size));
    ptxjit_text_free(&symbol);
    TRY(DRIVER_STATUS(error, result, "get variable `%s` of `%s`", name, code->name));
    TRY(ptxjit_buffer_adopt(module->context, address, size, out, error));
    refcount_retain(&module->owners);
    (*out)->module = module;
    return PTXJIT_STATUS_OK;
}
