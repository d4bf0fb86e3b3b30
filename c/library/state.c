#include "library/state.h"

#include "names/demangle.h"
#include "syntax/lexer.h"

#include <stdlib.h>

/* NVRTC puts what has internal linkage in a namespace whose name differs between compiles. */
static const char *lasting_name(span symbol, arena *memory) {
    static const char mark[] = "_INTERNAL_";
    char *copy = ptxjit_arena_string(memory, symbol.data, symbol.size);
    if (!copy || (!strstr(copy, mark) && !strstr(copy, "_GLOBAL__N_")))
        return copy;
    text_buffer name = {0};
    ptxjit_demangle(&name, copy);
    copy = name.failed ? NULL : ptxjit_arena_string(memory, ptxjit_text_view(&name), name.size);
    ptxjit_text_free(&name);
    for (char *start = copy; start && (start = strstr(start, mark));) {
        const char *end = start;
        while (ptxjit_is_name_character(*end))
            end++;
        end += strspn(end, ":");
        memmove(start, end, strlen(end) + 1);
    }
    return copy;
}

static void add_item(const outline *module, uint32_t index, string_list *out, arena *memory) {
    const item *each = &module->items.items[index];
    for (uint32_t i = 0; i < each->binding_count; i++)
        ptxjit_strings_add(
            out, lasting_name(module->bindings.items[each->first_binding + i].name, memory));
}

/* A compiler's own constants, such as string literals, are numbered anew in each compile. */
static bool is_users_variable(const item *each) {
    return (each->kind == ITEM_GLOBAL || each->kind == ITEM_CONST) && !each->looks_private;
}

static void walk(const partition *units, uint32_t start, string_list *out, arena *memory) {
    const outline *module = units->module;
    bool *seen = calloc(module->items.count, sizeof *seen), has_pointers = false;
    index_list queue = {0};
    out->failed |= !seen || !VECTOR_PUSH(&queue, start);
    for (size_t next = 0; !out->failed && next < queue.count; next++) {
        uint32_t index = queue.items[next];
        if (seen[index])
            continue;
        seen[index] = true;
        const item_uses *uses = &units->uses.items[index];
        const item *each = &module->items.items[index];
        has_pointers |= uses->ties[TIE_POINTERS].why != NULL;
        if (is_users_variable(each) || (!each->looks_private && uses->ties[TIE_STATE].why))
            add_item(module, index, out, memory);
        for (size_t i = 0; i < uses->refers_to.count; i++)
            out->failed |= !VECTOR_PUSH(&queue, uses->refers_to.items[i]);
    }
    if (has_pointers)
        ptxjit_strings_add(out, POINTER_STATE);
    free(queue.items);
    free(seen);
}

void ptxjit_state_reached(const ptxjit_source *source, const char *symbol, string_list *out,
                          arena *memory) {
    const outline *module = &source->outline;
    const partition *units = NULL;
    uint32_t start = ptxjit_outline_exported_item(module, span_of(symbol));
    if (ptxjit_source_partition(source, &units, NULL) != PTXJIT_STATUS_OK) {
        out->failed = true;
    } else if (!outline_is_complete(module)) {
        ptxjit_strings_add(out, "anything, since its PTX cannot be read");
    } else if (!units->whole_reason && start != NO_INDEX) {
        walk(units, start, out, memory);
    } else {
        for (uint32_t i = 0; i < module->items.count; i++)
            if (is_users_variable(&module->items.items[i]))
                add_item(module, i, out, memory);
    }
}
