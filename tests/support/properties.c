#include "properties.h"

#include "slice/source.h"
#include "slice/word_scan.h"

#include <ptxjit.h>
#include <stdio.h>
#include <stdlib.h>

#define HOLDS(condition) ((condition) ? (void)0 : broken(__LINE__, #condition))
#define SUCCEEDS(call) HOLDS((call) == PTXJIT_STATUS_OK)

static _Noreturn void broken(int line, const char *condition) {
    (void)fprintf(stderr, "%s:%d: this does not hold: %s\n", __FILE__, line, condition);
    abort();
}

static span span_of_bytes(const ptxjit_bytes *bytes) {
    return (span){ptxjit_bytes_data(bytes), ptxjit_bytes_size(bytes)};
}

static void check_error(ptxjit_error *error, size_t input_size) {
    HOLDS(*ptxjit_error_message(error));
    HOLDS(ptxjit_error_start(error) <= ptxjit_error_end(error));
    HOLDS(ptxjit_error_end(error) <= input_size);
    HOLDS(ptxjit_error_status(error) != PTXJIT_STATUS_SYNTAX || ptxjit_error_line(error) > 0);
    ptxjit_error_free(error);
}

/* Children lie within their parent, in order, and no node is empty. */
static void check_spans(const ptxjit_tree *tree, const ptxjit_node *parent) {
    size_t reached = ptxjit_node_start(parent);
    HOLDS(ptxjit_node_kind_name(ptxjit_node_get_kind(parent)));
    HOLDS(reached < ptxjit_node_end(parent));
    for (const ptxjit_node *child = NULL;
         (child = ptxjit_node_next_child(parent, child)) != NULL;) {
        HOLDS(ptxjit_node_start(child) >= reached);
        reached = ptxjit_node_end(child);
        check_spans(tree, child);

        ptxjit_variable_decl declared = {.struct_size = sizeof declared};
        if (ptxjit_tree_variable_decl(tree, parent, child, &declared, NULL) == PTXJIT_STATUS_OK)
            HOLDS(declared.name.size > 0 && declared.name_start == ptxjit_node_start(child));
        ptxjit_constant_type type = 0;
        if (ptxjit_tree_evaluate(tree, child, &type, &(uint64_t){0}, NULL) == PTXJIT_STATUS_OK)
            HOLDS(ptxjit_constant_type_name(type));
    }
    HOLDS(reached <= ptxjit_node_end(parent));
}

static void check_same_tokens(span a, span b) {
    token left = {0}, right = {0};
    do {
        left = ptxjit_lex(a, left.end);
        right = ptxjit_lex(b, right.end);
        HOLDS(left.kind == right.kind && span_equal(token_text(a, left), token_text(b, right)));
    } while (left.kind != TOKEN_END);
}

static ptxjit_bytes *reprint(span text) {
    ptxjit_tree *tree = NULL;
    ptxjit_bytes *printed = NULL;
    SUCCEEDS(ptxjit_tree_parse_borrowed(text.data, text.size, NULL, &tree, NULL));
    SUCCEEDS(ptxjit_tree_print(tree, NULL, &printed, NULL));
    ptxjit_tree_free(tree);
    return printed;
}

/* Printing loses no token, and is a fixed point. */
static void check_printing(const ptxjit_tree *tree) {
    ptxjit_text input = ptxjit_tree_text(tree, ptxjit_tree_root(tree));
    ptxjit_bytes *once = NULL;
    SUCCEEDS(ptxjit_tree_print(tree, NULL, &once, NULL));
    check_same_tokens((span){input.data, input.size}, span_of_bytes(once));
    if (span_starts_with(span_of_bytes(once), ".version")) {
        ptxjit_bytes *twice = reprint(span_of_bytes(once));
        HOLDS(span_equal(span_of_bytes(once), span_of_bytes(twice)));
        ptxjit_bytes_free(twice);
    }
    ptxjit_bytes_free(once);
}

/* Between a unit's tokens there is nothing, one space or one newline. */
static void check_spacing(span text) {
    token previous = {0};
    for (token next = ptxjit_lex(text, 0); next.kind != TOKEN_END;
         next = ptxjit_lex(text, next.end)) {
        span gap = {text.data + previous.end, next.start - previous.end};
        HOLDS(gap.size == 0 || span_is(gap, " ") || span_is(gap, "\n"));
        previous = next;
    }
}

/* The parser gives up on a function for any such name. A scan minds only those that it follows. */
static bool names_may_alias(span text) {
    bool in_declaration = false, starts_statement = true;
    for (token next = ptxjit_lex(text, 0); next.kind != TOKEN_END;
         next = ptxjit_lex(text, next.end)) {
        span word = token_text(text, next);
        size_t digits = 0;
        while (next.kind == TOKEN_NAME && is_digit(word.data[word.size - 1 - digits]))
            digits++;
        if (starts_statement)
            in_declaration =
                span_is(word, ".reg") || span_is(word, ".local") || span_is(word, ".shared");
        starts_statement =
            next.kind == ';' || next.kind == '{' || next.kind == '}' || next.kind == ':';
        if (digits > 9 || (digits > 1 && word.data[word.size - digits] == '0') ||
            (digits && in_declaration))
            return true;
    }
    return false;
}

