#include "syntax/outline.h"

#include "base/arch.h"
#include "syntax/declaration.h"
#include "syntax/outline_builder.h"

#include <stdlib.h>

#define UNKNOWN_REACH "is a directive whose reach is unknown"

/* Every function here that returns a bool returns false when memory runs out. */

static bool add_item(outline *self, const node *statement, item_kind kind) {
    return add_item_between(self, start_of(statement), end_of(statement), kind);
}

/* ptxas expands some instructions to calls of its helpers, and prefers the module's own. */
static void check_reserved(outline *self, span name) {
    static const char *const prefixes[] = {"__cuda_", "__nv_reserved", "__UFT", "__UDT", NULL};
    if (span_starts_with_one_of(name, prefixes) && !span_starts_with(name, "__cuda_local_var_"))
        keep_whole(self, name, "has a name that ptxas uses for itself, in any kernel");
}

/* Declares a name in the newest item. */
static module_name *bind(outline *self, name_map *map, span name) {
    uint32_t index = (uint32_t)self->bindings.count;
    uint32_t *entry = ptxjit_name_map_entry(map, name);
    if (!entry || !VECTOR_PUSH(&self->bindings, ((binding){name, last_item(self), index})))
        return NULL;
    self->items.items[last_item(self)].binding_count++;
    self->has_percent_names |= name.data[0] == '%';

    if (*entry == NO_INDEX) {
        if (!VECTOR_PUSH(&self->names, ((module_name){index, NO_INDEX, NO_INDEX, false, false})))
            return NULL;
        *entry = (uint32_t)self->names.count - 1;
    } else {
        binding *first = &self->bindings.items[self->names.items[*entry].binding];
        self->bindings.items[index].next = first->next;
        first->next = index;
    }
    return &self->names.items[*entry];
}

/* The host can write any variable whose name it knows, so only a compiler's own names count. */
static bool looks_private(span name, const qualifiers *of, const node *declarator) {
    static const char *const prefixes[] = {/* nvcc, NVRTC and libdevice */
                                           "$str", "__unnamed_", "__cudart_",
                                           /* clang, and whatever else is built on LLVM */
                                           "_$_str", "__const_$_", "__func___$_",
                                           "__PRETTY_FUNCTION___$_", "switch_$_table_$_",
                                           /* rustc, Zig and Numba */
                                           "anon_$_", "__anon_", "__conststring__", NULL};
    return !of->linkage.size && !of->managed &&
           (span_is(of->space, ".global") || span_is(of->space, ".const")) &&
           ptxjit_element_size(of) && !find_child(declarator, NODE_RANGE) &&
           find_child(declarator, NODE_INITIALIZER) && span_starts_with_one_of(name, prefixes);
}

static bool add_variables(outline *self, const node *statement) {
    qualifiers of = ptxjit_read_qualifiers(self->text, statement);
    item_kind kind = ITEM_GLOBAL;
    if (span_is(of.space, ".const"))
        kind = ITEM_CONST;
    else if (span_is(of.space, ".shared"))
        kind = span_is(of.linkage, ".extern") ? ITEM_KEPT : ITEM_SHARED;
    if (!add_item(self, statement, kind))
        return false;

    FOR_EACH_CHILD (declarator, statement) {
        if (kind_of(declarator) != NODE_DECLARATOR)
            continue;
        span name = text_of(self->text, step_into(declarator));
        if (kind == ITEM_GLOBAL && !span_is(of.space, ".global") && !span_is(of.space, ".tex"))
            keep_whole(self, name,
                       "is a module-level variable outside .global, .const and .shared");
        check_reserved(self, name);
        ptxjit_symbol symbol;
        module_name *bound =
            bind(self, find_child(declarator, NODE_RANGE) ? &self->range_stems : &self->plain_names,
                 name);
        if (!bound || !ptxjit_outline_describe(self, &symbol, &of, declarator) ||
            !VECTOR_PUSH(&self->variables, symbol))
            return false;
        if (bound->variable == NO_INDEX || !span_is(of.linkage, ".extern"))
            bound->variable = (uint32_t)self->variables.count - 1;
        item *added = &self->items.items[last_item(self)];
        added->looks_private = added->binding_count == 1 && looks_private(name, &of, declarator);
    }
    return true;
}

