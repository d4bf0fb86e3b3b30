/* Making a source, and what its outline tells. */
#include "ptx/source.h"

#include "os/file.h"
#include "os/memory.h"
#include "ptx/input.h"

#include <stdlib.h>

static const char *const unnamed = "<memory>";

/* Takes `copy`, which is NULL for borrowed text and otherwise has a NUL after `text`. */
static ptxjit_status open_source(span text, char *copy, const char *name, ptxjit_source **out,
                                 ptxjit_error **error) {
    ptxjit_source *self = calloc(1, sizeof *self);
    if (!self) {
        free(copy);
        return fail_memory(error);
    }
    self->copy = copy;
    self->name = strdup(name ? name : unnamed);
    self->file = (named_text){self->name, text};
    self->slicer = malloc(sizeof *self->slicer);
    if (self->slicer)
        ptxjit_slicer_init(self->slicer, &self->outline);

    ptxjit_status status =
        self->name && self->slicer ? ptxjit_input_accept(&self->file, error) : fail_memory(error);
    if (status == PTXJIT_STATUS_OK && !ptxjit_outline_build(&self->outline, self->file.text))
        status = fail_memory(error);
    if (status != PTXJIT_STATUS_OK) {
        ptxjit_source_free(self);
        return status;
    }
    self->terminated = copy || text.data[text.size - 1] == '\0';
    *out = self;
    return PTXJIT_STATUS_OK;
}

static ptxjit_status check_size(size_t size, const char *name, ptxjit_error **error) {
    if (size > MAX_PTX_SIZE)
        return FAIL(error, PTXJIT_STATUS_LIMIT_EXCEEDED,
                    "`%s` is larger than the limit of %zu bytes", name ? name : unnamed,
                    MAX_PTX_SIZE);
    return PTXJIT_STATUS_OK;
}

ptxjit_status ptxjit_source_new(const void *text, size_t size, const char *name,
                                ptxjit_source **out, ptxjit_error **error) {
    REQUIRE_OUT(out);
    REQUIRE(text);
    TRY(check_size(size, name, error));
    char *copy = ptxjit_memory_alloc_mapped(size + 1);
    if (!copy)
        return fail_memory(error);
    memcpy(copy, text, size);
    copy[size] = '\0';
    return open_source((span){copy, size}, copy, name, out, error);
}

ptxjit_status ptxjit_source_new_borrowed(const void *text, size_t size, const char *name,
                                         ptxjit_source **out, ptxjit_error **error) {
    REQUIRE_OUT(out);
    REQUIRE(text);
    TRY(check_size(size, name, error));
    return open_source((span){text, size}, NULL, name, out, error);
}

ptxjit_status ptxjit_source_read_named(const char *path, const char *name, ptxjit_source **out,
                                       ptxjit_error **error) {
    text_buffer contents = {0};
    ptxjit_status status = ptxjit_file_read(path, MAX_PTX_SIZE, &contents, error);
    if (status != PTXJIT_STATUS_OK) {
        ptxjit_text_free(&contents);
        return status;
    }
    size_t size = contents.size;
    char *copy = ptxjit_text_take(&contents);
    return copy ? open_source((span){copy, size}, copy, name, out, error) : fail_memory(error);
}

ptxjit_status ptxjit_source_read_file(const char *path, ptxjit_source **out, ptxjit_error **error) {
    REQUIRE_OUT(out);
    REQUIRE(path);
    return ptxjit_source_read_named(path, path, out, error);
}

void ptxjit_source_free(ptxjit_source *source) {
    if (!source)
        return;
    if (source->slicer)
        ptxjit_slicer_free(source->slicer);
    free(source->slicer);
    ptxjit_outline_free(&source->outline);
    free(source->name);
    free(source->copy);
    free(source);
}

ptxjit_status ptxjit_source_check_outline(const ptxjit_source *source, ptxjit_error **error) {
    REQUIRE(source);
    if (outline_is_complete(&source->outline))
        return PTXJIT_STATUS_OK;
    return ptxjit_fail_parse(error, &source->file, &source->outline.failure);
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
