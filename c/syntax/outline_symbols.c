/* Describing variables and kernels' parameters. A bool result is false when memory runs out. */
#include "syntax/launch_rules.h"
#include "syntax/outline_builder.h"

#include <stdlib.h>

enum {
    FIRST_VERSION_WITH_PARAMETER_LISTS = 14
};

static const char *copy_without_dot(outline *self, span word) {
    if (span_is(word, ".param"))
        return "param";
    return word.size ? ptxjit_arena_string(&self->strings, word.data + 1, word.size - 1) : "";
}

bool ptxjit_outline_describe(outline *self, ptxjit_symbol *out, const qualifiers *of,
                             const node *declarator) {
    span name = text_of(self->text, step_into(declarator));
    const node *range = find_child(declarator, NODE_RANGE);
    uint64_t range_size = range ? ptxjit_literal_value(self->text, step_into(range)) : 0;
    *out = (ptxjit_symbol){
        .name = ptxjit_arena_string(&self->strings, name.data, name.size),
        .space = copy_without_dot(self, of->space),
        .type = copy_without_dot(self, of->type),
        .size = ptxjit_declarator_size(self->text, of, declarator),
        .alignment = of->alignment ? of->alignment : ptxjit_element_size(of),
        .range = range_size < UINT32_MAX ? (uint32_t)range_size : UINT32_MAX,
        .name_offset = start_of(declarator),
        .item = last_item(self),
        .managed = of->managed,
        .refused_kinds = ptxjit_refused_kinds(of, declarator),
    };
    return out->name && out->space && out->type;
}

static bool is_parameter(const outline *self, const node *inner) {
    return kind_of(inner) == NODE_VARIABLE &&
           span_is(ptxjit_read_qualifiers(self->text, inner).space, ".param");
}

static size_t count_parameters(const outline *self, const node *holder) {
    size_t count = 0;
    FOR_EACH_WITHIN (inner, holder) {
        if (!is_parameter(self, inner))
            continue;
        FOR_EACH_CHILD (child, inner)
            count += kind_of(child) == NODE_DECLARATOR;
    }
    return count;
}

/* `holder` is a parameter list, or a body. */
static bool read_parameters(outline *self, ptxjit_signature *kernel, const node *holder) {
    kernel->params =
        ptxjit_arena_alloc(&self->strings, count_parameters(self, holder), sizeof *kernel->params);
    if (!kernel->params)
        return false;
    FOR_EACH_WITHIN (inner, holder) {
        if (!is_parameter(self, inner)) {
            kernel->params_unknown |=
                kind_of(inner) == NODE_VARIABLE && kind_of(holder) == NODE_PARAMETERS;
            continue;
        }
        qualifiers of = ptxjit_read_qualifiers(self->text, inner);
        FOR_EACH_CHILD (declarator, inner) {
            if (kind_of(declarator) != NODE_DECLARATOR)
                continue;
            kernel->params_unknown |= of.has_unknown_word || find_child(declarator, NODE_RANGE);
            if (!ptxjit_outline_describe(self, &kernel->params[kernel->param_count++], &of,
                                         declarator))
                return false;
        }
    }
    return true;
}

static bool read_parameters_in_body(outline *self, ptxjit_signature *kernel, const node *function) {
    node_list tree = {0};
    parse_failure failure;
    kernel->params_unknown = !ptxjit_parse((span){self->text.data, end_of(function)},
                                           start_of(function), PARSE_ALL, &tree, &failure);
    bool ok = kernel->params_unknown
                  ? failure.status != PTXJIT_STATUS_OUT_OF_MEMORY
                  : read_parameters(self, kernel, find_child(step_into(tree.items), NODE_BLOCK));
    free(tree.items);
    return ok;
}

bool ptxjit_outline_add_signature(outline *self, const node *function, const node *name) {
    span symbol = text_of(self->text, name);
    ptxjit_signature kernel = {.name =
                                   ptxjit_arena_string(&self->strings, symbol.data, symbol.size),
                               .name_offset = start_of(name),
                               .item = last_item(self),
                               .bounds = ptxjit_read_launch_bounds(self->text, function)};
    const node *list = find_child(function, NODE_PARAMETERS);
    bool ok = true;
    if (list && step_into(list) < step_over(list))
        ok = read_parameters(self, &kernel, list);
    else if (self->version < FIRST_VERSION_WITH_PARAMETER_LISTS)
        ok = read_parameters_in_body(self, &kernel, function);
    if (kernel.params_unknown)
        kernel.param_count = 0;
    return ok && kernel.name && VECTOR_PUSH(&self->kernels, kernel);
}