/* Adds a prototype, function, kernel or alias. */
static bool add_code(outline *self, const node *statement, item_kind kind) {
    const node *name = find_child(statement, NODE_NAME);
    span word = text_of(self->text, name);
    module_name *bound =
        add_item(self, statement, kind) ? bind(self, &self->plain_names, word) : NULL;
    if (!bound)
        return false;
    bound->is_code = true;
    if (kind == ITEM_PROTOTYPE)
        return true;
    check_reserved(self, word);
    if (kind != ITEM_ALIAS)
        self->items.items[last_item(self)].body = start_of(find_child(statement, NODE_SKIPPED));
    if (bound->is_defined) {
        keep_whole(self, word, "is defined twice");
        return true;
    }
    bound->is_defined = true;
    if (kind != ITEM_KERNEL)
        return true;
    bound->kernel = (uint32_t)self->kernels.count;
    return ptxjit_outline_add_signature(self, statement, name);
}

/* What a name means in one of a function's directives is not known. */
static void check_directives(outline *self, const node *function) {
    FOR_EACH_CHILD (directive, function) {
        if (kind_of(directive) != NODE_DIRECTIVE)
            continue;
        FOR_EACH_WITHIN (operand, directive)
            if (kind_of(operand) == NODE_NAME)
                keep_whole(self, text_of(self->text, step_into(directive)), UNKNOWN_REACH);
    }
}

static bool add_function(outline *self, const node *statement) {
    check_directives(self, statement);
    if (!find_child(statement, NODE_SKIPPED))
        return add_code(self, statement, ITEM_PROTOTYPE);
    bool kernel = span_is(ptxjit_read_qualifiers(self->text, statement).space, ".entry");
    return add_code(self, statement, kernel ? ITEM_KERNEL : ITEM_FUNCTION);
}

static bool add_directive(outline *self, const node *statement) {
    span word = text_of(self->text, step_into(statement));
    const node *operand = step_into(statement) + 1;
    if (span_is(word, ".alias"))
        return add_code(self, statement, ITEM_ALIAS);
    if (span_is(word, ".pragma") || span_is(word, ".file"))
        return add_item(self, statement, ITEM_KEPT);

    if (span_is(word, ".version")) {
        self->version = ptxjit_read_version(text_of(self->text, operand));
    } else if (span_is(word, ".address_size")) {
        self->address_size = (uint32_t)ptxjit_literal_value(self->text, operand);
    } else if (span_is(word, ".target")) {
        for (; operand < step_over(statement); operand++) {
            span target = text_of(self->text, operand);
            if (!ptxjit_arch_read(target, &self->target) && span_is(target, "debug"))
                keep_whole(self, target,
                           "in .target ties all functions to one set of debug tables");
        }
    } else {
        keep_whole(self, word, UNKNOWN_REACH);
    }
    return add_item(self, statement, ITEM_HEADER);
}

static bool add_statement(outline *self, section_reader *sections, const node *statement) {
    switch (kind_of(statement)) {
    case NODE_VARIABLE:
        return add_variables(self, statement);
    case NODE_FUNCTION:
        return add_function(self, statement);
    case NODE_SECTION:
        return ptxjit_outline_add_section(self, sections, statement);
    default:
        return add_directive(self, statement);
    }
}

bool ptxjit_outline_build(outline *self, span text) {
    self->text = text;
    self->address_size = 32;
    node_list tree = {0};
    bool ok = true;
    if (ptxjit_parse(text, 0, PARSE_OUTLINE, &tree, &self->failure)) {
        section_reader sections = {0};
        FOR_EACH_CHILD (statement, tree.items)
            ok = ok && add_statement(self, &sections, statement);
        ptxjit_outline_end_sections(self, &sections);
    } else {
        keep_whole(self, (span){text.data + self->failure.found.start, 0},
                   "the text could not be outlined");
        ok = self->failure.status != PTXJIT_STATUS_OUT_OF_MEMORY;
    }
    free(tree.items);
    return ok;
}

void ptxjit_outline_free(outline *self) {
    free(self->items.items);
    free(self->in_every_unit.items);
    ptxjit_name_map_free(&self->debug_strings);
    free(self->bindings.items);
    free(self->names.items);
    ptxjit_name_map_free(&self->plain_names);
    ptxjit_name_map_free(&self->range_stems);
    free(self->kernels.items);
    free(self->variables.items);
    ptxjit_arena_free(&self->strings);
}
