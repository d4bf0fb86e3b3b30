#include "slice/uses.h"

#include "base/search.h"
#include "slice/escape.h"
#include "syntax/declaration.h"

#include <stdlib.h>

/* A search costs a pass over the text, so after this many it is cheaper to read every body. */
enum {
    MAX_SEARCHES = 24
};

typedef struct reader {
    use_index *index;
    const outline *module;
    uint32_t item;
    item_uses *uses;
    /* The "file line column" of each .loc so far. */
    name_map locations;
    bool out_of_memory;
} reader;

static void set_hazard(reader *self, span culprit, const char *hazard) {
    if (!self->uses->hazard) {
        self->uses->hazard = hazard;
        self->uses->culprit = culprit;
    }
}

static void refer_to(reader *self, uint32_t target) {
    item_uses *used = &self->index->items[target];
    if (used->last_user == self->item + 1)
        return;
    used->last_user = self->item + 1;
    used->referenced = true;
    self->out_of_memory |= !VECTOR_PUSH(&self->uses->refers_to, target);
}

/* Scopes are ignored: counting a shadowed name as a reference only makes a unit larger. */
static void read_name(reader *self, span name) {
    const module_name *found = ptxjit_outline_find(self->module, name);
    if (found) {
        refer_to(self, item_of_name(self->module, found));
        if (found->is_code)
            set_hazard(self, name, "names a function outside a call, which may take its address");
    }
    size_t stem_size = name.size;
    while ((found = ptxjit_outline_next_range(self->module, name, &stem_size)) != NULL)
        refer_to(self, item_of_name(self->module, found));
}

static void read_names(reader *self, const node *from, const node *to) {
    for (const node *inner = from; inner < to; inner = step_into(inner))
        if (kind_of(inner) == NODE_NAME &&
            may_be_module_name(self->module, text_of(self->module->text, inner)))
            read_name(self, text_of(self->module->text, inner));
}

static void read_callee(reader *self, const node *callee, bool has_prototype) {
    span name = text_of(self->module->text, callee);
    const module_name *found = ptxjit_outline_find(self->module, name);
    if (!found || !found->is_code || has_prototype) {
        set_hazard(self, name, "is called, and is not a function that the module declares");
        read_names(self, callee, step_over(callee));
        return;
    }
    refer_to(self, item_of_name(self->module, found));
    if (found->kernel != NO_INDEX)
        set_hazard(self, name, "is a kernel that is called");
    else if (!found->is_defined && !ptxjit_outline_is_builtin(self->module, name))
        set_hazard(self, name, "is called but not defined");
}

/* call (results), callee, (arguments), prototype: only an indirect call has the last. */
static void read_call(reader *self, const instruction_parts *call) {
    const node *callee = NULL;
    bool has_prototype = false;
    for (const node *operand = call->operands; operand < call->end; operand = step_over(operand)) {
        if (!callee && kind_of(operand) != NODE_LIST) {
            callee = operand;
        } else {
            has_prototype |= kind_of(operand) != NODE_LIST;
            read_names(self, operand, step_over(operand));
        }
    }
    if (callee)
        read_callee(self, callee, has_prototype);
}

static void read_instruction(reader *self, const node *instruction) {
    instruction_parts parts = ptxjit_read_instruction(self->module->text, instruction);
    self->uses->uses_const_bank |= span_is(parts.space, ".const");
    if (span_is(parts.opcode, "call"))
        read_call(self, &parts);
    else
        read_names(self, parts.operands, parts.end);
}

static void read_variable(reader *self, const node *variable) {
    static const char *const per_launch[] = {".reg", ".param", ".local", ".shared", NULL};
    qualifiers of = ptxjit_read_qualifiers(self->module->text, variable);
    self->uses->uses_const_bank |= span_is(of.space, ".const");
    self->uses->holds_state |= !span_is_one_of(of.space, per_launch);
    item_kind kind = self->module->items.items[self->item].kind;
    FOR_EACH_CHILD (declarator, variable) {
        if (kind_of(declarator) != NODE_DECLARATOR)
            continue;
        /* Inside a body, an .extern declaration may stand for the module's own variable. */
        const node *name = step_into(declarator);
        if (of.linkage.size && (kind == ITEM_FUNCTION || kind == ITEM_KERNEL))
            set_hazard(self, text_of(self->module->text, name), "has linkage inside a function");
        read_names(self, name + 1, step_over(declarator));
    }
}

