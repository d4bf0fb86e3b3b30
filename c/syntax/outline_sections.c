/* The debug sections. Every unit keeps them, but for the strings that it does not name. */
#include "syntax/outline_builder.h"

#include <stdlib.h>

static bool remember(name_map *map, span name, uint32_t value) {
    uint32_t *entry = ptxjit_name_map_entry(map, name);
    if (entry)
        *entry = value;
    return entry != NULL;
}

static bool read_names(outline *self, section_reader *sections, const node *block) {
    FOR_EACH_WITHIN (inner, block) {
        span word = text_of(self->text, inner);
        self->debug_strings_overlap |= kind_of(inner) == NODE_NAME || span_is(word, ".debug_str");
        if ((kind_of(inner) == NODE_NAME && !VECTOR_PUSH(&sections->references, word)) ||
            (kind_of(inner) == NODE_LABEL && !remember(&sections->labels, word, 0)))
            return false;
    }
    return true;
}

/* As in `.b8 102,111,111,0`. */
static bool ends_a_string(span text, const node *line) {
    return kind_of(line) == NODE_DIRECTIVE && span_is(text_of(text, step_into(line)), ".b8") &&
           kind_of(step_over(line) - 1) == NODE_INTEGER &&
           span_is(text_of(text, step_over(line) - 1), "0");
}

/* Each label starts an item. What comes before the first, and the closing brace, are kept. */
static bool add_strings(outline *self, const node *section, const node *block) {
    if (!add_item_between(self, start_of(section), start_of(block) + 1, ITEM_KEPT))
        return false;
    FOR_EACH_CHILD (line, block) {
        span word = text_of(self->text, line);
        if (kind_of(line) == NODE_LABEL) {
            self->debug_strings_overlap |=
                ptxjit_name_map_get(&self->debug_strings, word) != NO_INDEX;
            if (!remember(&self->debug_strings, word, (uint32_t)self->items.count) ||
                !add_item_between(self, start_of(line), 0, ITEM_DEBUG_STRING))
                return false;
        }
        /* A label's node leaves out its colon. */
        self->items.items[self->items.count - 1].end =
            kind_of(line) == NODE_LABEL ? ptxjit_lex(self->text, end_of(line)).end : end_of(line);
        bool is_last =
            step_over(line) == step_over(block) || kind_of(step_over(line)) == NODE_LABEL;
        self->debug_strings_overlap |= is_last && !ends_a_string(self->text, line);
    }
    return add_item_between(self, end_of(block) - 1, end_of(block), ITEM_KEPT);
}

bool ptxjit_outline_add_section(outline *self, section_reader *sections, const node *section) {
    span name = text_of(self->text, step_into(section));
    parse_failure failure = {0};
    if (!self->obstacle.why &&
        !ptxjit_parse((span){self->text.data, end_of(section)}, start_of(section), PARSE_ALL,
                      &sections->tree, &failure))
        keep_whole(self, name, "could not be parsed");
    if (failure.status == PTXJIT_STATUS_OUT_OF_MEMORY)
        return false;
    if (!self->obstacle.why) {
        const node *block = find_child(step_into(sections->tree.items), NODE_BLOCK);
        if (!read_names(self, sections, block))
            return false;
        if (span_is(name, ".debug_str") && find_child(block, NODE_LABEL))
            return add_strings(self, section, block);
    }
    return add_item_between(self, start_of(section), end_of(section), ITEM_KEPT);
}

void ptxjit_outline_end_sections(outline *self, section_reader *sections) {
    for (size_t i = 0; i < sections->references.count; i++)
        if (ptxjit_name_map_get(&sections->labels, sections->references.items[i]) == NO_INDEX)
            keep_whole(self, sections->references.items[i], "ties a debug section to the code");
    ptxjit_name_map_free(&sections->labels);
    free(sections->references.items);
    free(sections->tree.items);
}