/* A scan passes over such a name, which ptxas refuses. */
static bool names_a_member_of_a_variable(const outline *module) {
    for (token next = ptxjit_lex(module->text, 0); next.kind != TOKEN_END;
         next = ptxjit_lex(module->text, next.end))
        if (next.end < module->text.size && module->text.data[next.end] == '.' &&
            ptxjit_outline_find(module, token_text(module->text, next)))
            return true;
    return false;
}

/* Every method of scanning gives the same answer. */
static void check_scan_methods(const outline *module) {
    word_filter best = {0};
    ptxjit_word_filter_init(&best, module);
    word_filter portable = best;
    portable.method = SKIP_PORTABLE;
    for (size_t i = 0; i < module->items.count; i++) {
        const item *function = &module->items.items[i];
        scanned_names a = {0}, b = {0};
        HOLDS(!function->body || ptxjit_scan_words(module, &best, function, &a) ==
                                     ptxjit_scan_words(module, &portable, function, &b));
        HOLDS(a.count == b.count && memcmp(a.items, b.items, sizeof a.items) == 0);
    }
}

/* Where a scan of a body's words is trusted, parsing it tells nothing more. */
static void check_word_scans(const outline *module) {
    /* Such a module is never scanned, and is otherwise read in the same way. */
    outline unscanned = *module;
    unscanned.has_percent_names = true;
    bool may_alias = names_may_alias(module->text);
    module_uses scanned = {0}, parsed = {0};
    HOLDS(ptxjit_uses_read(&scanned, module) && ptxjit_uses_read(&parsed, &unscanned));
    HOLDS(scanned.obstacle.why == parsed.obstacle.why);
    for (size_t i = 0; i < module->items.count; i++) {
        const item_uses *a = &scanned.items[i], *b = &parsed.items[i];
        HOLDS(a->escapes == b->escapes || (b->escapes && may_alias));
        for (tie kind = 0; kind < TIE_COUNT; kind++)
            HOLDS(a->ties[kind].why == b->ties[kind].why);
        HOLDS(a->refers_to.count == b->refers_to.count);
        for (size_t r = 0; r < a->refers_to.count; r++)
            HOLDS(a->refers_to.items[r] == b->refers_to.items[r]);
    }
    ptxjit_uses_free(&scanned);
    ptxjit_uses_free(&parsed);
}

static void check_joins(const ptxjit_source *source, size_t unit) {
    ptxjit_joins *joins = NULL;
    SUCCEEDS(ptxjit_source_unit_joins(source, unit, &joins, NULL));
    for (size_t i = 0; i < ptxjit_joins_count(joins); i++) {
        HOLDS(*ptxjit_joins_name(joins, i) && *ptxjit_joins_reason(joins, i));
        HOLDS(ptxjit_joins_line(joins, i) >= (i ? ptxjit_joins_line(joins, i - 1) : 1));
    }
    ptxjit_joins_free(joins);
}

/* A unit is a module that has the kernel. */
static void check_kernel(const ptxjit_source *source, uint32_t kernel, bool parses) {
    const char *name = source->outline.kernels.items[kernel].name;
    size_t number = 0;
    ptxjit_bytes *unit = NULL;
    SUCCEEDS(ptxjit_source_unit_of(source, name, &number, NULL));
    SUCCEEDS(ptxjit_source_unit_text(source, number, &unit, NULL));
    check_joins(source, number);

    span text = span_of_bytes(unit);
    if (parses && !source->units.whole_reason)
        check_spacing(text);
    if (parses && span_starts_with(text, ".version")) {
        ptxjit_source *alone = NULL;
        SUCCEEDS(ptxjit_source_new(text.data, text.size, NULL, &alone, NULL));
        SUCCEEDS(ptxjit_source_unit_of(alone, name, &number, NULL));
        ptxjit_bytes_free(reprint(text));
        ptxjit_source_free(alone);
    }
    ptxjit_bytes_free(unit);
}

static void check_slicing(const char *bytes, size_t size, bool parses) {
    enum {
        KERNELS_CHECKED = 6
    };
    ptxjit_source *source = NULL;
    if (ptxjit_source_new_borrowed(bytes, size, NULL, &source, NULL) != PTXJIT_STATUS_OK) {
        HOLDS(!parses);
        return;
    }
    ptxjit_error *error = NULL;
    if (ptxjit_source_check_outline(source, &error) != PTXJIT_STATUS_OK) {
        HOLDS(!parses);
        check_error(error, size);
    }
    check_scan_methods(&source->outline);
    if (parses && !names_a_member_of_a_variable(&source->outline))
        check_word_scans(&source->outline);
    size_t count = 0;
    ptxjit_bytes *last = NULL;
    SUCCEEDS(ptxjit_source_unit_count(source, &count, NULL));
    if (count)
        SUCCEEDS(ptxjit_source_unit_text(source, count - 1, &last, NULL));
    ptxjit_bytes_free(last);
    for (uint32_t k = 0; k < ptxjit_source_kernel_count(source) && k < KERNELS_CHECKED; k++)
        check_kernel(source, k, parses);
    ptxjit_source_free(source);
}

bool check_properties(const char *bytes, size_t size) {
    ptxjit_tree *tree = NULL;
    ptxjit_error *error = NULL;
    bool parses = ptxjit_tree_parse_borrowed(bytes, size, NULL, &tree, &error) == PTXJIT_STATUS_OK;
    if (parses) {
        check_spans(tree, ptxjit_tree_root(tree));
        check_printing(tree);
    } else {
        check_error(error, size);
    }
    ptxjit_tree_free(tree);
    check_slicing(bytes, size, parses);
    return parses;
}