static span location_at(span text, const node *file) {
    return (span){text.data + start_of(file), end_of(file + 2) - start_of(file)};
}

/* ptxas wants the place that `inlined_at` names in an earlier .loc, which a unit must not lose. */
static void read_loc(reader *self, const node *loc) {
    span text = self->module->text;
    const node *end = step_over(loc);
    FOR_EACH_CHILD (operand, loc) {
        if (end - operand > 3 && span_is(text_of(text, operand), "inlined_at") &&
            kind_of(operand + 1) == NODE_INTEGER && kind_of(operand + 2) == NODE_INTEGER &&
            kind_of(operand + 3) == NODE_INTEGER &&
            ptxjit_name_map_get(&self->locations, location_at(text, operand + 1)) == NO_INDEX)
            set_hazard(self, text_of(text, operand), "names a place in another function");
    }
    uint32_t *seen = ptxjit_name_map_entry(&self->locations, location_at(text, step_into(loc) + 1));
    self->out_of_memory |= !seen;
    if (seen)
        *seen = 0;
}

static void read_block(reader *self, const node *block) {
    static const char *const harmless[] = {".pragma", ".branchtargets", NULL};
    span text = self->module->text;
    FOR_EACH_CHILD (statement, block) {
        if (kind_of(statement) == NODE_INSTRUCTION) {
            read_instruction(self, statement);
        } else if (kind_of(statement) == NODE_VARIABLE) {
            read_variable(self, statement);
        } else if (kind_of(statement) == NODE_BLOCK) {
            read_block(self, statement);
        } else if (kind_of(statement) != NODE_LABEL) {
            span word = text_of(text, step_into(statement));
            if (span_is(word, ".loc"))
                read_loc(self, statement);
            else if (span_is(word, ".callprototype") || span_is(word, ".calltargets"))
                set_hazard(self, word, "declares an indirect call");
            else if (!span_is_one_of(word, harmless))
                set_hazard(self, word, "inside a function has an unknown reach");
        }
    }
}

static void note_escapes(reader *self, const node *statement) {
    item_uses *all = self->index->items;
    const index_list *targets = &self->uses->refers_to;
    bool is_function = kind_of(statement) == NODE_FUNCTION && find_child(statement, NODE_BLOCK);
    bool worth_following = false;
    for (size_t i = 0; i < targets->count; i++) {
        uint32_t target = targets->items[i];
        all[target].escapes |= !is_function;
        worth_following |= self->module->items.items[target].looks_private && !all[target].escapes;
    }
    if (!worth_following)
        return;
    index_list escaped = {0};
    self->out_of_memory |= !ptxjit_find_escapes(self->module, statement, &escaped);
    for (size_t i = 0; i < escaped.count && !self->out_of_memory; i++)
        all[escaped.items[i]].escapes = true;
    free(escaped.items);
}

static void read_statement(reader *self, const node *statement) {
    switch (self->module->items.items[self->item].kind) {
    case ITEM_FUNCTION:
    case ITEM_KERNEL:
        read_block(self, find_child(statement, NODE_BLOCK));
        break;
    case ITEM_ALIAS:
        read_callee(self, step_over(statement) - 1, false);
        break;
    case ITEM_PROTOTYPE:
        break;
    default:
        read_variable(self, statement);
    }
    note_escapes(self, statement);
}

static void read_item(reader *self) {
    const outline *module = self->module;
    const item *current = &module->items.items[self->item];
    /* Declarations of one name stay together: each refers to the next. */
    for (uint32_t i = 0; i < current->binding_count; i++) {
        uint32_t twin =
            module->bindings.items[module->bindings.items[current->first_binding + i].next].item;
        if (twin != self->item)
            refer_to(self, twin);
    }
    if (current->kind == ITEM_HEADER || current->kind == ITEM_KEPT)
        return;

    glimpsed variables;
    if (current->body && ptxjit_glance(module, &self->index->filter, current, &variables)) {
        for (size_t i = 0; i < variables.count; i++)
            refer_to(self, variables.items[i]);
        return;
    }
    parse_failure failure;
    if (ptxjit_parse((span){module->text.data, current->end}, current->start, PARSE_ALL,
                     &self->index->scratch, &failure)) {
        read_statement(self, step_into(self->index->scratch.items));
    } else if (failure.status == PTXJIT_STATUS_OUT_OF_MEMORY) {
        self->out_of_memory = true;
    } else {
        set_hazard(self, name_of_item(module, self->item), "could not be parsed");
    }
}

