/* Making a source, and what its outline tells. */
#include "slice/source.h"

#include <stdlib.h>

static ptxjit_status read_and_outline(ptxjit_source *self, const input_request *request,
                                      ptxjit_error **error) {
    TRY(ptxjit_input_open(&self->input, request, error));
    return ptxjit_outline_build(&self->outline, self->input.file.text) ? PTXJIT_STATUS_OK
                                                                       : fail_memory(error);
}

ptxjit_status ptxjit_source_open(const input_request *request, ptxjit_source **out,
                                 ptxjit_error **error) {
    ptxjit_source *self = calloc(1, sizeof *self);
    if (!self) {
        free(request->owned);
        return fail_memory(error);
    }
    self->lock = (os_mutex)OS_MUTEX_INIT;
    ptxjit_status status = read_and_outline(self, request, error);
    if (status == PTXJIT_STATUS_OK)
        *out = self;
    else
        ptxjit_source_free(self);
    return status;
}

ptxjit_status ptxjit_source_new(const void *text, size_t size, const char *name,
                                ptxjit_source **out, ptxjit_error **error) {
    REQUIRE_OUT(out);
    REQUIRE(text);
    return ptxjit_source_open(&(input_request){.name = name, .data = text, .size = size}, out,
                              error);
}

ptxjit_status ptxjit_source_new_borrowed(const void *text, size_t size, const char *name,
                                         ptxjit_source **out, ptxjit_error **error) {
    REQUIRE_OUT(out);
    REQUIRE(text);
    return ptxjit_source_open(
        &(input_request){.name = name, .data = text, .size = size, .borrowed = true}, out, error);
}

ptxjit_status ptxjit_source_read_file(const char *path, ptxjit_source **out, ptxjit_error **error) {
    REQUIRE_OUT(out);
    REQUIRE(path);
    return ptxjit_source_open(&(input_request){.path = path}, out, error);
}

void ptxjit_source_free(ptxjit_source *source) {
    if (!source)
        return;
    ptxjit_search_memory_free(&source->kernel_search);
    ptxjit_search_memory_free(&source->variable_search);
    ptxjit_partition_free(&source->units);
    ptxjit_outline_free(&source->outline);
    ptxjit_input_free(&source->input);
    free(source);
}

ptxjit_status ptxjit_source_check_outline(const ptxjit_source *source, ptxjit_error **error) {
    REQUIRE(source);
    if (outline_is_complete(&source->outline))
        return PTXJIT_STATUS_OK;
    return ptxjit_fail_parse(error, &source->input.file, &source->outline.failure);
}

uint32_t ptxjit_source_version(const ptxjit_source *source) {
    return source ? source->outline.version : 0;
}

ptxjit_arch ptxjit_source_target(const ptxjit_source *source) {
    return source ? source->outline.target : (ptxjit_arch){0};
}

uint32_t ptxjit_source_address_size(const ptxjit_source *source) {
    return source ? source->outline.address_size : 0;
}

size_t ptxjit_source_kernel_count(const ptxjit_source *source) {
    return source ? source->outline.kernels.count : 0;
}

const ptxjit_signature *ptxjit_source_kernel(const ptxjit_source *source, size_t index) {
    return index < ptxjit_source_kernel_count(source) ? &source->outline.kernels.items[index]
                                                      : NULL;
}

size_t ptxjit_source_variable_count(const ptxjit_source *source) {
    return source ? source->outline.variables.count : 0;
}

const ptxjit_symbol *ptxjit_source_variable(const ptxjit_source *source, size_t index) {
    return index < ptxjit_source_variable_count(source) ? &source->outline.variables.items[index]
                                                        : NULL;
}

const char *ptxjit_signature_name(const ptxjit_signature *signature) {
    return signature ? signature->name : "";
}

bool ptxjit_signature_knows_params(const ptxjit_signature *signature) {
    return signature && !signature->params_unknown;
}

size_t ptxjit_signature_param_count(const ptxjit_signature *signature) {
    return signature ? signature->param_count : 0;
}

const ptxjit_symbol *ptxjit_signature_param(const ptxjit_signature *signature, size_t index) {
    return index < ptxjit_signature_param_count(signature) ? &signature->params[index] : NULL;
}

const char *ptxjit_symbol_name(const ptxjit_symbol *symbol) {
    return symbol ? symbol->name : "";
}

const char *ptxjit_symbol_space(const ptxjit_symbol *symbol) {
    return symbol ? symbol->space : "";
}

const char *ptxjit_symbol_type(const ptxjit_symbol *symbol) {
    return symbol ? symbol->type : "";
}

uint64_t ptxjit_symbol_size(const ptxjit_symbol *symbol) {
    return symbol ? symbol->size : 0;
}

uint32_t ptxjit_symbol_alignment(const ptxjit_symbol *symbol) {
    return symbol ? symbol->alignment : 0;
}

uint32_t ptxjit_symbol_range(const ptxjit_symbol *symbol) {
    return symbol ? symbol->range : 0;
}
