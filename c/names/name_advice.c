#include "names/name_advice.h"

#include "base/arch.h"
#include "base/printable.h"
#include "names/demangle.h"

enum {
    NEAR_SHOWN = 5,
    CANDIDATES_SHOWN = 6,
    LONGEST_COMPARED = 64,
    LONGEST_SHOWN = 160,
    /* A list in one line takes no more names once it is this long. */
    FULL_LINE = 300,
};

bool ptxjit_read_symbol_name(cpp_name *out, const char *symbol) {
    text_buffer text = {0};
    ptxjit_demangle(&text, symbol);
    bool was_read = ptxjit_cpp_name_read(out, ptxjit_text_view(&text)) && !text.failed;
    ptxjit_text_free(&text);
    return was_read;
}

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

/* How many letters must be changed, added or removed, ignoring case. */
static size_t edit_distance(span a, span b) {
    a.size = smaller(a.size, LONGEST_COMPARED);
    b.size = smaller(b.size, LONGEST_COMPARED);
    size_t row[LONGEST_COMPARED + 1];
    for (size_t j = 0; j < COUNT_OF(row); j++)
        row[j] = j;
    for (size_t i = 0; i < a.size; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < b.size; j++) {
            size_t changed = diagonal + ((a.data[i] | 0x20) != (b.data[j] | 0x20));
            diagonal = row[j + 1];
            row[j + 1] = smaller(changed, smaller(row[j], diagonal) + 1);
        }
    }
    return row[b.size];
}

/* SIZE_MAX for a name that is nothing like the one wanted. */
static size_t distance_to(const cpp_name *wanted, const cpp_name *name) {
    span base = wanted->base;
    size_t distance = edit_distance(base, name->base);
    if (distance > (base.size + 2) / 3 &&
        (base.size <= 2 || !memmem(name->base.data, name->base.size, base.data, base.size)))
        return SIZE_MAX;
    distance = distance * LONGEST_COMPARED + edit_distance(wanted->arguments, name->arguments);
    return distance * LONGEST_COMPARED + edit_distance(wanted->params, name->params);
}

/* The symbols that are nearest to a name, or if none is near, the first ones. */
typedef struct shortlist {
    struct {
        size_t distance;
        const char *symbol;
    } rows[NEAR_SHOWN + 1];
    size_t count;
    size_t of_all;
} shortlist;

/* False if memory ran out. */
static bool make_shortlist(const name_question *question, shortlist *out) {
    const symbol_list *list = question->list;
    for (size_t i = 0; i < list->count; i++) {
        const char *symbol = list->symbol_at(list->owner, i);
        if (!symbol)
            continue;
        cpp_name name;
        bool was_read = ptxjit_read_symbol_name(&name, symbol);
        size_t distance = distance_to(&question->wanted, &name), place = out->count;
        ptxjit_cpp_name_free(&name);
        if (!was_read)
            return false;
        for (; place && out->rows[place - 1].distance > distance; place--)
            out->rows[place] = out->rows[place - 1];
        out->rows[place].distance = distance;
        out->rows[place].symbol = symbol;
        out->count = smaller(out->count + 1, NEAR_SHOWN);
        out->of_all++;
    }
    return true;
}

static void list_others(text_buffer *message, const name_question *question) {
    shortlist others = {0};
    message->failed |= !make_shortlist(question, &others);
    bool near = others.count && others.rows[0].distance != SIZE_MAX;
    size_t shown = 0, start = message->size;
    for (; shown < others.count && (others.rows[shown].distance != SIZE_MAX) == near &&
           message->size - start < FULL_LINE;
         shown++) {
        text_puts(message, shown ? ", `" : near ? "; did you mean `" : "; it has `");
        ptxjit_demangle_briefly(message, others.rows[shown].symbol);
        text_put(message, '`');
    }
    if (near)
        text_put(message, '?');
    else if (others.of_all > shown)
        ptxjit_text_printf(message, " and %zu more", others.of_all - shown);
}

static void quote(text_buffer *message, const char *name) {
    text_put(message, '`');
    ptxjit_text_put_at_most(message, span_of(name), LONGEST_SHOWN);
    text_put(message, '`');
}

ptxjit_status ptxjit_fail_ambiguous(const name_question *question, const index_list *found,
                                    ptxjit_error **error) {
    const symbol_list *list = question->list;
    text_buffer message = {0};
    quote(&message, question->name);
    ptxjit_text_printf(&message, " could be any of %zu %ss of `%s`:", found->count, list->noun,
                       list->file);
    for (size_t i = 0; i < smaller(found->count, CANDIDATES_SHOWN); i++) {
        const char *symbol = list->symbol_at(list->owner, found->items[i]);
        text_puts(&message, "\n  ");
        ptxjit_demangle_briefly(&message, symbol);
        if (strlen(symbol) <= LONGEST_SHOWN)
            ptxjit_text_printf(&message, "  (%s)", symbol);
    }
    if (found->count > CANDIDATES_SHOWN)
        ptxjit_text_printf(&message, "\n  and %zu more, which `ptxjit inspect` lists",
                           found->count - CANDIDATES_SHOWN);
    return fail_with(error,
                     &(error_detail){.status = PTXJIT_STATUS_AMBIGUOUS_NAME, .file = list->file},
                     &message);
}

ptxjit_status ptxjit_fail_unknown(const name_question *question, const char *instead,
                                  ptxjit_error **error) {
    const symbol_list *list = question->list;
    text_buffer message = {0};
    ptxjit_text_printf(&message, "`%s` has no %s named ", list->file, list->noun);
    quote(&message, question->name);
    if (instead)
        ptxjit_text_printf(&message, "; that is %s", instead);
    else
        list_others(&message, question);
    if (!instead && list->target.number)
        ptxjit_text_printf(&message,
                           "\nthe image was built for %s, and lacks any %s that an `#if "
                           "__CUDA_ARCH__` keeps for other GPUs",
                           ARCH_NAME(list->target), list->noun);
    return fail_with(error, &(error_detail){.status = PTXJIT_STATUS_NOT_FOUND, .file = list->file},
                     &message);
}