bool ptxjit_uses_init(use_index *self, const outline *module) {
    self->module = module;
    if (!self->items) {
        self->items = calloc(module->items.count + 1, sizeof *self->items);
        ptxjit_word_filter_init(&self->filter, module);
    }
    return self->items != NULL;
}

const item_uses *ptxjit_uses_of(use_index *self, uint32_t index) {
    item_uses *uses = &self->items[index];
    if (uses->read)
        return uses;
    reader reading = {.index = self, .module = self->module, .item = index, .uses = uses};
    read_item(&reading);
    ptxjit_name_map_free(&reading.locations);
    if (reading.out_of_memory) {
        uses->refers_to.count = 0;
        uses->hazard = NULL;
        for (size_t i = 0; i < self->module->items.count; i++)
            self->items[i].last_user = 0;
        return NULL;
    }
    uses->read = true;
    return uses;
}

bool ptxjit_uses_read_all(use_index *self) {
    for (uint32_t i = 0; !self->all_read && i < self->module->items.count; i++)
        if (!ptxjit_uses_of(self, i))
            return false;
    self->all_read = true;
    return true;
}

static bool is_whole_word(span text, size_t start, size_t end) {
    return (start == 0 || !ptxjit_is_name_character(text.data[start - 1])) &&
           (end == text.size || !ptxjit_is_name_character(text.data[end]));
}

/* Reads every item whose text holds the constant's name. */
static bool read_users(use_index *self, uint32_t constant) {
    span text = self->module->text, name = name_of_item(self->module, constant);
    for (size_t from = 0;;) {
        const char *found = ptxjit_search(span_skip(text, from), name);
        if (!found)
            return true;
        size_t start = (size_t)(found - text.data);
        from = start + name.size;
        uint32_t user = is_whole_word(text, start, from)
                            ? ptxjit_outline_item_at(self->module, start)
                            : NO_INDEX;
        if (user == NO_INDEX)
            continue;
        const item_uses *uses = ptxjit_uses_of(self, user);
        if (!uses)
            return false;
        /* What could not be understood may do anything with it. */
        self->items[constant].escapes |= uses->hazard != NULL;
        from = self->module->items.items[user].end;
    }
}

/* The same as read_users for every constant at once. Only items with a hazard need searching. */
static bool read_all_users(use_index *self) {
    if (!ptxjit_uses_read_all(self))
        return false;
    const outline *module = self->module;
    for (uint32_t i = 0; i < module->items.count; i++) {
        self->items[i].all_users_read = true;
        if (!self->items[i].hazard)
            continue;
        span text = {module->text.data, module->items.items[i].end};
        for (token word = ptxjit_lex(text, module->items.items[i].start); word.kind != TOKEN_END;
             word = ptxjit_lex(text, word.end)) {
            const module_name *found = ptxjit_outline_find(module, token_text(text, word));
            if (found)
                self->items[item_of_name(module, found)].escapes = true;
        }
    }
    return true;
}

bool ptxjit_uses_decide_copy(use_index *self, uint32_t index, bool *copied) {
    *copied = false;
    if (!self->module->items.items[index].looks_private)
        return true;
    item_uses *uses = &self->items[index];
    if (!uses->all_users_read) {
        bool search = !self->all_read && self->searches++ < MAX_SEARCHES;
        if (!(search ? read_users(self, index) : read_all_users(self)))
            return false;
        uses->all_users_read = true;
    }
    *copied = uses->referenced && !uses->escapes && uses->refers_to.count == 0;
    return true;
}

void ptxjit_uses_free(use_index *self) {
    for (size_t i = 0; self->items && i < self->module->items.count; i++)
        free(self->items[i].refers_to.items);
    free(self->items);
    free(self->scratch.items);
}
